"""Naming a stored snapshot by its age, and working on one in place of the home."""

import pytest

from caduceus_report import CaduceusError, Home
from caduceus_report.pipeline.bundles import home_or_snapshot
from tests.archive.keeping import error_of, opened
from tests.support.running import environment


@pytest.mark.parametrize(("age", "sessions"), [("0h", 5), ("1d", 5), ("25h", 4), ("3D", 3)])
def test_an_age_names_the_last_snapshot_that_is_at_least_that_old(keeper, age, sessions):
    keeper.days(4)
    with environment(SOURCE_DATE_EPOCH=keeper.home.now):
        assert len(opened(f"{keeper.archive}@{age}")[0].profiles[0].sessions) == sessions


def test_an_age_past_the_oldest_snapshot_lists_those_that_there_are(keeper):
    keeper.days(2)
    said = error_of("render", f"{keeper.archive}@1w", SOURCE_DATE_EPOCH=keeper.home.now)
    assert "no snapshot as old as 1w; it has: 2026-09-01, 2026-09-02" in said


def test_a_snapshot_says_where_its_archive_is_now(keeper):
    keeper.snap()
    moved = keeper.archive.rename(keeper.archive.with_name("moved"))
    assert opened(moved)[0].archive == moved.as_posix()


def test_a_stored_snapshot_is_narrowed_to_a_profile_as_a_home_is(keeper):
    keeper.home.profile("research").soul("Cite.\n")
    keeper.snap()

    def profiles(home, **options):
        with home_or_snapshot(home, keeper.archive, **options) as taken:
            return [profile.name for profile in taken.bundle.snapshot.profiles]

    assert profiles(Home()) == ["default", "research"]
    assert profiles(Home(), about=lambda profile: list(profile.files())) == ["default"]
    assert profiles(Home(profile="research")) == ["research"]
    with pytest.raises(CaduceusError, match="did you mean: research"):
        profiles(Home(profile="reserch"))
