"""The output folder, themes, and that the same snapshot gives the same bytes."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import filelock
import pytest

from caduceus_report.render import batches, site, theme
from tests.support.needs import need
from tests.support.reports import broken_links, files_of, page_of, report_of, words_of
from tests.support.running import environment, run, start


def test_a_folder_with_other_files_is_refused_and_left_alone(home, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").write_text("keep")
    assert "not an earlier report" in run("build", "--home", home.root, "-o", tmp_path / "mine", status=1).err
    assert list(files_of(tmp_path / "mine").values()) == [b"keep"]


@pytest.mark.parametrize("through_a_link", [False, True])
def test_a_folder_inside_the_home_is_refused(home, tmp_path, through_a_link):
    (tmp_path / "link").symlink_to(home.root)
    output = (tmp_path / "link" if through_a_link else home.root) / "out"
    assert "inside the Hermes home" in run("build", "--home", home.root, "-o", output, status=1).err
    assert not output.exists()


def test_a_new_report_replaces_the_old_in_the_same_folder_and_keeps_the_users_files(home):
    chat = home.session("Once")
    out = report_of(home)
    (out / "notes.txt").write_text("keep")
    folder_before = out.stat().st_ino  # a mount point cannot be replaced
    chat.prune()
    report_of(home)
    assert out.stat().st_ino == folder_before
    assert not (out / "sessions").exists()
    assert (out / "notes.txt").read_text() == "keep"


@pytest.mark.parametrize("trouble", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_build_leaves_the_earlier_report_whole(home, monkeypatch, trouble):
    out = report_of(home)
    before = files_of(out)
    home.session("New")

    def fail(*_):
        raise trouble

    monkeypatch.setattr(site, "VIEWS", (*site.VIEWS, fail))
    assert run("build", "--home", home.root, "-o", out, status=None).status in (1, 130)
    assert files_of(out) == before


@pytest.mark.parametrize("manifest", ["whole", "lost", "cut off", "of the last release"])
def test_a_rebuild_deletes_only_what_a_build_wrote(home, manifest):
    chat = home.session("Once")
    out = report_of(home)
    (page,) = (out / "sessions").iterdir()
    mine = ["sessions/notes.html", "search/saved.md", "static/logo.png", f"kept/sessions/{page.name}"]
    for name in mine:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(page.read_bytes() if name.startswith("kept") else b"mine")
    listing = out / ".caduceus-report"
    if manifest == "lost":
        listing.unlink()
    elif manifest == "cut off":
        listing.write_bytes(listing.read_bytes()[:200])
    elif manifest == "of the last release":
        listing.write_text("index.html\nsearch\nsessions\nstatic\n")
    chat.prune()
    rebuilt = files_of(report_of(home))
    assert all(rebuilt.pop(Path(name)) for name in mine)
    shutil.rmtree(out)
    assert rebuilt == files_of(report_of(home))


def test_a_users_file_where_a_page_belongs_stops_the_build(home):
    out = report_of(home)
    home.skills.add("deploy")
    (out / "lineage").mkdir(exist_ok=True)
    (out / "lineage/deploy.html").write_text("mine")
    before = files_of(out)
    assert "deploy.html is not of this report" in run("build", "--home", home.root, "-o", out, status=1).err
    assert files_of(out) == before


def test_git_stages_nothing_of_a_report(home, tmp_path):
    need(shutil.which("git"), "git")
    (tmp_path / "repo").mkdir()
    run("build", "--home", home.root, "-o", tmp_path / "repo/out")
    assert (
        subprocess.check_output("git init -q && git add -A && git ls-files", shell=True, cwd=tmp_path / "repo") == b""
    )


@pytest.mark.parametrize("failing_move", [1, 2, 5, 9])
def test_a_failure_while_files_are_moved_in_puts_all_back(home, monkeypatch, failing_move):
    out = report_of(home)
    before, move, moves = files_of(out), Path.replace, []
    home.session("New").create_skill("deploy")

    def replace(source, target):
        moves.append(source)
        if len(moves) == failing_move:
            raise OSError(28, "No space left on device")
        return move(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    run("build", "--home", home.root, "-o", out, status=1)
    assert files_of(out) == before


def test_files_whose_short_names_meet_each_get_a_page(home):
    home.skills.add("memories")
    (home.root / "skills/memories/USER.md").write_text("About otters.\n")
    (home.root / "memories").mkdir(exist_ok=True)
    (home.root / "memories/USER.md").write_text("Likes tea.\n")
    out = report_of(home)
    pages = [page.read_text() for page in (out / "lineage").iterdir()]
    assert [sum(words in page for page in pages) for words in ("About otters", "Likes tea")] == [1, 1]
    assert broken_links(out) == []


def test_two_pages_for_one_path_are_an_error(home, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "VIEWS", (*site.VIEWS, lambda writer, _: writer.write("soul.html", b"another")))
    assert "two different pages" in run("build", "--home", home.root, "-o", tmp_path / "out", status=1).err


def test_two_builds_cannot_share_a_folder(home):
    out = report_of(home)
    with filelock.FileLock(out / ".caduceus-report-lock"):
        assert "another run" in run("build", "--home", home.root, "-o", out, status=1).err


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_the_owner_can_read_it(demo_report):
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (demo_report, *demo_report.rglob("*"))}
    assert modes == {0o600, 0o700}


def test_a_snapshot_gives_the_same_bytes_on_any_number_of_cores_and_any_hash_seed(tmp_path, monkeypatch):
    run("snapshot", "--demo", "-o", tmp_path / "s.json")
    for seed in ("1", "2"):
        with start("render", tmp_path / "s.json", "-o", tmp_path / seed, env={"PYTHONHASHSEED": seed}) as process:
            assert process.wait() == 0
    assert files_of(tmp_path / "1") == files_of(tmp_path / "2")
    monkeypatch.setattr(batches, "_BATCH_BYTES", 50_000)  # enough batches to be worth workers
    for workers in (1, 3):
        run("render", tmp_path / "s.json", "-o", tmp_path / f"on{workers}", "--workers", workers)
    assert files_of(tmp_path / "on1") == files_of(tmp_path / "on3")


IN_SMALL_BATCHES = """
import threading, time
from caduceus_report.cli import main
from caduceus_report.render import batches
from caduceus_report.snapshot import secret_scan

