"""What `log`, `show` and `diff` say."""

from caduceus_report.model import Revision, Setback
from caduceus_report.model.definition import YOLO_PATH
from caduceus_report.wording import flags, words
from caduceus_report.wording.certainty import certainty as how_certain
from caduceus_report.wording.language import message, tr, trn
from caduceus_report.wording.terms import Terms
from caduceus_report.wording.work import OUTCOMES

FIELDS = Terms(
    {
        "change": message("Change:"),
        "date": message("Date:"),
        "session": message("Session:"),
        "commit": message("Commit:"),
        "text": message("Text:"),
        "warning": message("Warning:"),
        "notice": message("Notice:"),
        "hint": message("Hint:"),
        "reason": message("Reason:"),
        "error": message("Error:"),
    }
)
CHANGE_KINDS = Terms({"added": message("added"), "changed": message("changed"), "gone": message("gone")})
_SETUP_CHANGES = {
    "added": message("{subject} {name} added"),
    "changed": message("{subject} {name} changed"),
    "gone": message("{subject} {name} gone"),
}
SUBJECTS = Terms(
    {
        "setting": message("setting"),
        "env key": message("env key"),
        "plugin": message("plugin"),
        "tool": message("tool"),
        "hook": message("hook"),
        "MCP server": message("MCP server"),
        "job": message("job"),
        "task": message("task"),
    }
)
SECTIONS = Terms(
    {
        "findings": message("Needs a look"),
        "files": message("Code and definitions"),
        "setup": message("Setup"),
        "failures": message("New failures"),
    }
)


def columns() -> tuple[str, str, str]:
    return tr("FILE"), tr("CHANGES"), tr("LATEST")


def tally(changed: int, tracked: int) -> str:
    return trn(
        "{changed} of {count} tracked file changed. `log NAME` shows the history of one.",
        "{changed} of {count} tracked files changed. `log NAME` shows the history of one.",
        tracked,
        changed=f"{changed:,}",
    )


def not_text() -> str:
    return tr("it is not text")


def nothing_since(time: str) -> str:
    return tr("No revision since {time}.", time=time)


def revision(label: str) -> str:
    return tr("revision {label}", label=label)


def attempt(setback: Setback) -> str:
    return tr("attempt: {setback}", setback=words.SETBACKS[setback])


def deed(path: str, made: Revision) -> str:
    """Say what was done to the file at `path`, and by whom."""
    return tr("A session ran with all approvals off") if path == YOLO_PATH else words.deed(made)


def change(path: str, made: Revision) -> str:
    if made.absorbed_into:
        return tr("{deed}, absorbed into {name}", deed=words.deed(made), name=made.absorbed_into)
    return deed(path, made)


def certainty(made: Revision) -> str:
    known = how_certain(made)
    return tr("{certainty}; only a masked value can differ", certainty=known) if made.secret_changed else known


def flag_label(rule: str, is_undone: bool) -> str:
    return flags.undone_label(rule) if is_undone else flags.label(rule)


def flag(rule: str, is_undone: bool, line: int, detail: str) -> str:
    label, reason = flag_label(rule, is_undone), flags.reason(rule, detail)
    if line:
        return tr("{flag}, line {line}. {reason}", flag=label, line=line, reason=reason)
    return tr("{flag}. {reason}", flag=label, reason=reason)


def as_asked() -> str:
    return tr("as the call asked")


def is_masked() -> str:
    return tr("secrets in this text are masked; add --no-mask for the exact bytes")


def may_differ(made: Revision) -> str:
    return tr("this text may differ from what the file held ({certainty})", certainty=how_certain(made))


def span(start: str, end: str) -> str:
    return tr("From {start} to {end}", start=start, end=end)


def profile(name: str, kind: str) -> str:
    if kind == "changed":
        return tr("Profile {name}", name=name)
    return tr("Profile {name}: {kind}", name=name, kind=CHANGE_KINDS[kind])


def skill(name: str, kind: str, status: str) -> str:
    return tr("Skill {name}: {kind} ({status})", name=name, kind=CHANGE_KINDS[kind], status=words.status_name(status))


def soul(kind: str) -> str:
    return tr("Soul: {kind}", kind=CHANGE_KINDS[kind])


def moved(old: str, new: str) -> str:
    return tr("moved from {old} to {new}", old=old, new=new)


def without_text(kind: str) -> str:
    return tr("{kind}, with no text to show", kind=CHANGE_KINDS[kind])


def setup_change(subject: str, name: str, kind: str) -> str:
    return tr(_SETUP_CHANGES[kind], subject=SUBJECTS[subject], name=name)


def quotation(text: str) -> str:
    return tr('"{text}"', text=text)


def key_state(is_set: bool) -> str:
    return tr("set") if is_set else tr("empty")


def part_of_plugin(name: str, plugin: str) -> str:
    return tr("{name} of {plugin}", name=name, plugin=plugin)


def failure(subject: str, name: str, outcome: str) -> str:
    return tr("{subject} {name} {outcome}", subject=SUBJECTS[subject], name=name, outcome=OUTCOMES[outcome])


def activity(sessions: int, tokens: int) -> str:
    return words.clauses(
        [
            trn("{count} new session", "{count} new sessions", sessions),
            trn("{count} new token", "{count} new tokens", tokens),
        ]
    )
