"""What all the commands have in common, and the Python API."""

import errno
import inspect
import os
import subprocess
import sys
import webbrowser
import zipfile

import click
import pytest

import caduceus_report
from caduceus_report.cli import main
from caduceus_report.cli.group import cli
from tests.support.running import run, start

WATCHING_THE_NETWORK = """
import sys

def refuse(event, arguments):
    if event.startswith(("socket.", "urllib.", "http.")) and event != "socket.gethostname":
        sys.stderr.write(f"network: {event}\\n")

sys.addaudithook(refuse)
"""


def stderr_watching_the_network(code):
    done = subprocess.run([sys.executable, "-c", WATCHING_THE_NETWORK + code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_a_build_opens_no_connection(tmp_path):
    assert "network:" in stderr_watching_the_network("import socket; socket.socket().close()")
    build = f"from caduceus_report.cli import main; main(['build', '--demo', '-o', {str(tmp_path / 'out')!r}])"
    assert "network:" not in stderr_watching_the_network(build)


def test_build_prints_the_index_and_says_that_it_is_private(home, tmp_path, monkeypatch):
    home.soul("Be brief.")
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda url: opened.append(url) or True)
    done = run("build", "--home", home.root, "-o", tmp_path / "out", "--open")
    assert done.out == f"{tmp_path / 'out' / 'index.html'}\n"
    assert done.err.count("\n") == 1
    assert "private" in done.err
    assert "share" in done.err
    assert opened == [(tmp_path / "out" / "index.html").as_uri()]


def test_no_home_is_one_line_that_says_where_it_looked(tmp_path):
    (line,) = run("build", "-o", tmp_path / "out", status=1, HERMES_HOME=tmp_path / "nowhere").err.splitlines()
    assert all(part in line for part in (str(tmp_path / "nowhere"), "--home", "--demo"))


@pytest.mark.parametrize(
    "arguments",
    [
        ["build", "--no-such-flag"],
        ["build", "--demo", "--home", "."],
        ["build", "--transcripts-since", "soon"],
        ["snapshot"],
        ["render"],
        ["fly"],
    ],
    ids=" ".join,
)
def test_wrong_usage_is_one_line_and_status_2(arguments):
    (line,) = run(*arguments, status=2).err.splitlines()
    assert line.startswith("error: ")
    assert "--help" in line


def test_an_unknown_zone_is_refused_before_any_work(tmp_path):
    assert "Europe/Berlin" in run("build", "--demo", "--tz", "Mars/Base", "-o", tmp_path / "out", status=1).err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", cli.list_commands(None))
def test_every_option_is_explained(name):
    assert run(name, "--help").out.startswith(f"Usage: caduceus-report {name}")
    assert all(option.help for option in cli.get_command(None, name).params if option.param_type_name == "option")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_and_nowhere_else(home, tmp_path):
    home.session().user("Hello.")
    ours, theirs = os.openpty()
    with start(
        "snapshot", "--home", home.root, "-o", tmp_path / "a.json", stderr=theirs, env={"TERM": "xterm"}
    ) as shown:
        assert shown.wait() == 0
    os.set_blocking(ours, False)
    assert b"Reading" in os.read(ours, 100_000)
    for end in (ours, theirs):
        os.close(end)
    assert run("snapshot", "--home", home.root, "-o", tmp_path / "b.json") == (0, "", "")


def test_the_python_api_keeps_its_names_and_parameters():
    """Names and parameters may be added here, never taken away."""
    promised = {
        "Home": "path demo profile baseline archive home_moved mask_from keys_only transcripts_since",
        "Result": "path problems warnings",
        "build_report": "output home theme tz lang workers progress",
        "take_snapshot": "output home progress",
        "render_report": "snapshot output theme tz lang workers progress",
        "diff_snapshots": "old new",
        "share_ticket": "output home snapshot skills sessions tasks jobs scripts since everything transcripts memory "
        "soul system_prompts note theme tz lang progress",
    }
    assert set(caduceus_report.__all__) == {*promised, "CaduceusError", "__version__"}
    for name, parameters in promised.items():
        assert list(inspect.signature(getattr(caduceus_report, name)).parameters) == parameters.split()


def test_the_python_api_does_the_whole_job(home, tmp_path):
    home.soul("Be brief.")
    options = caduceus_report.Home(path=str(home.root), archive=tmp_path / "archive")
    caduceus_report.take_snapshot(home=options)
    home.soul("Be kind.")
    result = caduceus_report.build_report(tmp_path / "out", options)
    assert (result.path.is_file(), result.problems) == (True, [])
    assert "+Be kind." in caduceus_report.diff_snapshots(tmp_path / "archive")["profiles"][0]["soul"]["diff"]
    with pytest.raises(caduceus_report.CaduceusError, match="no snapshot"):
        caduceus_report.render_report(tmp_path / "missing.json", tmp_path / "out")


def test_one_file_or_name_needs_no_list_around_it(home, tmp_path):
    home.skills.add("deploy", "Say the word marmalade.\n")
    (tmp_path / "words").write_text("marmalade\n")
    options = caduceus_report.Home(path=home.root, mask_from=str(tmp_path / "words"))
    result = caduceus_report.share_ticket(tmp_path / "ticket.zip", options, skills="deploy")
    assert b"Say the word [masked:listed-value]." in zipfile.Path(result.path, "snapshot.json").read_bytes()


def test_results_that_cannot_be_written_are_an_error_and_no_news(home, tmp_path, monkeypatch):
    def on_a_full_disk(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    home.soul("Be brief.")
    run("snapshot", "--home", home.root, "--archive", tmp_path / "archive")
    monkeypatch.setattr(click, "secho", on_a_full_disk)
    assert run("log", "--home", home.root, status=1).err == "error: cannot write: No space left on device\n"
    home.soul("Be kind.")
    run("snapshot", "--home", home.root, "--archive", tmp_path / "archive")
    run("diff", tmp_path / "archive", "--exit-code", status=2)


def test_a_scheduled_run_needs_no_console(home, tmp_path, monkeypatch):
    for stream in ("stdout", "stderr"):
        monkeypatch.setattr(sys, stream, None)
    with pytest.raises(SystemExit) as ending:
        main(["snapshot", "--home", str(home.root), "-o", str(tmp_path / "a.json")])
    assert (ending.value.code, (tmp_path / "a.json").is_file()) == (0, True)
