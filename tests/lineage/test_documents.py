"""The histories of the soul and of memory."""

import hashlib

import pytest

from caduceus_report.hermes import stock_souls
from caduceus_report.lineage.memory_entries import entries_of
from caduceus_report.model import Why
from tests.lineage.reading import profile_of, setbacks, story, texts


def memory_of(home, target="memory"):
    return next(memory.file for memory in profile_of(home).memories if memory.target == target)


def test_each_entry_says_when_it_appeared_and_forgotten_ones_are_listed(home):
    first = home.session()
    for fact in "Tea at four.", "The cat is Miso.", "Deploy on Fridays.":
        first.remember(fact)
    home.wait(days=1)
    second = home.session()
    second.replace_memory("Tea", "Tea at five.")
    second.forget("Fridays")
    file = memory_of(home)

    def session(index):
        return None if index is None else file.revisions[index].place.session_id

    assert [(e.text, session(e.appeared), session(e.vanished), e.replaced_by) for e in entries_of(file.revisions)] == [
        ("Tea at five.", second.id, None, ""),
        ("The cat is Miso.", first.id, None, ""),
        ("Deploy on Fridays.", first.id, second.id, ""),
        ("Tea at four.", first.id, second.id, "Tea at five."),
    ]
    assert {revision.certainty for revision in file.revisions} == {"confirmed", "observed"}


def test_an_entry_that_no_call_added_appeared_between_two_dates(home):
    home.session().remember("One.", target="user")
    before = home.wait(days=1)
    home.session().user("Hello.")
    home.wait(days=1)
    home.memory.write("One.", "Two.", target="user")
    after = home.wait(days=1)
    home.session().remember("Three.", target="user")
    file = memory_of(home, "user")
    appeared = file.revisions[entries_of(file.revisions)[1].appeared]
    assert (appeared.actor, appeared.is_dated) == ("unknown", False)
    assert before <= appeared.since < before + 60 and after <= appeared.at < after + 60


def test_entries_are_dated_even_where_the_texts_around_them_are_lost(home):
    home.memory.write("Old.", "Older.")
    chat = home.session(prompt="")
    chat.remember("New.")
    chat.forget("Older")
    file = memory_of(home)
    new = next(entry for entry in entries_of(file.revisions) if entry.text == "New.")
    assert (file.revisions[new.appeared].text, new.is_exact) == (None, True)
    assert file.revisions[new.appeared].place.session_id == chat.id


def test_a_prompt_built_before_a_write_does_not_undo_it(home):
    home.session().remember("One.")
    stale = home.memory.system_prompt()
    home.session().remember("Two.")
    home.session(prompt=stale).user("Hello.")
    assert texts(memory_of(home)) == ["One.", "One.\n§\nTwo."]


def test_a_memory_call_that_fails_or_waits_is_an_attempt(home):
    chat = home.session()
    chat.remember("One.")
    chat.forget("Absent")
    chat.stage("memory", {"action": "add", "target": "memory", "content": "Two."})
    file = memory_of(home)
    assert (texts(file), setbacks(file)) == (["One."], ["failed", "waiting"])


def test_a_batch_of_memory_operations_is_one_revision(home):
    chat = home.session()
    chat.remember("One.")
    steps = [{"action": "add", "content": "Two."}, {"action": "remove", "old_text": "One"}]
    chat.call("memory", {"target": "memory", "operations": steps}, {"success": True, "usage": "0% — 4/2,200 chars"})
    home.memory.write("Two.")
    assert story(memory_of(home)) == ["patched confirmed", "patched observed"]


def test_old_souls_survive_in_prompts_and_edits_in_calls(home, monkeypatch):
    monkeypatch.setitem(stock_souls._BY_SHA256, hashlib.sha256(b"Be helpful.").hexdigest(), "an invented default")
    for text in "Be helpful.\n", "Be brief.\n":
        home.soul(text)
        home.session().user("Hello.")
        home.wait(days=1)
    home.session().patch_file("SOUL.md", "brief", "kind", why="You asked for warmth.")
    file = profile_of(home).soul.file
    assert [text.strip() for text in texts(file)] == ["Be helpful.", "Be brief.", "Be kind."]
    assert [revision.actor for revision in file.revisions] == ["hermes", "unknown", "agent"]
    assert file.revisions[0].certainty == "replayed"


def test_changes_to_a_text_known_only_from_prompts_are_confirmed_by_the_disk(home):
    home.memory.write("Old.")
    for fact in "One.", "Two.", "Three.":
        home.wait(days=1)
        home.session().remember(fact)
    assert story(memory_of(home)) == ["first-seen replayed", *["patched confirmed"] * 2, "patched observed"]


def test_a_separator_that_hermes_would_miss_is_warned_of(home):
    home.write("memories/MEMORY.md", "One.\n§ \nTwo.")
    [warning] = [warning for source in profile_of(home).sources for warning in source.warnings]
    assert warning.cause.code is Why.LOOSE_SEPARATOR


@pytest.mark.parametrize("target", ["pairing/telegram.json", "mcp-tokens/wiki.json", "config.yaml"])
def test_a_memory_file_that_links_to_credentials_is_not_opened(home, target):
    secret = home.write(target, "invented: words\n")
    (home.root / "memories").mkdir(exist_ok=True)
    (home.root / "memories/notes.md").symlink_to(secret)
    [memory] = profile_of(home).memories
    assert (memory.file.presence, memory.file.revisions) == ("withheld", [])
