"""Words for tasks, cron jobs and their runs, and the sentences of the findings about them."""

from caduceus_report.model import (
    Action,
    FileKind,
    Job,
    JobState,
    Ref,
    Revision,
    Task,
    TaskOutcome,
    TaskRun,
    TrackedFile,
    one_line,
    revision_label,
)
from caduceus_report.wording.language import message, tr
from caduceus_report.wording.phrases import Phrase, Piece, composed, composed_n, phrase, quoted
from caduceus_report.wording.terms import Terms
from caduceus_report.wording.words import deed

STATES = Terms(
    {
        "triage": message("triage"),
        "todo": message("to do"),
        "scheduled": message("scheduled"),
        "ready": message("ready"),
        "running": message("running"),
        "blocked": message("blocked"),
        "review": message("in review"),
        "done": message("done"),
        "archived": message("archived"),
        "paused": message("paused"),
        "completed": message("completed"),
        "error": message("error"),
        "overdue": message("overdue"),
        "stopped": message("stopped"),
        "gone": message("job gone"),
        "unknown": message("unknown"),
    }
)
OUTCOMES = Terms(
    {
        "": message("running"),
        "running": message("running"),
        "ok": message("ok"),
        "silent": message("silent"),
        "failed": message("failed"),
        "error": message("failed"),
        "no-answer": message("no answer"),
        "unknown": message("outcome unknown"),
        "delivery_failed": message("not delivered"),
        "delivery_queued": message("delivery queued"),
        "blocked_config": message("blocked by its settings"),
        "completed": message("completed"),
        "blocked": message("blocked"),
        "scheduled": message("scheduled"),
        "rate_limited": message("rate limited"),
        "reclaimed": message("reclaimed"),
        "review_requested": message("review requested"),
        "changes_requested": message("changes requested"),
        "crashed": message("crashed"),
        "timed_out": message("timed out"),
        "spawn_failed": message("failed to start"),
        "gave_up": message("gave up"),
    }
)
TASK_EVENTS = Terms(
    {
        "created": message("created"),
        "assigned": message("assigned"),
        "promoted": message("made ready"),
        "claimed": message("claimed"),
        "spawned": message("worker started"),
        "heartbeat": message("heartbeat"),
        "commented": message("commented"),
        "edited": message("edited"),
        "unblocked": message("unblocked"),
        "archived": message("archived"),
        "dependency_wait": message("waits for another task"),
        "block_loop_detected": message("keeps blocking"),
        "review_reopened": message("review reopened"),
        "respawn_guarded": message("restart held back"),
        "skipped_nonspawnable": message("skipped: no worker can take it"),
        "completion_blocked_empty_result": message("not completed: its result is empty"),
        "pr_acceptance": message("pull request checked"),
    }
)
RELATIONS = Terms(
    {
        "branch": message("branch"),
        "subagent": message("subagent"),
        "reset": message("after a reset"),
        "continuation": message("continuation"),
    }
)
_TASK_FAILURES = {
    TaskOutcome.CRASHED: (
        message("{task} crashed"),
        message("{task} crashed twice"),
        message("{task} crashed {count} times"),
    ),
    TaskOutcome.TIMED_OUT: (
        message("{task} timed out"),
        message("{task} timed out twice"),
        message("{task} timed out {count} times"),
    ),
    TaskOutcome.FAILED: (
        message("{task} failed"),
        message("{task} failed twice"),
        message("{task} failed {count} times"),
    ),
}
_MOST_CHANGES_NAMED = 3
_LONGEST_NAME = 110


def task_event(kind: str) -> str:
    """Word a task's event. Most are named for the outcome of a run."""
    return OUTCOMES[kind] if kind and kind not in TASK_EVENTS else TASK_EVENTS[kind]


def name_of(subject: Job | Task) -> Piece:
    return Piece(one_line(subject.name, _LONGEST_NAME), "name")


def input_name(tracked: TrackedFile) -> str:
    """Name something that a job runs on."""
    return tr("the definition") if tracked.kind is FileKind.JOB else tracked.name.removeprefix("scripts/")


def used_revision(first: int, last: int) -> str:
    """Say which revision a run used, of those that it can have. A `first` of -1 is one from before the record."""
    if first == last:
        return revision_label(last)
    if first < 0:
        return tr("{revision} or earlier", revision=revision_label(last))
    sentence = message("{first} or {last}") if last == first + 1 else message("one of {first} to {last}")
    return tr(sentence, first=revision_label(first), last=revision_label(last))


def changed(tracked: TrackedFile, position: int) -> Piece:
    """Name a revision that came before a failure, with its link."""
    is_numbered = tracked.file.revisions[position].action is not Action.FIRST_SEEN
    label = f" {revision_label(position)}" if is_numbered else ""
    ref = Ref("file", tracked.file.path, position)
    return Piece(input_name(tracked) + label, "" if tracked.kind is FileKind.JOB else "code", ref)


def how_changed(revision: Revision) -> str:
    return tr("Last written then; no earlier text is known") if revision.action is Action.FIRST_SEEN else deed(revision)


