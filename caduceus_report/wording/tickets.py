"""What a ticket holds, and what went wrong in it."""

from datetime import UTC, datetime

from caduceus_report.model import Choice, ChoiceKind, Job, Personal, Ref, Session, Task, one_line
from caduceus_report.wording import words
from caduceus_report.wording.language import message, tr, trn
from caduceus_report.wording.phrases import Phrase, Piece, composed, composed_n
from caduceus_report.wording.terms import Terms
from caduceus_report.wording.work import OUTCOMES

_LONGEST_ERROR = 200
_CHOICES = {
    ChoiceKind.SKILL: message("The skill {name}"),
    ChoiceKind.SESSION: message("The session {name}"),
    ChoiceKind.TASK: message("The task {name}"),
    ChoiceKind.JOB: message("The job {name}"),
    ChoiceKind.SCRIPT: message("The script {name}"),
    ChoiceKind.SINCE: message("Everything since {time} UTC"),
    ChoiceKind.EVERYTHING: message("Every skill, session, task, job and plugin"),
}
PERSONAL = Terms(
    {
        Personal.MEMORY: message("memory"),
        Personal.SOUL: message("the soul"),
        Personal.SYSTEM_PROMPT: message("system prompts"),
    }
)


def choice(asked: Choice, name: Piece | Phrase) -> Phrase:
    time = f"{datetime.fromtimestamp(asked.at or 0, UTC):%Y-%m-%d %H:%M}"
    return composed(_CHOICES.get(asked.kind, "{name}"), name=name, time=time)


def titled(title: str, identifier: str, ref: Ref) -> Phrase:
    """Name a thing by its title, with the id that Hermes's logs have."""
    if not title or title == identifier:
        return [Piece(identifier, "name", ref)]
    return composed("{text} ({note})", text=Piece(one_line(title, 100), "name", ref), note=Piece(identifier, "code"))


def session_name(session: Session) -> Phrase:
    return titled(session.title, session.id, Ref("session", session.id))


def job_name(job: Job) -> Phrase:
    return titled(job.title, job.id, Ref("job", job.id))


def task_name(task: Task, key: str) -> Phrase:
    return titled(task.title, task.id, Ref("task", key))


def _with_error(sentence: Phrase, error: str) -> Phrase:
    """Add an error's first paragraph, for the rest is mostly advice to the model; but a traceback's last line."""
    is_traceback = "Traceback (most recent call last)" in error
    gist = words.last_line(error) if is_traceback else error.strip().partition("\n\n")[0]
    quote = Piece(one_line(gist, _LONGEST_ERROR), "quote")
    return composed("{sentence}: {error}", sentence=sentence, error=quote) if gist else sentence


def task_failed(task: Phrase, outcome: str, error: str) -> Phrase:
    return _with_error(composed("Task {task} {outcome}", task=task, outcome=OUTCOMES[outcome]), error)


def worker_logged(task: Phrase, line: str) -> Phrase:
    return _with_error(composed("The worker of task {task} logged", task=task), line)


def job_failed(job: Phrase, error: str) -> Phrase:
    return _with_error(composed("Job {job} failed", job=job), error)


def job_gave_no_answer(job: Phrase, error: str) -> Phrase:
    return _with_error(composed("Job {job} gave no answer", job=job), error)


def job_not_started(job: Phrase, error: str) -> Phrase:
    return _with_error(composed("Job {job} could not be started", job=job), error)


def job_not_delivered(job: Phrase, error: str) -> Phrase:
    return _with_error(composed("Job {job} could not deliver its result", job=job), error)


def job_lacks_script(job: Phrase, script: str) -> Phrase:
    return composed("Job {job} runs {script}, which is missing", job=job, script=Piece(script, "code"))


def plugin_lacks_keys(plugin: Piece, keys: list[str]) -> Phrase:
    return composed("Plugin {plugin} is on, but .env lacks {keys}", plugin=plugin, keys=Piece(", ".join(keys), "code"))


def change_failed(file: Piece, error: str) -> Phrase:
    return _with_error(composed("A change to {file} failed", file=file), error)


def call_failed(tool: str, session: Piece, error: str) -> Phrase:
    return _with_error(composed("{tool} failed in session {session}", tool=Piece(tool, "code"), session=session), error)


def unshown_calls_failed(count: int, session: Piece) -> Phrase:
    return composed_n(
        "{count} tool call failed in session {session}, whose messages were left out",
        "{count} tool calls failed in session {session}, whose messages were left out",
        count,
        session=session,
    )


def changed(file: Piece, revision: Piece, deed: str) -> Phrase:
    return composed("{file} {revision}: {deed}", file=file, revision=revision, deed=deed)


def repeated(sentence: Phrase, count: int) -> Phrase:
    if count == 1:
        return sentence
    return composed_n("{sentence} ({count} time)", "{sentence} ({count} times)", count, sentence=sentence)


def job_also_uses(job: Phrase, parts: list[str], options: str) -> Phrase:
    return composed(
        "Job {job} also uses {parts}, not in this ticket. To add: {options}",
        job=job,
        parts=Piece(words.joined(parts), "code"),
        options=Piece(options, "code"),
    )


def and_more(count: int) -> str:
    return trn("and {count} more", "and {count} more", count)


def masked_kinds() -> str:
    return tr(
        "secrets, random-looking words, names, logins, chat ids, e-mail and public IP addresses, "
        "phone, card and id numbers, home folders"
    )
