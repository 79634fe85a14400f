import json
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner

from bench.__main__ import main
from bench.costs import cost_of
from bench.workload import Size, Workload

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the benchmark measures with getrusage")


def program(path, code):
    path.write_text(f"#!{sys.executable}\nimport json, os, socket, sys\n{code}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def mock_hermes(tmp_path):
    """It notes what it was given, and writes an empty export."""
    seen = "[sys.argv[1:-1], [n for _, n in socket.if_nameindex()], sorted(os.listdir(os.environ['HERMES_HOME']))]"
    code = f"open(sys.argv[-1], 'w')\njson.dump({seen}, open({str(tmp_path / 'seen.json')!r}, 'w'))"
    return program(tmp_path / "hermes", code)


def test_a_workload_has_exactly_the_size_asked_for(tmp_path):
    Workload(tmp_path, Size(sessions=12, messages=601, skills=4))
    with closing(sqlite3.connect(tmp_path / "state.db")) as database:
        assert database.execute("SELECT count(DISTINCT session_id), count(*) FROM messages").fetchone() == (12, 601)
    assert len(list(tmp_path.rglob("SKILL.md"))) == 4


def test_the_memory_of_a_grandchild_counts_and_our_own_does_not():
    hungry = [sys.executable, "-c", "b'x' * 100_000_000"]
    assert cost_of([sys.executable, "-c", f"import subprocess; subprocess.run({hungry!r})"]).peak > 100e6
    assert cost_of([sys.executable, "-c", ""]).peak < 40e6


def test_a_tiny_run_prints_each_ratio_beside_its_target():
    result = CliRunner().invoke(main, ["--scale", "0.004"])
    assert result.exit_code == 0, result.output
    assert "Usual: 4 sessions, 200 messages" in result.stdout
    assert (
        re.findall(r"\| +([\d.]+) ?(?:×|MiB|%) \| +(?:met|MISSED) \|", result.stdout)
        == "6 4 3 3 3 3 18 200 5 2 11 300 11".split()
    )


def test_hermes_gets_only_a_copy_of_the_database_and_only_loopback(mock_hermes, tmp_path):
    jail = ["unshare", "--net", "--map-root-user", "true"]
    if not shutil.which("unshare") or subprocess.run(jail, check=False, capture_output=True).returncode:
        pytest.skip("needs network namespaces")
    Workload(tmp_path / "home", Size(sessions=2, messages=20, skills=1))
    (tmp_path / "home" / "SOUL.md").write_text("Be brief.")
    arguments = ["--home", str(tmp_path / "home"), "--hermes", str(mock_hermes), "--scale", "0.002"]
    result = CliRunner().invoke(main, arguments)
    assert "| hermes sessions export " in result.stdout, result.output
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen == [["sessions", "export", "--format", "html"], ["lo"], ["export.html", "state.db"]]


@pytest.mark.parametrize(
    "unshare",
    [None, "sys.exit('not permitted')", "os.execv(sys.executable, sys.argv[sys.argv.index(sys.executable):])"],
    ids=["missing", "refusing", "not isolating"],
)
def test_hermes_is_not_started_without_a_namespace(unshare, mock_hermes, tmp_path):
    if unshare and "execv" in unshare and len(socket.if_nameindex()) == 1:
        pytest.skip("needs a network interface other than loopback")
    if unshare:
        program(tmp_path / "unshare", unshare)
    result = CliRunner().invoke(main, ["--hermes", str(mock_hermes)], env={"PATH": str(tmp_path)})
    assert (result.exit_code, "needs a network namespace" in result.stderr) == (1, True)
    assert not (tmp_path / "seen.json").exists()
