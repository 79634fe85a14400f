"""The `memory` tool of Hermes 0.22, and which entry took the place of which."""

import pytest

from caduceus_report.lineage.memory_entries import entries_of
from tests.lineage.reading import profile_of, setbacks, story, texts

TEA, CAT, DEPLOY = "Tea at four, with milk.", "The cat is Miso.", "Deploy on Fridays."
LATER_TEA = "Tea at five, with milk."
BACKUPS = "Backups run at 05:30 from the file server to the NAS in the cellar; Ines checks them on the first Monday."
FEWER_WORDS = "Backups: 05:30, file server to the NAS in the cellar."
OTHER_FACT = "The printer in the hall needs a new drum, and the office has ordered one from the usual supplier."
PATCH = {"action": "patch", "old_text": " four", "content": " five"}


def joined(*entries):
    return "\n§\n".join(entries)


def memory_of(home):
    return profile_of(home).memories[0].file


def successors(file):
    return {entry.text: entry.replaced_by for entry in entries_of(file.revisions) if entry.vanished is not None}


def carry_out(chat, *operations, **named):
    """`named` is what the result says of the entries."""
    for operation in operations:
        result = chat.home.memory.apply(target="memory", **operation)
    arguments = {"operations": list(operations)} if operations[1:] else operations[0]
    chat.call("memory", {"target": "memory", **arguments}, result | named, why="You said so.")


@pytest.fixture
def chat(home):
    home.memory.write(TEA, CAT, DEPLOY)
    return home.session()


@pytest.mark.parametrize("named", [{}, {"patched_entry_before": TEA, "patched_entry_after": LATER_TEA}])
def test_a_patch_changes_a_span_of_an_entry(home, chat, named):
    carry_out(chat, PATCH, **named)
    chat.remember("More.")
    file = memory_of(home)
    assert texts(file)[1] == joined(LATER_TEA, CAT, DEPLOY)
    assert (file.revisions[1].actor, file.revisions[1].rationale.text) == ("agent", "You said so.")
    assert successors(file) == {TEA: LATER_TEA}


def test_a_patch_whose_result_names_the_entry_gives_back_the_text_before_it(home):
    home.memory.write(TEA, CAT)
    carry_out(home.session(prompt=""), PATCH, patched_entry_before=TEA)
    assert texts(memory_of(home)) == [joined(TEA, CAT), joined(LATER_TEA, CAT)]


def test_the_result_of_a_patch_makes_up_for_arguments_that_were_cut(home, chat):
    result = home.memory.apply(target="memory", **PATCH)
    arguments = PATCH | {"target": "memory", "content": " fi⟪HERMES-CONTEXT-COMPRESSION: 2 characters left out⟫"}
    chat.call("memory", arguments, result | {"patched_entry_before": TEA, "patched_entry_after": LATER_TEA})
    chat.remember("More.")
    assert texts(memory_of(home))[1] == joined(LATER_TEA, CAT, DEPLOY)


def test_a_batch_that_removes_two_entries_and_adds_one_forgets_them(home, chat):
    removals = ({"action": "remove", "old_text": word} for word in ("cat", "Deploy"))
    named = {"patched_entries": {"1": TEA}, "removed_entries": {"2": CAT, "3": DEPLOY}}
    carry_out(chat, PATCH, *removals, {"action": "add", "content": "Lives in Tromsø."}, **named)
    file = memory_of(home)
    assert story(file)[1:] == ["patched observed"]
    assert successors(file) == {TEA: LATER_TEA, CAT: "", DEPLOY: ""}


def test_a_call_pairs_entries_that_are_not_alike(home, chat):
    chat.replace_memory("Miso", "No pets.")
    assert successors(memory_of(home)) == {CAT: "No pets."}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (["Port 8080.", CAT], ["Port 8081.", DEPLOY], {"Port 8080.": "Port 8081.", CAT: ""}),
        (["Room 11.", "Room 12."], ["Room 11b."], {"Room 11.": "Room 11b.", "Room 12.": ""}),
        ([CAT, DEPLOY], [f"{CAT} {DEPLOY}"], dict.fromkeys([CAT, DEPLOY], f"{CAT} {DEPLOY}")),
        ([BACKUPS], [OTHER_FACT, FEWER_WORDS], {BACKUPS: FEWER_WORDS}),
        ([BACKUPS], [OTHER_FACT], {BACKUPS: ""}),
        (["每周五部署服务。"], ["每周四部署服务。"], {"每周五部署服务。": "每周四部署服务。"}),
    ],
)
def test_without_a_call_entries_are_paired_by_likeness(home, before, after, expected):
    home.memory.write(*before)
    home.session().user("Hello.")
    home.wait(days=1)
    home.memory.write(*after)
    assert successors(memory_of(home)) == expected


@pytest.mark.parametrize(
    ("entries", "old_text"), [(["test", "All tests pass."], "test"), (["It’s  done — really.", CAT], "It's done - r")]
)
def test_a_removal_picks_an_equal_entry_first_and_a_folded_one_last(home, entries, old_text):
    home.memory.write(*entries)
    chat = home.session()
    home.memory.write(entries[1])
    chat.call("memory", {"target": "memory", "action": "remove", "old_text": old_text}, {"success": True})
    chat.remember("More.")
    assert texts(memory_of(home)) == [joined(*entries), entries[1], joined(entries[1], "More.")]


def test_a_staged_patch_waits_with_its_whole_entry_and_counts_once_approved(home, chat):
    pending = chat.stage("memory", {"target": "memory", **PATCH, "matched_entry": TEA})
    profile = profile_of(home)
    assert [(part.old, part.new) for part in profile.pending[0].fragments] == [(TEA, LATER_TEA)]
    assert setbacks(profile.memories[0].file) == ["waiting"]
    home.wait(days=1)
    home.remove(f"pending/memory/{pending}.json")
    home.memory.apply(target="memory", **PATCH)
    file = memory_of(home)
    assert (file.revisions[-1].actor, file.revisions[-1].approved, setbacks(file)) == ("agent", True, [])


def test_the_closest_entries_of_a_failure_are_not_taken_for_the_file(home, chat):
    chat.call("memory", {"target": "memory", "operations": [PATCH]}, {"success": False, "closest_entries": [TEA]})
    file = memory_of(home)
    assert (texts(file), setbacks(file)) == ([joined(TEA, CAT, DEPLOY)], ["failed"])