secret_scan.BATCH_BYTES = batches._BATCH_BYTES = 1
{before}
main()
"""


@pytest.mark.parametrize(
    "before", ["", "threading.Thread(target=time.sleep, args=[600], daemon=True).start()"], ids=["forked", "spawned"]
)
def test_helper_processes_mask_and_write_just_as_one_process_does(home, tmp_path, before):
    password = "q7Zr" * 4
    for number in range(12):
        home.session().user(f"DB_PASSWORD={password}" if number == 1 else f"Try {password}.")
    build = [sys.executable, "-c", IN_SMALL_BATCHES.format(before=before), "build", "--home", home.root]
    for workers in "12":
        with environment(SOURCE_DATE_EPOCH=int(home.now)):
            subprocess.run([*build, "-o", tmp_path / workers, "--workers", workers], check=True)
    assert files_of(tmp_path / "2") == files_of(tmp_path / "1")
    assert not any(password.encode() in content for content in files_of(tmp_path / "2").values())


def test_build_equals_snapshot_then_render_with_the_home_gone(home, tmp_path):
    home.session("Hello").create_skill("a/new")
    built = files_of(report_of(home))
    run("snapshot", "--home", home.root, "-o", tmp_path / "s.json.gz", SOURCE_DATE_EPOCH=int(home.now) + 60)
    home.root.rename(tmp_path / "gone")
    run("render", tmp_path / "s.json.gz", "-o", tmp_path / "again")
    assert files_of(tmp_path / "again") == built


def test_a_theme_replaces_any_file_and_can_extend_ours(home, tmp_path):
    for name, text in {
        "static/theme.css": ":root { --ink: navy }",
        "templates/soul.html": '{% extends "built-in/soul.html" %}{% block title %}Persona{% endblock %}',
    }.items():
        (tmp_path / "theme" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "theme" / name).write_text(text)
    out = report_of(home, "--theme", tmp_path / "theme")
    assert (out / "static/theme.css").read_text() == ":root { --ink: navy }"
    assert page_of(out, "soul.html").title.text.startswith("Persona")
    assert (out / "static/layout.css").is_file()


def test_a_faulty_theme_is_one_line(home, tmp_path):
    (tmp_path / "theme/templates").mkdir(parents=True)
    (tmp_path / "theme/templates/soul.html").write_text("{{ nothing.here }}")
    done = run("build", "--home", home.root, "-o", tmp_path / "out", "--theme", tmp_path / "theme", status=1)
    assert done.err.startswith("error: a template in --theme")


def test_without_echarts_the_build_says_so_and_charts_are_plain(home, tmp_path, monkeypatch):
    home.skills.add("devops/deploy")
    found = theme._files_in
    monkeypatch.setattr(theme, "_files_in", lambda folder: (f for f in found(folder) if "vendor" not in f[0]))
    assert "ECharts could not be fetched" in run("build", "--home", home.root, "-o", tmp_path / "out").err
    page = page_of(tmp_path / "out", "skills.html")
    assert not page.select("script[src*=echarts]")
    assert words_of(page.select_one(".plain-form button")) == "devops 1"
