"""Homes that Hermes itself wrote, whole and with evidence taken away."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from caduceus_report.model import Presence
from tests.lineage.histories import SURE, admits_doubt, is_subsequence
from tests.lineage.reading import LEDGER
from tests.support.running import environment, snapshot_of

ACTORS = {"agent": "agent", "approval": "agent", "background_review": "background-review", "curator": "curator"}
LOOSE_EVIDENCE = (
    "hermes-agent",
    "logs/*",
    "sessions/*",
    ".curator_backups/blobs/*",
    "skills/.curator_backups/*",
    "skills/.usage.json",
    "skills/.bundled_manifest",
)


def files_with_truth(recorded, home):
    truth = recorded.truth
    states = {f"skills/{path}/SKILL.md": skill["states"] for path, skill in truth["skills"].items()}
    states |= {"SOUL.md": truth["soul"], "memories/MEMORY.md": truth["memory"], "memories/USER.md": truth["user"]}
    with environment(TZ=truth["timezone"]):
        profile = snapshot_of(home, masks=False, profile="default").profiles[0]
    return [(file, states[file.path]) for file, *_ in profile.files() if file.path in states]


def hide_evidence(home, rng):
    share = rng.choice([0.2, 0.5, 0.8])
    for path in (path for pattern in LOOSE_EVIDENCE for path in sorted(home.glob(pattern))):
        if rng.random() < share:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    if (ledger := home / LEDGER).exists():
        ledger.write_bytes(b"".join(line for line in ledger.read_bytes().splitlines(True) if rng.random() > share))
    with closing(sqlite3.connect(home / "state.db")) as database, database:
        for (trigger,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {trigger}")  # they feed search tables that this SQLite may not know
        pruned = [row for row in database.execute("SELECT id FROM sessions ORDER BY id") if rng.random() < share]
        database.executemany("DELETE FROM messages WHERE session_id = ?", pruned)
        database.executemany("DELETE FROM sessions WHERE id = ?", pruned)


def check(home, file, states):
    sure = [r for r in file.revisions if r.text and r.certainty in SURE]
    assert is_subsequence([r.text for r in sure], [state["text"] for state in states]), file.path
    if file.presence is Presence.PRESENT:
        assert file.revisions[-1].content == (home / file.path).read_bytes()
    for revision in sure:
        if revision.place and not admits_doubt(revision):
            authors = {(ACTORS.get(s["actor"]), s["session_id"]) for s in states if s["text"] == revision.text}
            assert revision.approved or (revision.actor, revision.place.session_id) in authors, file.path


def test_every_text_that_the_home_holds_is_found_with_its_author(recorded):
    files = files_with_truth(recorded, recorded.home)
    assert len(files) == len(recorded.truth["skills"]) + 3
    for file, states in files:
        check(recorded.home, file, states)
        held = [state["text"] for state in states if state["text"] and "copy" in state["evidence"].values()]
        assert is_subsequence(held, [revision.text for revision in file.revisions]), file.path


@pytest.mark.parametrize("seed", range(4))
def test_nothing_false_is_shown_when_evidence_is_lost(recorded, tmp_path, seed):
    home = shutil.copytree(recorded.home, tmp_path / "home", symlinks=True)
    hide_evidence(home, random.Random(seed))
    files = files_with_truth(recorded, home)
    assert len(files) > 20
    for file, states in files:
        check(home, file, states)
