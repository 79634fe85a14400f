"""Going on from format 1: its sentences, its archives, and what it concluded or lost."""

import gzip
import json
import shutil
from pathlib import Path

import msgspec
import pytest

from caduceus_report.lineage.rereading import reread
from caduceus_report.model import Action, Actor, Approver, Certainty, FileHistory, Outcome, Revision, Storage, Why
from caduceus_report.store.archive import MARKER
from caduceus_report.store.migration import sentences
from tests.archive.keeping import files_in, opened, unpacked
from tests.support.running import run

FROZEN = Path(__file__).with_name("format-1")
FIELDS = {"name": "title", "count": "1,204", "limit": "8", "detail": "bad token", "cause": "it does not exist"}


def edited(tmp_path, edit):
    snapshot = json.loads((FROZEN / "snapshot.json").read_bytes())
    edit(snapshot)
    (tmp_path / "edited.json").write_text(json.dumps(snapshot))
    return tmp_path / "edited.json"


def test_every_sentence_becomes_its_code_with_its_values(tmp_path):
    told = [{"item": "jobs.json, job 7", "cause": sentence.format(**FIELDS)} for sentence in sentences.CAUSES]
    file = edited(tmp_path, lambda snapshot: snapshot["sources"][0].update(problems=told))
    causes = [problem.cause for problem in opened(file)[0].sources[0].problems]
    assert [cause.code for cause in causes] == list(sentences.CAUSES.values())
    by_code = {cause.code: cause for cause in causes}
    assert (by_code[Why.TOO_LARGE].count, by_code[Why.TOO_LARGE].limit) == (1204, 8)
    assert by_code[Why.BLOB_UNAVAILABLE].cause.code is Why.DOES_NOT_EXIST


def test_a_denied_command_no_longer_counts_as_failed_and_an_approved_one_says_so(tmp_path):
    denied = {"output": "", "exit_code": -1, "error": "BLOCKED: User denied. Do NOT retry.", "status": "blocked"}
    approved = {"output": "", "exit_code": 0, "approval": "Command required approval (x) and was approved by the user."}

    def add_commands(snapshot):
        transcript = snapshot["transcripts"][0]
        calls = [(denied, "failed"), (approved, "ok")]
        calls = [{"name": "terminal", "result": json.dumps(result), "outcome": outcome} for result, outcome in calls]
        transcript["messages"] = [{"number": 0, "role": "assistant", "calls": calls}]
        [session] = [session for session in snapshot["profiles"][0]["sessions"] if session["id"] == transcript["id"]]
        session["tools"] = {"terminal": {"first_message": 0, "calls": 2, "failures": 1}}

    snapshot, transcripts, _ = opened(edited(tmp_path, add_commands))
    transcript = next(iter(transcripts.values()))
    first, second = transcript.messages[0].calls
    assert (first.outcome, second.approved_by) == (Outcome.DENIED, Approver.USER)
    assert [session.failure_count for session in snapshot.profiles[0].sessions if session.id == transcript.id] == [0]


@pytest.mark.parametrize("first", ["snapshot", "prune"])
def test_what_only_older_snapshots_of_format_1_hold_is_taken_in(tmp_path, first):
    archive = shutil.copytree(FROZEN / "after-hermes-pruned", tmp_path / "archive")
    days = [opened(path) for path in sorted(archive.glob("snapshots/*"))]
    ever = {key: transcript for _, transcripts, _ in days for key, transcript in transcripts.items()}
    assert ever.keys() > days[-1][1].keys()
    (tmp_path / "home").mkdir()
    if first == "snapshot":
        before = files_in(archive / "snapshots")
        run("snapshot", "--home", tmp_path / "home", "--archive", archive, "--home-moved")
        assert before.items() <= files_in(archive / "snapshots").items()
    assert ("took in" in run("prune", archive, "--keep-daily", 1).out) == (first == "prune")
    snapshot, transcripts, _ = opened(archive)
    assert transcripts == ever
    sessions = {(profile.name, session.id): session for profile in snapshot.profiles for session in profile.sessions}
    assert {sessions[key].stored_in for key in ever.keys() - days[-1][1].keys()} == {Storage.ARCHIVE}
    [profile], [board] = snapshot.profiles, snapshot.boards
    assert sum(session.cost or 0 for session in profile.sessions) == 0.25
    assert (board.tasks[0].runs[0].summary, profile.jobs[0].runs[0].output) == ("Seven herons.", "The pond is frozen.")
    assert json.loads((archive / MARKER).read_bytes()) == {"format": 2}


