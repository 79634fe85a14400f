from hypothesis import given
from hypothesis import strategies as st

from caduceus_report.hermes.edits.file_edits import Diff
from caduceus_report.lineage import diff
from caduceus_report.lineage.diff import TextDiff, changed_words, step
from caduceus_report.model import Action, Certainty, Revision

some_text = st.lists(st.sampled_from("aab c"), min_size=1, max_size=40).map(lambda lines: "\n".join(lines) + "\n")


def revision(text):
    return Revision(Action.PATCHED, Certainty.OBSERVED if text else Certainty.UNKNOWN, text)


@given(some_text, some_text)
def test_a_diff_holds_both_texts_whole_even_when_folded(old, new):
    compared = TextDiff(old, new)
    lines = [line for block, _ in compared.folded() for line in compared.lines(block)]
    assert [line.text for line in lines if line.sign != "+"] == old.splitlines()
    assert [line.text for line in lines if line.sign != "-"] == new.splitlines()


@given(some_text, some_text)
def test_a_unified_diff_leads_from_one_text_to_the_other(old, new):
    applied = [result.state for result in Diff.parse(TextDiff(old, new).unified()).apply(old)]
    assert applied == [new] * (old != new)


def test_a_repetitive_file_of_20000_lines_gets_a_minimal_diff():
    old = ["- step", "", "- check", ""] * 5000
    new = ["first", *old[:9000], "middle", *old[9001:], "last"]
    compared = TextDiff("\n".join(old) + "\n", "\n".join(new))
    assert (compared.added, compared.removed, compared.unified().count("@@ -")) == (3, 1, 3)


def test_past_the_limit_the_middle_is_shown_as_replaced(monkeypatch):
    monkeypatch.setattr(diff, "MOST_LINE_PAIRS", 8)
    compared = TextDiff("top\na\nsame\nb\nend", "top\nx\nsame\ny\nend")
    assert (compared.added, compared.removed) == (3, 3)


def test_changed_words_are_marked_only_in_lines_that_are_alike():
    old, new = changed_words("Wait 30 seconds", "Wait 90 seconds")
    assert ([word for word, is_changed in old + new if is_changed], len(new)) == (["30", "90"], 3)
    assert changed_words("Wait 30 seconds", "Hurry up") is None


def test_a_step_is_measured_from_the_nearest_known_text():
    revisions = [revision(None), revision("a\n"), revision(None), revision("a\nb\n")]
    assert [(found := step(revisions, index)) and found.added for index in range(4)] == [None, None, None, 1]
