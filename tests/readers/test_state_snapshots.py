"""Before an update Hermes copies its database to `state-snapshots/`."""

import shutil

import pytest

from caduceus_report.model import Action, Storage
from tests.readers.homes import connect, read, state_of
from tests.readers.test_copies import copy_rows


def take_state_snapshot(home, name="20260901-120000-pre-update"):
    folder = home.root / "state-snapshots" / name
    folder.mkdir(parents=True)
    return shutil.copy(home.root / "state.db", folder)


@pytest.fixture
def pruned(home):
    home.skills.keeps_ledger = False
    home.skills.ship("deploy", "Wait 30s.\n")
    with home.session("Slow rollout") as chat:
        chat.patch_skill("deploy", "30s", "90s", why="Too short.")
        chat.spend(1000, 100, cost=0.5)
    home.session(id="kept").user("Before the update.")
    with connect(take_state_snapshot(home)) as copy:
        copy.execute("PRAGMA journal_mode = WAL")
    chat.prune()
    return chat


def test_a_pruned_session_comes_back_with_its_cost_and_its_edits(home, pruned):
    seen = read(home)
    session, revision = seen.sessions[pruned.id], seen.profile.skills[0].main.revisions[-1]
    assert (session.stored_in, session.is_pruned, session.cost) == (Storage.STATE_SNAPSHOT, True, 0.5)
    assert (revision.action, revision.rationale.text) == (Action.PATCHED, "Too short.")
    assert (seen.source("state-snapshots/").count, seen.problems) == (1, [])


def test_the_database_wins_and_then_the_newest_copy(home):
    kept, gone = home.session(), home.session()
    for name in ("20260901-120000", "20260902-120000"):
        gone.user(name)
        take_state_snapshot(home, name)
    kept.user("Only in the database.")
    gone.prune()
    seen = read(home)
    assert (seen.texts(kept), len(seen.texts(gone))) == (["Only in the database."], 2)


def test_a_branch_finds_its_pruned_parent_again_and_repeats_nothing(home):
    parent = home.session()
    parent.terminal("ls")
    branch = parent.child(kind="branched")
    copy_rows(home, parent, branch)
    take_state_snapshot(home)
    parent.prune()
    seen = read(home)
    assert (seen.sessions[branch.id].parent_id, len(seen.calls(parent)), seen.calls(branch)) == (parent.id, 1, [])


def test_reading_a_copy_leaves_no_trace_beside_it(home, pruned):
    before = state_of(home.root)
    assert pruned.id in read(home).sessions
    assert state_of(home.root) == before


def test_a_damaged_copy_costs_only_itself(home, pruned):
    home.write("state-snapshots/20260905-000000/state.db", "not a database, " * 20)
    home.write("state-snapshots/20260906-000000/manifest.json", "{}")
    seen = read(home)
    assert set(seen.sessions) == {pruned.id, "kept"}
    assert ["20260905-000000/state.db" in problem for problem in seen.problems] == [True]
