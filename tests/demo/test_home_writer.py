"""Other tests trust the writer to leave what Hermes would."""

import json
import textwrap

import pytest

from examples import home_writer
from examples.home_writer import START, HomeWriter, skill_text
from tests.support.running import snapshot_of


@pytest.fixture
def home(tmp_path):
    return HomeWriter(tmp_path)


def last_result(home):
    return json.loads(home.state.execute("SELECT content FROM messages WHERE role = 'tool'")[-1]["content"])


def test_the_example_in_its_docstring_runs(tmp_path):
    example = textwrap.dedent(home_writer.__doc__.split("\n\n")[1])
    exec(example, vars(home_writer) | {"folder": tmp_path})
    [skill] = snapshot_of(tmp_path).profile("default").skills
    assert (skill.status, skill.main.last_text) == ("patched-and-drifted", skill_text("deploy", "Always wait 120s.\n"))


def test_file_times_follow_the_clock(home):
    home.wait(days=2)
    home.soul("Be brief.")
    home.session()
    assert {(home.root / path).stat().st_mtime for path in ("SOUL.md", "state.db")} == {START + 2 * 86_400}


def test_the_manifest_has_the_hash_that_hermes_gives_the_same_folder(home):
    home.skills.ship("demo", "---\nname: demo\ndescription: Demo.\n---\nStep one.\n", {"a.md": "x\n", "a/b.md": "y\n"})
    assert home.read("skills/.bundled_manifest") == "demo:cef8a6e8dfde9b9dcf7c797b43960eba\n"


def test_an_upgrade_replaces_only_untouched_skills(home):
    for name in ("kept", "changed"):
        home.skills.ship(name, "old")
    home.write(home.skills.path("changed"), "mine")
    for name in ("kept", "changed"):
        home.skills.ship(name, "new")
    assert [home.skills.text(name) for name in ("kept", "changed")] == ["new", "mine"]


@pytest.mark.parametrize("old", ["absent", "e"], ids=["no match", "several"])
def test_a_patch_that_does_not_match_once_fails_and_changes_nothing(home, old):
    home.skills.add("deploy")
    home.session().patch_skill("deploy", old, "new")
    assert last_result(home)["success"] is False
    assert home.skills.text("deploy") == skill_text("deploy")
    assert not home.exists("skills/.curator_ledger.jsonl")


def test_a_review_leaves_a_ledger_entry_and_no_message(home):
    chat = home.session()
    chat.review().create_skill("ops/deploy")
    entry = json.loads(home.read("skills/.curator_ledger.jsonl"))
    assert (entry["actor"], entry["evidence"], entry["before"]) == ("curator", {"session_id": chat.id}, [])
    assert home.read(f".curator_backups/blobs/{entry['after'][0]['sha256']}") == skill_text("deploy")
    assert home.state.execute("SELECT * FROM messages") == []
