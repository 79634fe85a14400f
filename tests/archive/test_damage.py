"""Damage to an archive costs only what was in the damaged file, and only until that can be read again."""

import gzip
import shutil

import pytest

from caduceus_report.model import Action, Key
from caduceus_report.store.archive import MARKER, Archive
from examples.home_writer import skill_text
from tests.archive.keeping import Keeper, error_of, files_in, opened
from tests.support.running import run

SKILLS = ("alder", "birch", "cedar", "damson")
DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-20]),
    "one bit flipped": lambda path: path.write_bytes(
        (data := path.read_bytes())[:40] + bytes([data[40] ^ 1]) + data[41:]
    ),
    "replaced": lambda path: path.write_bytes(gzip.compress(b"[]")),
}


def text_of(name, day):
    """Long enough to be stored in an object of its own."""
    return skill_text(name, "".join(f"{name} on day {day}, line {line}.\n" for line in range(700)))


@pytest.fixture(scope="module")
def two_days(tmp_path_factory):
    keeper = Keeper(tmp_path_factory.mktemp("two-days")).furnish()
    keeper.chat = keeper.patch("30s", "90s")
    for day in range(2):
        for name in SKILLS:
            keeper.home.skills.add(name, text_of(name, day))
        keeper.days(1)
    keeper.chat.prune()
    return keeper


@pytest.fixture
def keeper(two_days, tmp_path):
    """A home whose first texts and one session only the archive has."""
    keeper = Keeper(tmp_path)
    for folder, copy in ((two_days.home.root, keeper.home.root), (two_days.archive, keeper.archive)):
        shutil.copytree(folder, copy, dirs_exist_ok=True)
    keeper.home.at(two_days.home.now)
    keeper.snap("--home-moved")
    keeper.chat = two_days.chat
    return keeper


def objects_of(keeper):
    return {path: gzip.decompress(data) for path, data in sorted(files_in(keeper.archive / "objects").items())}


def objects_with(keeper, words):
    return [path for path, data in objects_of(keeper).items() if words.encode() in data]


def texts_of(keeper):
    return {revision.text for name in SKILLS for revision in keeper.skill(name).main.revisions} - {None}


def test_whichever_object_is_hit_all_that_the_others_hold_outlives_a_snapshot_and_a_prune(keeper, tmp_path):
    run("prune", keeper.archive, "--keep-daily", 1)
    whole, before = shutil.copytree(keeper.archive, tmp_path / "whole"), texts_of(keeper)
    assert len(before) == 8
    for path, data in objects_of(keeper).items():
        shutil.rmtree(keeper.archive)
        shutil.copytree(whole, keeper.archive)
        DAMAGE["one bit flipped"](path)
        keeper.snap()
        run("prune", keeper.archive, "--keep-daily", 1)
        lost = {text_of(name, 0) for name in SKILLS if f"{name} on day 0, line 1.".encode() in data}
        assert texts_of(keeper) == before - lost, path
        actions = {revision.action for skill in keeper.newest.profiles[0].skills for revision in skill.main.revisions}
        assert Action.DELETED not in actions


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_report_names_the_damage_and_shows_all_else(keeper, damage, tmp_path):
    run("prune", keeper.archive, "--keep-daily", 1)
    [path] = objects_with(keeper, "birch on day 0, line 1.")
    DAMAGE[damage](path)
    assert f"the archive is damaged: {path}" in run("render", keeper.archive, "-o", tmp_path / "out").err
    assert run("show", "cedar", 0, "--from", keeper.archive).out == text_of("cedar", 0)


@pytest.mark.parametrize("damage", ["deleted", "one bit flipped"])
def test_a_new_snapshot_mends_every_object_that_the_home_still_holds(keeper, damage):
    for path in files_in(keeper.archive / "objects"):
        DAMAGE[damage](path)
    assert "the archive is damaged" in keeper.snap().err
    assert opened(keeper.archive)[1]
    assert texts_of(keeper) == {text_of(name, 1) for name in SKILLS}


