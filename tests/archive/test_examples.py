"""The scheduled commands and the queries in `examples/`, run as they are written."""

import plistlib
import re
import shlex
import shutil
import subprocess

import pytest

from tests.archive.keeping import Keeper, opened
from tests.support.needs import REPOSITORY, need
from tests.support.running import run

EXAMPLES = REPOSITORY / "examples"
PASSWORD = "tulip" + "harbour"


def text_of(name):
    return (EXAMPLES / name).read_text("utf-8")


def from_shell(script):
    return re.findall(r'caduceus-report"? ((?:snapshot|diff|prune) .*?)(?= &&| >|$)', script, re.MULTILINE)


def from_powershell(script):
    arguments = re.search(r'^\$arguments = "(.*)"$', script, re.MULTILINE)[1]
    return [arguments.replace('`"', '"').replace("\\", "/").replace("$hermes", "$HOME/.hermes")]


SCHEDULED = {
    "crontab": from_shell,
    "caduceus-report.service": lambda unit: from_shell(unit.replace("%h", '"$HOME"')),
    "caduceus-report.plist": lambda xml: from_shell(plistlib.loads(xml.encode())["ProgramArguments"][-1]),
    "task-scheduler.ps1": from_powershell,
}
QUERIES = {
    "changed-skills": "default\tpatched\t2\tskills/devops/deploy\n",
    "unattended-changes": "2026-09-01T10:00:20Z\tagent\tskills/devops/deploy/SKILL.md\tToo short.\n",
    "tokens-by-source": "cron\t1200\ncli\t0\n",
    "failed-calls": "\tskill_view\t",
}


@pytest.mark.parametrize("name", SCHEDULED)
def test_a_scheduled_command_works_and_masks_what_only_the_env_file_gives_away(keeper, tmp_path, name):
    keeper.home.env(DB_PASSWORD=PASSWORD)
    keeper.home.skills.add("db", f"Type {PASSWORD} when asked.\n")
    keeper.home.root.rename(tmp_path / ".hermes")
    for command in SCHEDULED[name](text_of(name)):
        assert run(*(word.replace("$HOME", str(tmp_path)) for word in shlex.split(command))).err == ""
    assert "Type [masked:DB_PASSWORD] when asked." in repr(opened(tmp_path / "hermes-archive"))
    assert "can prune that line" in text_of(name)


@pytest.mark.parametrize("query", sorted(EXAMPLES.glob("jq/*.jq")), ids=lambda path: path.stem)
def test_a_query_gives_its_answer(tmp_path, query):
    def work(chat):
        chat.patch_skill("deploy", "30s", "90s", why="Too short.")
        chat.view_skill("none")
        chat.spend(1000, 200)

    need(shutil.which("jq"), "jq")
    keeper = Keeper(tmp_path).furnish()
    keeper.home.job("Learn").run(work=work)
    keeper.snap("-o", tmp_path / "snapshot.json")
    answer = subprocess.check_output(["jq", "-r", "-f", query, tmp_path / "snapshot.json"], text=True)
    assert QUERIES[query.stem] in answer
    assert query.name in text_of("README.md")
