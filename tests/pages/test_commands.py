import shutil
import subprocess

import pytest

from caduceus_report.model import FORMAT, Snapshot, Ticket
from caduceus_report.wording.commands import command
from tests.support.needs import need


def snapshot(**fields):
    return Snapshot(**{"format": FORMAT, "generator": "", "taken_at": 0, "timezone": "UTC", "home": "/h"} | fields)


@pytest.mark.parametrize("name", ["a b", "it's $HOME `id`", "技能", "a\u202eb\nc"])
def test_a_shell_reads_each_word_back(name):
    need(shutil.which("bash"), "bash")
    line = command(snapshot(home="/my home", archive="/arc"), "work", "show", name, 3)
    done = subprocess.run(["bash", "-c", f"printf '%s\\0' {line}"], capture_output=True, check=True)
    expected = ["caduceus-report", "show", name, "3", "--home", "/my home", "--archive", "/arc", "--profile", "work"]
    assert done.stdout.decode().split("\0")[:-1] == expected


def test_it_names_what_was_read():
    assert command(snapshot(package="/b.zip"), None, "review") == "caduceus-report review --home /b.zip"
    assert command(snapshot(is_demo=True), None, "review") == "caduceus-report review --demo"
    assert command(snapshot(ticket=Ticket()), None, "review") is None


def test_windows_has_quotes_of_its_own():
    taken = snapshot(home="C:/Users/A B", system="Windows AMD64")
    assert command(taken, None, "log", "it's $x") == "caduceus-report log 'it''s $x' --home \"C:/Users/A B\""