@pytest.mark.parametrize("words", ["birch on day 0, line 1.", 'Please mend the skill."}'])
def test_an_object_that_comes_back_from_a_backup_is_taken_up_again(keeper, words):
    before, transcripts = texts_of(keeper), opened(keeper.archive)[1]
    paths = objects_with(keeper, words)
    backup = {path: path.read_bytes() for path in paths}
    for path in paths:
        DAMAGE["emptied"](path)
    assert "the archive is damaged" in keeper.snap().err
    assert keeper.snap().err == ""
    assert "damaged" in run("prune", keeper.archive, "--keep-daily", 1).out
    assert (texts_of(keeper), opened(keeper.archive)[1]) != (before, transcripts)
    for path, data in backup.items():
        path.write_bytes(data)
    keeper.snap()
    assert run("prune", keeper.archive, "--keep-daily", 1).err == ""
    assert (texts_of(keeper), opened(keeper.archive)[1], len(keeper.entries)) == (before, transcripts, 1)
    assert [revision.text for revision in keeper.skill("birch").main.revisions] == [text_of("birch", d) for d in (0, 1)]


@pytest.mark.parametrize("lost", [0, 1, 2, 3])
def test_revisions_that_the_home_tells_again_leave_no_gap(tmp_path, lost):
    keeper = Keeper(tmp_path).furnish()
    with keeper.home.session() as chat:
        chat.create_skill("elder", text_of("elder", 0))
        for day in (1, 2, 3):
            chat.edit_skill("elder", text_of("elder", day))
    keeper.snap()
    before = keeper.skill("elder").main.revisions
    for path in objects_with(keeper, f"elder on day {lost}, line 1."):
        DAMAGE["deleted"](path)
    keeper.snap()
    assert [(r.text, r.actor) for r in keeper.skill("elder").main.revisions] == [(r.text, r.actor) for r in before]


def test_after_a_damaged_snapshot_history_goes_on_from_the_one_before(keeper):
    keeper.home.soul("Second.\n")
    keeper.snap()
    keeper.snap()
    DAMAGE["cut short"](damaged := keeper.entries[-1])
    assert str(damaged) in error_of("diff", keeper.archive)
    assert str(damaged) in keeper.snap("--strict", status=1).err
    assert len(keeper.newest.profiles[0].soul.file.revisions) == 2


def test_a_damaged_transcript_that_only_the_archive_had_costs_only_itself(keeper):
    archive = Archive(keeper.archive)
    DAMAGE["one bit flipped"](archive.read(archive.find()).transcripts[Key("default", keeper.chat.id)].path)
    assert f"session {keeper.chat.id}" in keeper.snap().err
    assert ("default", keeper.chat.id) not in opened(keeper.archive)[1]
    assert keeper.skill("deploy").main.changes[0].rationale


def test_prune_removes_nothing_while_the_newest_snapshot_is_damaged(keeper):
    keeper.snap()
    DAMAGE["emptied"](keeper.entries[-1])
    before = files_in(keeper.archive)
    assert "take a new snapshot" in error_of("prune", keeper.archive, "--keep-daily", 1)
    assert files_in(keeper.archive) == before


@pytest.mark.parametrize("damage", ["deleted", "emptied"])
def test_a_lost_marker_is_named_with_what_it_should_hold(keeper, damage):
    DAMAGE[damage](keeper.archive / MARKER)
    for command in (keeper.command, ("diff", keeper.archive)):
        assert 'should hold {"format": 2}' in error_of(*command)


def test_a_snapshot_that_is_damaged_cannot_be_made_to_forget_and_that_is_said(keeper):
    DAMAGE["emptied"](damaged := keeper.entries[0])
    assert str(damaged) in error_of("prune", keeper.archive, "--forget-session", keeper.chat.id)
    damaged.unlink()
    run("prune", keeper.archive, "--forget-session", keeper.chat.id)


@pytest.mark.parametrize("damage", ["emptied", "one bit flipped"])
def test_damage_to_the_file_of_the_only_snapshot_costs_nothing(keeper, damage):
    run("prune", keeper.archive, "--keep-daily", 1)
    before, transcripts = texts_of(keeper), opened(keeper.archive)[1]
    [entry] = Archive(keeper.archive).entries()
    DAMAGE[damage](entry.path)
    assert f"the archive is damaged: {entry.path}" in keeper.snap().err
    run("prune", keeper.archive, "--keep-daily", 1)
    assert (texts_of(keeper), opened(keeper.archive)[1]) == (before, transcripts)
    assert keeper.snap().err == ""
