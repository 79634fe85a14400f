from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from caduceus_report.store.archive import SnapshotName
from caduceus_report.store.retention import Policy, reasons_to_keep
from examples.home_writer import skill_text
from tests.archive.keeping import error_of, files_in, opened, unpacked
from tests.support.running import run

MISSED = "correct horse " + "battery"
counts = st.integers(0, 5)


def entries_on(days):
    return [SnapshotName(number, day, "090000", Path()) for number, day in enumerate(days)]


def kept(days, policy):
    return [str(entry.day) for entry, reasons in reasons_to_keep(entries_on(days), policy).items() if reasons]


@pytest.mark.parametrize(
    ("policy", "days"),
    [
        (Policy(daily=2), ["2027-01-05", "2027-01-06"]),
        (Policy(weekly=3), ["2026-12-27", "2027-01-03", "2027-01-06"]),
        (Policy(monthly=9), ["2026-11-30", "2026-12-31", "2027-01-06"]),
        (Policy(2, 2, 2), ["2026-12-31", "2027-01-03", "2027-01-05", "2027-01-06"]),
    ],
)
def test_the_last_snapshot_of_each_period_is_kept(policy, days):
    assert kept([date(2026, 11, 28) + timedelta(days) for days in range(40)], policy) == days


def test_periods_without_a_snapshot_do_not_count():
    assert kept([date(2020, 1, 1), date(2026, 1, 1), date(2026, 1, 1)], Policy(daily=2)) == ["2020-01-01", "2026-01-01"]


@given(st.lists(st.dates(date(2026, 1, 1), date(2026, 4, 1)), min_size=1), st.builds(Policy, counts, counts, counts))
def test_the_newest_is_always_kept_and_without_a_policy_all_are(days, policy):
    reasons = list(reasons_to_keep(entries_on(days), policy).values())
    assert reasons[-1]
    assert policy or all(reasons)


@pytest.mark.parametrize("options", [(), ("--keep-daily", 0), ("--dry-run",), ("--keep-weekly", -1)])
def test_nothing_is_removed_without_a_policy(keeper, options):
    keeper.days(2)
    assert "--keep-" in error_of("prune", keeper.archive, *options, status=2)
    assert len(keeper.entries) == 2


def test_a_dry_run_says_what_the_real_one_does_and_changes_nothing(keeper):
    keeper.days(3)
    before = files_in(keeper.archive)
    said = run("prune", keeper.archive, "--keep-daily", 2, "--dry-run").out.splitlines()
    assert files_in(keeper.archive) == before
    assert said == [
        "remove  2026-09-01T10:01:15",
        "keep    2026-09-02T10:03:20  daily",
        "keep    2026-09-03T10:05:25  newest, daily",
        "Would remove 1 snapshot.",
    ]
    assert run("prune", keeper.archive, "--keep-daily", 2).out.splitlines()[:3] == said[:3]
    assert [opened(entry)[0].taken_at for entry in keeper.entries][1:] == [keeper.taken_at]


def test_objects_that_only_removed_snapshots_need_leave_the_disk(keeper):
    chat = keeper.home.session()
    for turn in range(3):
        chat.user(f"Turn {turn}.")
        keeper.snap()
    assert unpacked(keeper.archive).count(b'"text":"Turn 0."') == 3
    run("prune", keeper.archive, "--keep-daily", 1)
    assert unpacked(keeper.archive).count(b'"text":"Turn 0."') == 1


@pytest.mark.parametrize("listing", [MISSED, f'# the shared one\nVAULT_PASSWORD="{MISSED}"\n'])
def test_a_missed_secret_is_taken_out_of_every_snapshot_and_history_goes_on(keeper, tmp_path, listing):
    keeper.days(1)
    keeper.home.soul(f"Say {MISSED} at the door.\n")
    keeper.home.skills.add("door", skill_text("door", f"Say {MISSED}.\n" + "Wait.\n" * 5000))
    keeper.patch("30s", f"for {MISSED}", why=f"It is {MISSED}.")
    keeper.days(2)
    (secrets := tmp_path / "secrets").write_text(listing)
    before = files_in(keeper.archive)
    assert run("prune", keeper.archive, "--mask-from", secrets, "--dry-run").out.count("masked anew") == 2
    assert files_in(keeper.archive) == before
    assert MISSED not in run("prune", keeper.archive, "--mask-from", secrets).out
    assert [len(opened(entry)[1]) for entry in keeper.entries] == [2, 4, 5]
    keeper.snap()
    assert MISSED.encode() not in unpacked(keeper.archive)
    assert [len(keeper.skill(name).main.revisions) for name in ("deploy", "door")] == [2, 1]
    assert "No snapshot that is kept holds" in run("prune", keeper.archive, "--mask-from", secrets).out


def test_pruning_does_not_bring_back_what_older_snapshots_hold_in_clear(keeper, tmp_path):
    chat = keeper.patch("30s", f"for {MISSED}", why=f"It is {MISSED}.")
    keeper.home.job("Digest").run(f"Said {MISSED}.")
    keeper.days(1)
    chat.user("And one more thing.")
    keeper.home.soul(f"Say {MISSED}.\n")
    keeper.days(1)
    chat.prune()
    keeper.home.soul("Say nothing.\n")
    keeper.home.env(VAULT_PASSWORD=f'"{MISSED}"')
    keeper.snap()
    assert "took in" not in run("prune", keeper.archive, "--keep-daily", 1).out
    assert MISSED.encode() not in unpacked(keeper.archive)


def test_a_binary_that_holds_a_secret_is_kept_only_as_a_digest(keeper, tmp_path):
    keeper.home.skills.add("door", files={"cache.bin": bytes(range(256)) + b"\0" + MISSED.encode() + b"\0"})
    keeper.days(2)
    assert MISSED.encode() in unpacked(keeper.archive)
    (secrets := tmp_path / "secrets").write_text(MISSED)
    run("prune", keeper.archive, "--mask-from", secrets)
    assert MISSED.encode() not in unpacked(keeper.archive)
    keeper.snap()
    assert MISSED.encode() not in unpacked(keeper.archive)
    assert keeper.skill("door").supporting[0].revisions[0].binary.size == len(MISSED) + 258


def test_a_list_of_secrets_that_cannot_be_read_stops_the_prune(keeper, tmp_path):
    keeper.days(2)
    assert "--mask-from" in error_of("prune", keeper.archive, "--keep-daily", 1, "--mask-from", tmp_path / "none")
    assert len(keeper.entries) == 2
