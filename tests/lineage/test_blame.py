"""Blame names a line's author only where the records leave no other."""

from caduceus_report.lineage.blame import blame
from caduceus_report.model import Action, Binary, Certainty, Fragment, Hint, HintKind, Revision


def revision(text, *fragments, action=Action.PATCHED, **fields):
    certainty = Certainty.OBSERVED if text else Certainty.UNKNOWN
    return Revision(action, certainty, text, fragments=list(fragments), **fields)


def authors(*revisions):
    return [f"{line.text} {'≤' if line.may_be_older else '='}{line.author}" for line in blame(list(revisions))]


UNSEEN_START = revision(None, action=Action.FIRST_SEEN)


def test_blame_names_the_revision_that_wrote_each_line():
    texts = ("a\nb\nc\n", "a\nB\nc\n", "a\nB\nc\nd\n", "B\nc\nd\n")
    assert authors(*map(revision, texts)) == ["B =1", "c =0", "d =2"]


def test_after_a_lost_text_a_call_is_blamed_only_for_what_it_wrote():
    assert authors(
        revision("a\n"),
        revision(None, action=Action.UNEXPLAINED),
        revision(None, Fragment("x", "b")),
        revision("a\nb\nc\nd\n", Fragment("y", "d")),
    ) == ["a =0", "b =2", "c =1", "d =3"]


def test_a_patch_whose_content_is_lost_does_not_get_the_whole_file():
    assert authors(UNSEEN_START, revision("a\nb\n"), revision("a\nb\nc\n")) == ["a ≤1", "b ≤1", "c =2"]


def test_lines_from_before_the_first_record_are_of_unknown_age():
    assert authors(UNSEEN_START, revision("a\nb\n", Fragment("a\nx", "a\nb"))) == ["a ≤0", "b =1"]


def test_a_line_that_a_patch_changed_in_part_may_be_older():
    assert authors(UNSEEN_START, revision("wait 90s\n", Fragment("30", "90"))) == ["wait 90s ≤1"]


def test_a_call_that_wrote_a_line_once_is_not_blamed_for_each_like_it():
    assert authors(UNSEEN_START, revision("fi\nfi\n", Fragment("x", "fi"))) == ["fi ≤1", "fi ≤1"]


def test_a_text_that_follows_a_binary_is_its_own_revision_s():
    assert authors(revision(None, binary=Binary("0" * 64, 9)), revision("a\n")) == ["a =1"]


def test_the_last_of_several_counted_patches_is_not_blamed_for_all_of_them():
    def counted(count):
        return authors(revision("a\n"), revision("a\nb\n", hints=[Hint(HintKind.COUNTED_PATCHES, count=count)]))

    assert (counted(1), counted(5)) == (["a =0", "b =1"], ["a =0", "b ≤1"])


def test_a_creation_known_only_by_a_later_text_may_not_have_written_its_lines():
    created = revision("a\n", action=Action.CREATED, hints=[Hint(HintKind.MAY_HOLD_LATER)])
    assert [(line.author, line.may_be_newer) for line in blame([created, revision("a\nb\n")])] == [
        (0, True),
        (1, False),
    ]
