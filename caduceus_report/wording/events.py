"""The sentences of the Timeline's events."""

from caduceus_report.model import (
    Action,
    Actor,
    FileKind,
    Job,
    Revision,
    RunOutcome,
    Session,
    Task,
    TaskOutcome,
    TaskRun,
    TrackedFile,
    one_line,
)
from caduceus_report.model.definition import YOLO_PATH
from caduceus_report.wording import words, work
from caduceus_report.wording.language import message, tr, trn
from caduceus_report.wording.phrases import LONGEST_QUOTE, Phrase, Piece, composed, composed_n, phrase, quoted
from caduceus_report.wording.terms import Terms

KINDS = Terms(
    {
        "session": message("session"),
        "skill": message("skill"),
        "soul": message("soul"),
        "memory": message("memory"),
        "task": message("task"),
        "cron": message("cron"),
        "script": message("script"),
        "plugin": message("plugin"),
        "hook": message("hook"),
        "settings": message("settings"),
    }
)
_DEEDS = {
    Action.CREATED: message("Created {name}"),
    Action.PATCHED: message("Patched {name}"),
    Action.REWRITTEN: message("Rewrote {name}"),
    Action.RESTORED: message("Restored {name}"),
    Action.DELETED: message("Deleted {name}"),
    Action.ARCHIVED: message("Archived {name}"),
}
_WITHOUT_AUTHOR = {
    Action.FIRST_SEEN: message("{name} was last written"),
    Action.UNEXPLAINED: message("{name} changed, and no record says why"),
    Action.UPDATED: message("{name} was set to the shipped text"),
}
_TASK_RUNS = {
    TaskOutcome.NONE: message("Task {task} is running"),
    TaskOutcome.COMPLETED: message("Task {task} completed"),
    TaskOutcome.BLOCKED: message("Task {task} was blocked"),
    TaskOutcome.CRASHED: message("Task {task} crashed"),
    TaskOutcome.TIMED_OUT: message("Task {task} timed out"),
    TaskOutcome.SPAWN_FAILED: message("Task {task} failed to start"),
}
_JOB_RUNS = {
    RunOutcome.FAILED: message("Job {job} failed"),
    RunOutcome.NO_ANSWER: message("Job {job} gave no answer"),
    RunOutcome.RUNNING: message("Job {job} started"),
}


def of_session(session: Session) -> Phrase:
    messages = "" if session.unreadable else trn("{count} message", "{count} messages", session.message_count)
    return phrase(Piece(session.name, "name"), Piece(f" {words.clauses([session.source, messages])}", "quote"))


def of_revision(revision: Revision, tracked: TrackedFile) -> Phrase:
    if tracked.file.path == YOLO_PATH:
        return composed("A session ran with all approval checks off")
    name: Piece | Phrase = Piece(tracked.name, "code")
    if tracked.kind is FileKind.JOB:
        name = composed("the job {job}", job=Piece(tracked.name, "name"))
        if revision.action is Action.UNEXPLAINED:
            return composed("Job {job} was edited, and no record says why", job=Piece(tracked.name, "name"))
    if revision.action in _WITHOUT_AUTHOR:
        return composed(_WITHOUT_AUTHOR[revision.action], name=name)
    return _by(composed(_DEEDS.get(revision.action, message("Changed {name}")), name=name), revision)


def of_skill_files(skill: str, count: int) -> Phrase:
    name = Piece(skill, "code")
    return composed_n("{count} file of {name} changed", "{count} files of {name} changed", count, name=name)


def of_memory(revision: Revision, entry: str, is_forgotten: bool, others: int) -> Phrase:
    sentence = message("Forgot “{entry}”") if is_forgotten else message("Remembered “{entry}”")
    deed = composed(sentence, entry=one_line(entry, LONGEST_QUOTE))
    if others:
        deed = composed_n("{deed} and {count} other change", "{deed} and {count} other changes", others, deed=deed)
    return _by(deed, revision)


def _by(deed: Phrase, revision: Revision) -> Phrase:
    """Add who did it. The agent goes without saying."""
    if revision.actor is Actor.AGENT:
        return deed
    return phrase(*deed, Piece(" " + tr("by {actor}", actor=words.ACTORS[revision.actor]), "quote"))


def of_new_task(task: Task) -> Phrase:
    return composed("Task {task} was created", task=work.name_of(task))


def of_task_run(task: Task, run: TaskRun) -> Phrase:
    sentence = _TASK_RUNS.get(run.outcome, message("Task {task}: {outcome}"))
    return phrase(*composed(sentence, task=work.name_of(task), outcome=work.OUTCOMES[run.outcome]), quoted(run.error))


def of_new_job(job: Job) -> Phrase:
    return composed("Job {job} was scheduled", job=work.name_of(job))


def of_job_run(job: Job, outcome: RunOutcome, tokens: int, error: str) -> Phrase:
    ending = composed(_JOB_RUNS.get(outcome, message("Job {job} ran")), job=work.name_of(job))
    return phrase(*_with_tokens(ending, tokens), quoted(error))


def of_job_runs(job: Job, count: int, tokens: int) -> Phrase:
    runs = composed_n("Job {job} ran {count} time", "Job {job} ran {count} times", count, job=work.name_of(job))
    return _with_tokens(runs, tokens)


def _with_tokens(event: Phrase, tokens: int) -> Phrase:
    return composed("{event}, {tokens} tokens", event=event, tokens=words.amount(tokens)) if tokens else event


def of_plugin(key: str) -> Phrase:
    return composed("Plugin {plugin} was installed or updated", plugin=Piece(key, "code"))
