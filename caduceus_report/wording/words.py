"""The model's terms in the user's words, the same on a page and in a terminal."""

import re
from collections.abc import Iterable

from caduceus_report.model import (
    Action,
    Actor,
    Counters,
    FileKind,
    Origin,
    Presence,
    Pricing,
    Revision,
    Session,
    Setback,
    Skill,
    Status,
    Storage,
    Tokens,
    Tool,
    Total,
    UseKind,
    Voice,
)
from caduceus_report.wording.language import ENGLISH, language, message, tr, trn
from caduceus_report.wording.terms import Terms

ACTORS = Terms(
    {
        Actor.AGENT: message("the agent"),
        Actor.BACKGROUND_REVIEW: message("a background review"),
        Actor.CURATOR: message("the curator"),
        Actor.HERMES: message("Hermes"),
        Actor.USER: message("you"),
        Actor.UNKNOWN: message("an unknown author"),
    }
)
VERBS = Terms(
    {
        Action.SHIPPED: message("Shipped"),
        Action.FIRST_SEEN: message("First seen"),
        Action.CREATED: message("Created"),
        Action.PATCHED: message("Patched"),
        Action.REWRITTEN: message("Rewritten"),
        Action.RESTORED: message("Restored"),
        Action.UPDATED: message("Updated to the shipped text"),
        Action.UNEXPLAINED: message("Unexplained change"),
        Action.LINE_ENDINGS: message("Line endings only"),
        Action.MODE_CHANGED: message("Only its executable bit changed"),
        Action.DELETED: message("Deleted"),
        Action.ARCHIVED: message("Archived"),
    }
)
VOICES = Terms(
    {
        Voice.MESSAGE: message("The agent, at the call"),
        Voice.REASONING: message("The agent's reasoning"),
        Voice.EARLIER: message("The agent, earlier in the turn"),
        Voice.USER: message("The request; the agent gave no reason"),
        Voice.CURATOR: message("The curator's report"),
    }
)
SETBACKS = Terms(
    {
        Setback.FAILED: message("failed"),
        Setback.SKIPPED: message("not run"),
        Setback.ROLLED_BACK: message("rolled back"),
        Setback.WAITING: message("waits for approval"),
        Setback.STAGED: message("staged; no later text shows it applied"),
        Setback.CUT_SHORT: message("its record was cut short"),
        Setback.UNKNOWN: message("outcome unknown"),
    }
)
USES = Terms(
    {
        UseKind.LOADED: message("loaded by the agent"),
        UseKind.INVOKED: message("invoked by you"),
        UseKind.SCHEDULED: message("attached to a job"),
        UseKind.AUTO_LOADED: message("loaded for the channel"),
        UseKind.CONSULTED: message("consulted"),
        UseKind.REVIEWED: message("read by a review"),
    }
)
PRESENCES = Terms(
    {
        Presence.PRESENT: message("on disk"),
        Presence.ABSENT: message("no longer on disk"),
        Presence.UNREADABLE: message("unreadable"),
        Presence.BINARY: message("on disk, but not text"),
        Presence.WITHHELD: message("on disk, but not kept here"),
    }
)
FILE_KINDS = Terms(
    {
        FileKind.SKILL: message("Skill"),
        FileKind.SOUL: message("Soul"),
        FileKind.MEMORY: message("Memory"),
        FileKind.SCRIPT: message("Script"),
        FileKind.PLUGIN: message("Plugin"),
        FileKind.HOOK: message("Hook"),
        FileKind.JOB: message("Job"),
        FileKind.SETTINGS: message("Settings"),
    }
)
STORAGES = Terms(
    {
        Storage.DATABASE: "",
        Storage.FILE: message("a session file; the database lacks it"),
        Storage.STATE_SNAPSHOT: message("a copy that Hermes made before an update; it has since pruned the session"),
        Storage.ARCHIVE: message("the archive; Hermes no longer has it"),
    }
)
_ORIGINS = Terms(
    {
        Origin.BUNDLED: message("shipped with Hermes"),
        Origin.HUB: message("installed from the hub"),
        Origin.LOCAL: message("local; no record says who wrote it"),
        Origin.EXTERNAL: message("in an external skills folder"),
    }
)
_DEEDS = {
    Action.CREATED: message("Created by {actor}"),
    Action.PATCHED: message("Patched by {actor}"),
    Action.REWRITTEN: message("Rewritten by {actor}"),
    Action.RESTORED: message("Restored by {actor}"),
    Action.UPDATED: message("Updated to the shipped text by {actor}"),
    Action.DELETED: message("Deleted by {actor}"),
    Action.ARCHIVED: message("Archived by {actor}"),
}
_STATUSES = Terms(
    {
        Status.UNTOUCHED: message("untouched"),
        Status.UPSTREAM_NEWER: message("upstream newer"),
        Status.PATCHED: message("patched"),
        Status.DRIFTED: message("drifted"),
        Status.PATCHED_AND_DRIFTED: message("patched and drifted"),
        Status.CREATED: message("created"),
        Status.LOCAL: message("local"),
        Status.ARCHIVED: message("archived"),
        Status.DELETED: message("deleted"),
    }
)
_SKILL_STATES = Terms({"active": message("active"), "stale": message("stale"), "archived": message("archived")})
_CHINESE_OR_JAPANESE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")


