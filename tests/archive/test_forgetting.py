"""An archive keeps the work that Hermes drops, until its owner says to forget it."""

import pytest

from caduceus_report.model import JobState, RunOutcome, Storage
from tests.archive.keeping import error_of, files_in, opened, unpacked
from tests.support.running import run

OLD_WORDS = (b"the heron question", b"the heron digest", b"the heron log")


@pytest.fixture
def keeper(keeper):
    """A session, a job's run and a task on 1 September, about herons, and the same on the 11th, about otters."""
    home, keeper.chats = keeper.home, []
    keeper.job, board = home.job("Digest"), home.board()
    for animal, (old, new) in {"heron": ("30s", "60s"), "otter": ("60s", "90s")}.items():
        with home.session("A question") as chat:
            chat.user(f"Here is the {animal} question.")
            chat.patch_skill("deploy", old, new, why=f"Because of the {animal}.")
            chat.spend(1000, 200, cost=0.25)
        keeper.chats.append(chat)
        keeper.job.run(f"This is the {animal} digest.")
        task = board.task(f"Count {animal}s")
        task.run(note="Counted.")
        task.log(f"This is the {animal} log.\n")
        keeper.snap()
        home.wait(days=10)
    return keeper


def let_hermes_drop_everything(keeper):
    for path in ("state.db", "kanban.db", "kanban", "cron"):
        keeper.home.remove(path)
    keeper.snap()


def prune(keeper, *options, **checks):
    return run("prune", keeper.archive, *options, SOURCE_DATE_EPOCH=keeper.home.now, **checks)


def totals(snapshot):
    [profile] = snapshot.profiles
    return (
        [(session.id, session.tokens, session.cost, session.message_count) for session in profile.sessions],
        [(run.at, run.outcome) for job in profile.jobs for run in job.runs],
        [(task.id, task.status, len(task.runs)) for board in snapshot.boards for task in board.tasks],
        [(file.path, revision.text) for file, *_ in profile.files() for revision in file.revisions if revision.text],
    )


def test_all_that_hermes_drops_outlives_pruning_and_is_marked(keeper):
    before, transcripts, _ = opened(keeper.archive)
    let_hermes_drop_everything(keeper)
    keeper.snap()
    assert "took in" not in prune(keeper, "--keep-daily", 1).out
    after = keeper.newest
    assert (totals(after), opened(keeper.archive)[1], len(keeper.entries)) == (totals(before), transcripts, 1)
    [job] = after.profiles[0].jobs
    assert (job.title, job.state, job.runs[0].output) == ("Digest", JobState.GONE, "This is the heron digest.")
    assert {session.stored_in for session in after.profiles[0].sessions} == {Storage.ARCHIVE}
    assert all(kept.only_in_archive for kept in (job, *job.runs, *after.boards[0].tasks))


@pytest.mark.parametrize("order", [("cron/output", "cron/executions.db"), ("cron/executions.db", "state.db")])
def test_a_run_whose_traces_go_one_by_one_stays_one_run(keeper, order):
    keeper.job.run(error="No network.")
    keeper.snap()
    for path in order:
        keeper.home.remove(path)
        keeper.snap()
        [job] = keeper.newest.profiles[0].jobs
        assert [run.outcome for run in job.runs] == [RunOutcome.OK, RunOutcome.OK, RunOutcome.FAILED]
        assert (job.runs[1].output, job.runs[2].error) == ("This is the otter digest.", "No network.")


def test_what_comes_back_to_hermes_is_no_longer_marked_and_not_doubled(keeper):
    before, files = keeper.newest, files_in(keeper.home.root)
    let_hermes_drop_everything(keeper)
    for path, data in files.items():
        keeper.home.write(path.relative_to(keeper.home.root).as_posix(), data)
    keeper.snap()
    assert (keeper.newest.boards, keeper.newest.profiles[0].jobs) == (before.boards, before.profiles[0].jobs)
    assert keeper.newest.profiles[0].sessions == before.profiles[0].sessions


@pytest.mark.parametrize("hermes_has_it", [True, False])
def test_forgetting_the_old_drops_words_from_every_file_for_good_and_keeps_totals(keeper, hermes_has_it):
    if not hermes_has_it:
        let_hermes_drop_everything(keeper)
    before = totals(keeper.newest)
    said = prune(keeper, "--forget-before", "2026-09-05").out
    assert "Forgot 3 transcripts." in said
    assert "Forgot the outputs of 2 runs." in said
    for _ in range(2):
        held = unpacked(keeper.archive)
        assert [words for words in OLD_WORDS if words in held] == []
        assert all(words.replace(b"heron", b"otter") in held for words in OLD_WORDS)
        assert totals(keeper.newest) == before
        assert keeper.skill("deploy").main.changes[0].rationale.text == "Because of the heron."
        keeper.snap()
    assert run("diff", keeper.archive).out == ""


@pytest.mark.parametrize("hermes_has_it", [True, False])
def test_a_forgotten_session_leaves_no_word_and_does_not_come_back(keeper, hermes_has_it, tmp_path):
    first, second = keeper.chats
    if not hermes_has_it:
        first.prune()
        keeper.snap()
    prune(keeper, "--forget-session", first.id)
    for _ in range(2):
        held = unpacked(keeper.archive)
        assert (b"heron question" in held, b"Because of the heron" in held) == (False, False)
        ids = {session.id for session in keeper.newest.profiles[0].sessions}
        assert (first.id in ids, second.id in ids) == (False, True)
        assert ["60s" in change.text for change in keeper.skill("deploy").main.changes] == [True, False]
        keeper.snap()
    run("render", keeper.archive, "-o", tmp_path / "out")
    assert "Forgot 0 transcripts." in prune(keeper, "--forget-session", first.id).out


def test_a_forgotten_run_of_a_job_takes_its_output_along(keeper):
    prune(keeper, "--forget-session", keeper.newest.profiles[0].jobs[0].runs[0].session_id)
    keeper.snap()
    assert b"heron digest" not in unpacked(keeper.archive)


def test_a_dry_run_counts_and_forgets_nothing(keeper):
    before = files_in(keeper.archive)
    assert "Would forget 3 transcripts." in prune(keeper, "--forget-before", "15d", "--dry-run").out
    assert "Would forget 1 transcript." in prune(keeper, "--forget-session", keeper.chats[0].id, "--dry-run").out
    assert files_in(keeper.archive) == before


def test_a_mistyped_session_or_date_forgets_nothing(keeper):
    before, (chat, _) = files_in(keeper.archive), keeper.chats
    assert chat.id in error_of("prune", keeper.archive, "--forget-session", f"{chat.id}x", "--keep-daily", 1)
    assert "in the future" in error_of("prune", keeper.archive, "--forget-before", "2999-01-01")
    assert files_in(keeper.archive) == before
