"""Making an archive, naming a snapshot in it, and what it costs."""

import gzip
import json
import os
import random
import stat

import pytest

from caduceus_report.store.archive import MARKER, Archive
from tests.archive.keeping import error_of, files_in, opened
from tests.support.needs import need
from tests.support.running import run


def size_of(folder):
    return sum(map(len, files_in(folder).values()))


def test_a_scheduled_snapshot_prints_nothing_and_writes_plain_gzipped_json(keeper):
    assert keeper.snap() == (0, "", "")
    assert [entry.name for entry in keeper.entries] == ["000001-2026-09-01T100110+0000.json.gz"]
    for path, data in files_in(keeper.archive).items():
        assert path.name == ".gitignore" or json.loads(data if path.name == MARKER else gzip.decompress(data))


def test_only_its_owner_can_read_an_archive(keeper):
    need(os.name == "posix", "POSIX permissions")
    keeper.snap()
    assert {stat.S_IMODE(path.stat().st_mode) for path in [keeper.archive, *keeper.archive.rglob("*")]} == {
        0o600,
        0o700,
    }


def test_the_archive_and_a_file_hold_the_same_snapshot(keeper, tmp_path):
    keeper.patch("30s", "90s")
    keeper.snap("-o", tmp_path / "same.json")
    assert opened(keeper.archive) == opened(tmp_path / "same.json")


def test_the_archive_can_be_named_in_the_environment(keeper, tmp_path):
    run(*keeper.command[:3], CADUCEUS_ARCHIVE="~/kept", HOME=tmp_path, USERPROFILE=tmp_path)
    assert opened(tmp_path / "kept")