def deed(revision: Revision) -> str:
    """Say what happened, and by whom."""
    if revision.action not in _DEEDS:
        return VERBS[revision.action]
    sentence = message("Changed by {actor}") if revision.tool is Tool.MEMORY else _DEEDS[revision.action]
    said = tr(sentence, actor=ACTORS[revision.actor])
    if revision.tool in (Tool.WRITE_FILE, Tool.PATCH):
        said = tr("{deed} with the {tool} tool", deed=said, tool=revision.tool)
    notes = {
        message("inferred"): revision.inferred,
        message("approved later"): revision.approved,
        message("unattended"): revision.unattended and revision.actor is Actor.AGENT,
    }
    return with_note(said, clauses(tr(note) for note, holds in notes.items() if holds))


def with_note(text: str, note: str) -> str:
    return tr("{text} ({note})", text=text, note=note) if note else text


def aside(note: str) -> str:
    return tr("({note})", note=note)


def presence(name: str, word: Presence) -> str:
    """Say why a file's text cannot be shown."""
    if word is Presence.ABSENT:
        return tr("{name} is no longer on disk.", name=name)
    if word is Presence.BINARY:
        return tr("{name} is on disk, but is not text.", name=name)
    if word is Presence.WITHHELD:
        return tr("{name} is on disk, but is not kept here.", name=name)
    return tr("{name} is unreadable.", name=name)


def status_name(word: str) -> str:
    return _STATUSES[word]


def status(skill: Skill) -> str:
    if skill.status is Status.PATCHED:
        return tr("patched ×{count}", count=len(skill.main.changes))
    return status_name(skill.status)


def origin(skill: Skill) -> str:
    """Say where a skill came from; for one that was made more than once, the last time."""
    authors = [revision.actor for revision in skill.main.revisions if revision.action is Action.CREATED]
    if skill.origin is Origin.LOCAL and authors and authors[-1] is not Actor.UNKNOWN:
        return tr("written by {actor}", actor=ACTORS[authors[-1]])
    if skill.status is Status.CREATED:
        return tr("written by {actor}", actor=ACTORS[Actor.AGENT])
    return with_note(_ORIGINS[skill.origin], skill.shipped.source if skill.shipped else "")


def counters(record: Counters) -> str:
    return joined(
        [
            "" if record.uses is None else trn("{count} use", "{count} uses", record.uses),
            "" if record.views is None else trn("{count} view", "{count} views", record.views),
            "" if record.patches is None else trn("{count} patch", "{count} patches", record.patches),
            _SKILL_STATES[record.state],
            tr("pinned") if record.pinned else "",
        ]
    ) or tr("none")


def amount(count: int) -> str:
    """Round a large number to three digits, in the units that the language counts in."""
    if language() != ENGLISH:
        from babel.numbers import format_compact_decimal  # slow to import

        return format_compact_decimal(count, locale=language(), fraction_digits=1)
    for size, unit in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if count >= size * 0.9995:
            return f"{count / size:.3g} {unit}"
    return str(count)


def dollars(cost: float | None) -> str:
    if cost is None:
        return tr("unknown")
    if cost >= 0.1 or not cost:
        return f"${cost:,.2f}"
    return f"${cost:.4f}" if cost >= 0.00005 else "<$0.0001"


def session_cost(session: Session) -> str:
    if session.pricing is Pricing.INCLUDED and not session.cost:
        return tr("included")
    return ("≥ " if session.pricing is Pricing.PARTIAL else "") + dollars(session.cost)


def total_cost(total: Total) -> str:
    return ("≥ " if total.cost_is_floor else "") + dollars(total.cost)


def pricing(total: Total) -> str:
    """Say what a total's cost rests on."""
    if total.cost is None:
        return tr("cost unknown")
    unpriced = trn("{count} session unpriced", "{count} sessions unpriced", total.unpriced)
    in_part = trn("{count} session priced in part", "{count} sessions priced in part", total.partly_priced)
    return clauses([tr("estimated"), unpriced if total.unpriced else "", in_part if total.partly_priced else ""])


def tokens(spent: Tokens) -> str:
    parts = {
        message("{count} in"): spent.input,
        message("{count} out"): spent.output,
        message("{count} read from cache"): spent.cache_read,
        message("{count} written to cache"): spent.cache_write,
    }
    return joined(tr(part, count=f"{count:,}") for part, count in parts.items() if count) or tr("none")


def labelled(label: str, value: str) -> str:
    return tr("{label}: {value}", label=label, value=value) if label and value else label or value


def clauses(said: Iterable[str]) -> str:
    """Put the language's comma between remarks of different kinds, leaving out the empty ones."""
    return tr("{clause}, {next_clause}", clause="", next_clause="").join(filter(None, said))


def joined(items: Iterable[str]) -> str:
    """Put the language's comma between the items of a list, leaving out the empty ones."""
    return tr("{first}, {second}", first="", second="").join(filter(None, items))


def listed(words: list[str], most: int = 3) -> str:
    """Name at most so many things: "a, b and c", or "a, b and 4 more"."""
    if len(words) > most:
        rest, named = len(words) - most + 1, joined(words[: most - 1])
        return trn("{named} and {count} more", "{named} and {count} more", rest, named=named)
    return tr("{others} and {last}", others=joined(words[:-1]), last=words[-1]) if words[1:] else joined(words)


def sentence(text: str) -> str:
    if not text[-1:].isalnum():
        return text
    return text + ("。" if _CHINESE_OR_JAPANESE.match(text[-1]) else ".")


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()
