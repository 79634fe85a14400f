import pytest

from caduceus_report.hermes.edits import matcher
from caduceus_report.hermes.edits.file_edits import Diff, Patch
from caduceus_report.hermes.edits.matcher import Release, Strategy, TooMuchWork
from caduceus_report.hermes.edits.replacement import apply_patch

V13, V16, V19, V20, V22 = Release


def results(edit, text):
    return [result.state for result in edit.apply(text)]


@pytest.mark.parametrize(
    ("text", "old", "new", "strategy", "since"),
    [
        ("red\ngreen\n", "green", "blue", Strategy.EXACT, {V13: "red\nblue\n"}),
        ("ooo\n", "oo", "x", Strategy.EXACT, {V13: None, V19: "xo\n"}),
        ("a\tb\n", "a\tb", "a\\tc", Strategy.EXACT, {V13: "a\\tc\n", V16: "a\tc\n"}),
        ("  x\n  y\n", "x\ny", "x\nz", Strategy.LINE_TRIMMED, {V13: "x\nz\n", V16: "  x\n  z\n"}),
        ("go  on home\n", "go on", "run", Strategy.WHITESPACE, {V13: "runhome\n", V19: "run home\n"}),
        ("x\ny\n", "x\\ny", "z", Strategy.ESCAPES, {V13: "z\n"}),
        ("it’s hot\n", "it's hot", "it's wet", Strategy.UNICODE, {V13: "it's wet\n", V19: "it’s wet\n"}),
        ("at \u22125 C\n", "-5", "-6", Strategy.UNICODE, {V13: None, V20: "at \u22126 C\n"}),
        ("[\nthe first try\n]\n", "[\nthe last try\n]", "[]", Strategy.BLOCK_ANCHOR, {V13: "[]\n"}),
        ("wash up\ndry off\n", "wash up\n1234", "rest", Strategy.CONTEXT, {V13: "rest\n", V20: None}),
        ('They say "hi".\n', '\\"hi\\"', '\\"bye\\"', Strategy.EXACT, {V22: 'They say "bye".\n'}),
        ("Match \\d here.\n", "\\\\d", "a digit", Strategy.EXACT, {V22: "Match a digit here.\n"}),
        ("wash it all up\n", "wash it al up", "rest", Strategy.CONTEXT, {V13: "rest\n"}),
    ],
)
def test_each_release_patches_by_its_own_rules(text, old, new, strategy, since):
    expected = None
    for release in Release:
        expected = since.get(release, expected)
        patched = apply_patch(text, old, new, False, release)
        assert (patched and (patched.text, patched.strategy)) == (expected and (expected, strategy)), release


def test_several_matches_need_replace_all():
    assert apply_patch("a b a", "a", "c", False, V20) is None
    assert apply_patch("a b a", "a", "c", True, V20).text == "c b c"


def test_a_patch_of_unknown_release_gives_each_possible_text_once():
    assert results(Patch("x\ny", "x\nz"), "  x\n  y\n") == ["  x\n  z\n", "x\nz\n"]


def test_the_count_that_hermes_reported_rules_out_a_wrong_base():
    assert results(Patch("a", "c", replace_all=True, count=2), "a b a") == ["c b c"]
    assert results(Patch("a", "c", replace_all=True, count=3), "a b a") == []


def test_a_patch_is_undone_only_where_its_result_is_unambiguous():
    assert Patch("red", "blue").undo("a blue car") == "a red car"
    assert Patch("red", "blue").undo("a blue, blue car") is None
    assert Patch("red", "").undo("a  car") is None


def test_a_diff_applies_and_undoes_only_on_its_own_lines():
    diff = Diff.parse("--- a//x\n+++ b//x\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n")
    assert results(diff, "one\ntwo\n") == ["one\n2\n"]
    assert diff.undo("one\n2\n") == "one\ntwo\n"
    assert results(diff, "uno\ntwo\n") == []


@pytest.mark.parametrize(
    ("text", "old"),
    [
        pytest.param("line\n" * 20_000, "other\n" * 100, id="many lines against many"),
        pytest.param("{\n" + "ab" * 10_000 + "\n}", "{\n" + "ba" * 10_000 + "\n}", id="a long block"),
        pytest.param("ab" * 10_000, "ba" * 10_000, id="one long line"),
    ],
)
def test_a_patch_that_would_take_too_long_to_match_is_not_replayed(text, old):
    with pytest.raises(TooMuchWork):
        apply_patch(text, old, "new", False, V19)
    assert results(Patch(old, "new"), text) == []


def test_an_exact_patch_is_replayed_in_a_file_of_any_length():
    text = "line\n" * matcher.MOST_LINE_COMPARISONS
    assert results(Patch("end\nof it", "fin"), text + "end\nof it") == [text + "fin"]