def test_a_day_with_one_percent_more_adds_at_most_five_percent(keeper):
    dice, home = random.Random(1), keeper.home

    def live(count):
        with home.state.held():
            for _ in range(count):
                with home.session() as chat:
                    chat.user(dice.randbytes(8000).hex())
        for _ in range(count // 2):
            home.skills.add(f"own-{dice.random()}", dice.randbytes(1000).hex())

    live(300)
    keeper.snap()
    first = size_of(keeper.archive)
    live(3)
    keeper.snap()
    assert 0.005 * first < size_of(keeper.archive) - first < 0.05 * first


def test_a_snapshot_opens_only_the_newest_one_however_many_there_are(keeper, monkeypatch):
    open_entry, paths = Archive.open, []
    monkeypatch.setattr(Archive, "open", lambda self, entry: paths.append(entry.path) or open_entry(self, entry))
    keeper.days(12)
    newest = keeper.entries[-1]
    paths.clear()
    keeper.snap()
    assert paths == [newest]


def test_any_day_can_be_rendered(keeper, tmp_path):
    for soul in ("Monday's soul.", "Tuesday's soul."):
        keeper.home.soul(soul)
        keeper.days(1)
    run("render", f"{keeper.archive}@2026-09-01", "-o", tmp_path / "out")
    page = (tmp_path / "out" / "soul.html").read_text("utf-8")
    assert "Monday" in page
    assert "Tuesday" not in page


def test_a_day_means_its_last_snapshot_and_a_time_an_earlier_one(keeper, monkeypatch):
    times = []
    for _ in range(2):
        keeper.snap()
        times.append(keeper.taken_at)
    monkeypatch.chdir(keeper.archive / "snapshots")
    names = [f"{keeper.archive}@2026-09-01T10:01", keeper.entries[0].name, f"{keeper.archive}@2026-09-01", ".."]
    assert [opened(name)[0].taken_at for name in names] == [times[0], times[0], times[1], times[1]]


def test_a_snapshot_belongs_to_the_local_day(keeper):
    need(os.name == "posix", "the TZ variable")
    keeper.snap(TZ="Pacific/Kiritimati")
    assert opened(f"{keeper.archive}@2026-09-02")


@pytest.mark.parametrize("when", ["2026-08-31", "2026-09", "2026-09-0", "2026-09-01T1", "yesterday"])
def test_a_date_that_is_not_there_lists_those_that_are(keeper, when):
    keeper.days(2)
    assert error_of("render", f"{keeper.archive}@{when}").endswith("it has: 2026-09-01, 2026-09-02\n")


def test_many_dates_are_listed_as_ranges(keeper):
    keeper.snap()
    for month, day in [(10, day) for day in range(1, 32)] + [(11, day) for day in range(1, 16)]:
        keeper.entries[0].with_name(f"00{month}{day:02}-2026-{month}-{day:02}T090000+0000.json.gz").touch()
    assert error_of("render", f"{keeper.archive}@2027-01-01").endswith("2026-09-01, 2026-10-01 to 2026-11-15\n")


@pytest.mark.parametrize("place", ["home", "home/archive", "home/profiles/other/a", "link/archive"])
def test_an_archive_inside_the_home_is_refused(keeper, tmp_path, place):
    (tmp_path / "link").symlink_to(keeper.home.root)
    before = sorted(keeper.home.root.rglob("*"))
    assert "inside the Hermes home" in error_of(*keeper.command[:-1], tmp_path / place)
    assert sorted(keeper.home.root.rglob("*")) == before


def test_an_archive_of_another_path_is_refused_unless_the_home_has_moved(keeper, tmp_path):
    keeper.patch("30s", "90s")
    keeper.snap()
    command = "snapshot", "--archive", keeper.archive, "--home", keeper.home.root.rename(tmp_path / "moved")
    assert "--home-moved" in error_of(*command)
    assert len(keeper.entries) == 1
    run(*command, "--home-moved", SOURCE_DATE_EPOCH=keeper.home.now)
    run(*command, SOURCE_DATE_EPOCH=keeper.home.now + 1)
    assert len(keeper.skill("deploy").main.revisions) == 2


def test_a_link_to_the_home_is_the_same_home(keeper, tmp_path):
    keeper.snap()
    (tmp_path / "link").symlink_to(keeper.home.root)
    run("snapshot", "--archive", keeper.archive, "--home", tmp_path / "link")


def test_a_folder_or_file_that_is_something_else_is_left_alone(keeper, tmp_path):
    (tmp_path / "letters").mkdir()
    (letter := tmp_path / "letters" / "one.txt").write_text("Dear reader,")
    assert "name an empty folder" in error_of(*keeper.command[:-1], letter.parent)
    assert "is a file" in error_of(*keeper.command[:-1], letter)
    assert "is not an archive" in error_of("prune", letter.parent, "--keep-daily", 1)
    assert list(letter.parent.iterdir()) == [letter]


@pytest.mark.parametrize("newer", ["marker", "snapshot"])
def test_an_archive_in_a_newer_format_is_refused_and_not_touched(keeper, newer):
    keeper.snap()
    if newer == "marker":
        (keeper.archive / MARKER).write_text('{"format": 3}')
    else:
        keeper.entries[0].write_bytes(gzip.compress(b'{"format": 3, "snapshot": "of another shape"}'))
    before = files_in(keeper.archive)
    for command in (keeper.command, ("render", keeper.archive), ("prune", keeper.archive, "--keep-daily", 1)):
        assert "format 3, newer than this release reads (2); upgrade" in error_of(*command)
    assert files_in(keeper.archive) == before


def test_a_snapshot_in_a_newer_format_is_not_passed_over_as_damaged(keeper):
    keeper.days(2)
    keeper.entries[-1].write_bytes(gzip.compress(b'{"format": 3, "snapshot": "of another shape"}'))
    before = files_in(keeper.archive)
    assert "upgrade" in error_of(*keeper.command)
    assert "upgrade" in error_of("prune", keeper.archive, "--keep-daily", 1)
    assert files_in(keeper.archive) == before


def test_transcripts_since_leaves_out_old_messages_and_nothing_else(keeper, tmp_path):
    old, resumed = keeper.patch("30s", "90s"), keeper.home.session()
    old.spend(1000, 100)
    keeper.home.wait(days=10)
    resumed.user("Where were we?")
    for name, options in {"all": (), "cut": ("--transcripts-since", "2026-09-05")}.items():
        run(*keeper.command[:3], "-o", tmp_path / name, *options, SOURCE_DATE_EPOCH=keeper.home.now)
    (whole, _, _), (cut, transcripts, prompts) = opened(tmp_path / "all"), opened(tmp_path / "cut")
    assert list(transcripts) == list(prompts) == [("default", resumed.id)]
    for session in (*whole.profiles[0].sessions, *cut.profiles[0].sessions):
        session.prompt_id = None
    assert cut.profiles == whole.profiles
    run("render", tmp_path / "cut", "-o", tmp_path / "out")


def test_transcripts_since_takes_nothing_from_the_archive_but_leaves_it_out_of_the_output(keeper, tmp_path):
    keeper.patch("30s", "90s")
    keeper.days(3)
    before = opened(keeper.archive)[1:]
    keeper.snap("--transcripts-since", "1h", "-o", tmp_path / "cut.json")
    assert opened(keeper.archive)[1:] == before
    assert opened(tmp_path / "cut.json")[1:] == ({}, {})