def test_a_credential_that_format_1_let_through_is_taken_out_of_all_its_snapshots(tmp_path):
    archive = shutil.copytree(FROZEN / "archive", tmp_path / "archive")
    (tmp_path / "auth.json").write_text('{"providers": {"acme": {"access_token": "Thirty seconds is too short"}}}')
    assert b"Thirty seconds" in unpacked(archive)
    run("prune", archive, "--mask-from", tmp_path / "auth.json")
    assert b"Thirty seconds" not in unpacked(archive)
    assert len([opened(path) for path in archive.glob("snapshots/*")]) == 3


def test_masking_an_archive_of_format_1_applies_today_s_rules_too(tmp_path):
    archive, token = shutil.copytree(FROZEN / "after-hermes-pruned", tmp_path / "archive"), "ghp_" + "R7d2Kq9Xw4Zt" * 3
    first = min(archive.glob("snapshots/*"))
    first.write_bytes(gzip.compress(gzip.decompress(first.read_bytes()).replace(b"Seven herons.", token.encode())))
    (tmp_path / "values").write_text("something else")
    run("prune", archive, "--mask-from", tmp_path / "values")
    assert token.encode() not in unpacked(archive)


def revision(action, text, *keys, **fields):
    return Revision(Action(action), Certainty.OBSERVED, text, keys=list(keys), **fields)


def reread_as(old, new):
    history = FileHistory("SOUL.md", revisions=old)
    reread(history, FileHistory("SOUL.md", revisions=new, seam=len(new)))
    return history.revisions


def test_a_chain_that_the_home_still_bears_out_is_read_anew_and_keeps_its_dates_and_masks():
    old = [
        revision("first-seen", "A", at=100),
        revision("unexplained", None, at=300),
        revision("patched", "B [masked:KEY]", "call", at=300, is_dated=True, masked=True),
        revision("unexplained", "C", since=400, at=500, between_snapshots=True),
    ]
    new = [
        revision("first-seen", "Only in git", at=10, commit="1"),
        revision("unexplained", "A", since=10, at=200, commit="2"),
        revision("patched", "B bare", "call", at=300, is_dated=True),
        revision("unexplained", "C", since=300, at=900),
    ]
    assert [(r.text, r.since, r.at) for r in reread_as(old, new)] == [
        ("Only in git", None, 10),
        ("A", 10, 100),
        ("B [masked:KEY]", None, 300),
        ("C", 400, 500),
    ]


@pytest.mark.parametrize("only_then", [("Only a snapshot saw this",), ("C", "call", "pruned call")])
def test_any_other_chain_keeps_every_revision_and_has_its_authors_corrected(only_then):
    first, last = revision("patched", "B", "first", actor=Actor.AGENT), revision("unexplained", "D")
    old = [first, revision("unexplained", "A"), revision("patched", *only_then, actor=Actor.AGENT), last]
    new = [
        first,
        revision("restored", "A", actor=Actor.USER),
        revision("patched", "C", "call", actor=Actor.CURATOR),
        last,
    ]
    assert [(r.text, r.actor) for r in reread_as(old, new)[1:3]] == [("A", Actor.USER), (only_then[0], Actor.AGENT)]


def test_words_of_a_later_release_open_render_and_are_carried_on(keeper, tmp_path):
    keeper.patch("30s", "90s")
    keeper.snap()
    data = gzip.decompress(keeper.entries[0].read_bytes())
    for field in (b"action", b"actor", b"certainty", b"kind", b"topic", b"state", b"voice", b"origin", b"tool"):
        data = data.replace(b'"%s":"' % field, b'"%s":"later-' % field)
    keeper.entries[0].write_bytes(gzip.compress(data))
    run("render", keeper.archive, "-o", tmp_path / "out")
    assert "later-patched" in run("log", "deploy", "--from", keeper.archive, "--json").out
    keeper.home.remove("state.db")
    keeper.snap()
    assert b"later-patched" in msgspec.json.encode(keeper.newest)