def _with_error(sentence: Phrase, error: str) -> Phrase:
    return phrase(*sentence, quoted(error))


def _listed(changes: list[Piece]) -> Phrase:
    named = phrase(changes[0])
    for change in changes[1:_MOST_CHANGES_NAMED]:
        named = composed("{first}, {second}", first=named, second=change)
    if rest := len(changes[_MOST_CHANGES_NAMED:]):
        return composed_n("{named} and {count} other file", "{named} and {count} other files", rest, named=named)
    return named


def _after(statement: Phrase, failures: int, changes: list[Piece], is_sure: bool) -> Phrase:
    if not changes:
        return statement
    if not is_sure:
        sentence = message("{statement}, perhaps after a change to {changes}")
    elif failures == 1:
        sentence = message("{statement}, just after a change to {changes}")
    else:
        sentence = message("{statement}, first after a change to {changes}")
    return composed(sentence, statement=statement, changes=_listed(changes))


def job_fails(job: Job, failures: int, changes: list[Piece], is_sure: bool, error: str) -> Phrase:
    sentence = (
        message("The job {job} failed {count} times in a row") if failures > 1 else message("The job {job} failed")
    )
    statement = composed(sentence, job=name_of(job), count=f"{failures:,}")
    return _with_error(_after(statement, failures, changes, is_sure), error)


def job_gives_no_answer(job: Job, runs: int, changes: list[Piece], is_sure: bool) -> Phrase:
    if runs > 1:
        sentence = message("The job {job} gave no answer {count} times in a row")
    else:
        sentence = message("The job {job} gave no answer")
    return _after(composed(sentence, job=name_of(job), count=f"{runs:,}"), runs, changes, is_sure)


def job_mostly_fails(job: Job, failures: int, runs: int, error: str) -> Phrase:
    sentence = message("The job {job} failed in {failures} of its last {runs} runs")
    return _with_error(composed(sentence, job=name_of(job), failures=str(failures), runs=str(runs)), error)


def job_mostly_gives_no_answer(job: Job, failures: int, runs: int) -> Phrase:
    sentence = message("The job {job} gave no answer in {failures} of its last {runs} runs")
    return composed(sentence, job=name_of(job), failures=str(failures), runs=str(runs))


def job_lacks_script(job: Job) -> Phrase:
    return composed(
        "The job {job} runs {script}, which is missing", job=name_of(job), script=Piece(job.script_path, "code")
    )


def jobs_lack_scripts(count: int) -> Phrase:
    return composed("{count} jobs run scripts that are missing", count=f"{count:,}")


def job_not_started(job: Job) -> Phrase:
    return _with_error(composed("The job {job} was due, but could not be started", job=name_of(job)), job.start_error)


def job_not_delivered(job: Job) -> Phrase:
    sentence = composed("The job {job} ran, but its result was not delivered", job=name_of(job))
    return _with_error(sentence, job.delivery_error)


def job_overdue(job: Job) -> Phrase:
    return composed("The job {job} is overdue; is the gateway running?", job=name_of(job))


def jobs_overdue(count: int) -> Phrase:
    return composed("{count} jobs are overdue; is the gateway running?", count=f"{count:,}")


def job_stopped(job: Job) -> Phrase:
    if job.state is JobState.PAUSED:
        return _with_error(composed("Hermes paused the job {job} by itself", job=name_of(job)), job.paused_reason)
    if job.state is JobState.COMPLETED:
        return composed("The job {job} should recur, but Hermes has marked it completed", job=name_of(job))
    return composed("The job {job} is enabled, but has no next run", job=name_of(job))


def jobs_stopped(count: int) -> Phrase:
    return composed("{count} jobs have stopped, and will not run again by themselves", count=f"{count:,}")


def task_loops(task: Task, runs: list[TaskRun]) -> Phrase:
    sentence = composed("{task} has run {count} times without finishing", task=name_of(task), count=f"{len(runs):,}")
    return _with_error(sentence, runs[-1].error)


def task_keeps_blocking(task: Task) -> Phrase:
    sentence = composed("{task} kept blocking for one reason, so Hermes sent it to triage", task=name_of(task))
    return _with_error(sentence, task.runs[-1].summary if task.runs else "")


def task_failed(task: Task, failures: list[TaskRun]) -> Phrase:
    sentences = _TASK_FAILURES.get(failures[-1].outcome, _TASK_FAILURES[TaskOutcome.FAILED])
    sentence = composed(sentences[min(len(failures), 3) - 1], task=name_of(task), count=f"{len(failures):,}")
    if task.status:
        with_state = (
            message("{statement} and is {state}") if task.is_open else message("{statement} and is now {state}")
        )
        sentence = composed(with_state, statement=sentence, state=STATES[task.status])
    return _with_error(sentence, failures[-1].error)


def task_blocked(task: Task, days: int) -> Phrase:
    sentence = composed("{task} has been blocked for {count} days", task=name_of(task), count=f"{days:,}")
    return _with_error(sentence, task.runs[-1].summary if task.runs else "")
