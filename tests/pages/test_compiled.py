"""Our own templates are compiled once for all runs; a theme's never leave the process."""

import sys

import jinja2
import pytest

from caduceus_report.render.compiled import CompiledTemplates


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Render `own/page.html` or `theme/page.html` as a new process would, and say whether it had to be compiled."""
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "pycache_prefix", None)
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "options.py").write_text("one")
    for name in ("own", "theme"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "page.html").write_text("{{ 1 + 1 }}")

    def render(name="own"):
        cache = CompiledTemplates(tmp_path / "own", tmp_path / "options.py")
        env, compiled = jinja2.Environment(loader=jinja2.FileSystemLoader(tmp_path / name), bytecode_cache=cache), []
        env.compile = lambda *given: compiled.append(name) or jinja2.Environment.compile(env, *given)
        return env.get_template("page.html").render(), bool(compiled)

    return render


def test_a_template_is_compiled_again_only_when_it_or_the_options_change(run, tmp_path):
    assert [run(), run()] == [("2", True), ("2", False)]
    (tmp_path / "own/page.html").write_text("{{ 1 + 2 }}")
    assert run() == ("3", True)
    (tmp_path / "options.py").write_text("two")
    assert [run(), run()] == [("3", True), ("3", False)]


@pytest.mark.parametrize("length", [0, 20, -5])
def test_a_damaged_file_costs_only_time(run, tmp_path, length):
    run()
    (kept,) = (tmp_path / "__pycache__").iterdir()
    kept.write_bytes(kept.read_bytes()[:length])
    assert run() == ("2", True)


def test_nothing_is_kept_of_a_theme_or_against_pythons_setting(run, tmp_path, monkeypatch):
    run("theme")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    run()
    assert not list((tmp_path / "__pycache__").iterdir())


def test_a_folder_that_cannot_be_written_is_no_fault(run, tmp_path):
    (tmp_path / "__pycache__").rmdir()
    assert run() == ("2", True)
