"""The model's terms in the user's words, the same on a page and in a terminal."""

import re

from caduceus_report.model import (
    Action,
    Actor,
    Certainty,
    Counters,
    FileHistory,
    Job,
    Origin,
    Presence,
    Pricing,
    Proof,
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
from caduceus_report.wording.counts import counted

ACTORS = {
    Actor.AGENT: "the agent",
    Actor.BACKGROUND_REVIEW: "a background review",
    Actor.CURATOR: "the curator",
    Actor.HERMES: "Hermes",
    Actor.USER: "you",
    Actor.UNKNOWN: "an unknown author",
}
VERBS = {
    Action.SHIPPED: "Shipped",
    Action.FIRST_SEEN: "First seen",
    Action.CREATED: "Created",
    Action.PATCHED: "Patched",
    Action.REWRITTEN: "Rewritten",
    Action.RESTORED: "Restored",
    Action.UPDATED: "Updated to the shipped text",
    Action.UNEXPLAINED: "Unexplained change",
    Action.LINE_ENDINGS: "Line endings only",
    Action.DELETED: "Deleted",
    Action.ARCHIVED: "Archived",
}
VOICES = {
    Voice.MESSAGE: "The agent, at the call",
    Voice.REASONING: "The agent's reasoning",
    Voice.EARLIER: "The agent, earlier in the turn",
    Voice.USER: "The request; the agent gave no reason",
    Voice.CURATOR: "The curator's report",
}
SETBACKS = {
    Setback.FAILED: "failed",
    Setback.SKIPPED: "not run",
    Setback.ROLLED_BACK: "rolled back",
    Setback.WAITING: "waits for approval",
    Setback.STAGED: "staged; no later text shows it applied",
    Setback.CUT_SHORT: "its record was cut short",
    Setback.UNKNOWN: "outcome unknown",
}
USES = {
    UseKind.LOADED: "loaded by the agent",
    UseKind.INVOKED: "invoked by you",
    UseKind.SCHEDULED: "attached to a job",
    UseKind.AUTO_LOADED: "loaded for the channel",
    UseKind.CONSULTED: "consulted",
    UseKind.REVIEWED: "read by a review",
}
PRESENCES = {
    Presence.PRESENT: "on disk",
    Presence.ABSENT: "no longer on disk",
    Presence.UNREADABLE: "unreadable",
    Presence.BINARY: "on disk, but not text",
    Presence.WITHHELD: "on disk, but not kept here",
}
STORAGES = {
    Storage.FILE: "a session file; the database lacks it",
    Storage.ARCHIVE: "the archive; Hermes no longer has it",
}
_ORIGINS = {
    Origin.BUNDLED: "shipped with Hermes",
    Origin.HUB: "installed from the hub",
    Origin.LOCAL: "local; no record says who wrote it",
    Origin.EXTERNAL: "in an external skills folder",
}
_PROOFS = {
    Proof.SHIPPED: "in the shipped copy",
    Proof.LEDGER: "in the ledger",
    Proof.CALL: "in the call",
    Proof.BACKUP: "in a backup",
    Proof.ARCHIVED_COPY: "in the archived copy",
    Proof.DISK: "on disk",
    Proof.SKILL_VIEW: "when the skill was loaded",
    Proof.READ_FILE: "when the file was read",
    Proof.MEMORY_RESULT: "in the call's result",
    Proof.SNAPSHOT: "in an earlier snapshot",
    Proof.INJECTION: "in a skill message",
    Proof.PROMPT: "in a system prompt",
}
_CHINESE_OR_JAPANESE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")


def deed(revision: Revision) -> str:
    """What happened, and by whom."""
    verb = "Changed" if revision.tool is Tool.MEMORY else VERBS[revision.action]
    if revision.action in (Action.SHIPPED, Action.FIRST_SEEN, Action.UNEXPLAINED, Action.LINE_ENDINGS):
        return verb
    tool = f" with the {revision.tool} tool" if revision.tool in (Tool.WRITE_FILE, Tool.PATCH) else ""
    notes = [note for note, holds in (("inferred", revision.inferred), ("approved later", revision.approved)) if holds]
    if revision.unattended and revision.actor is Actor.AGENT:
        notes.append("unattended")
    return f"{verb} by {ACTORS[revision.actor]}{tool}" + (f" ({', '.join(notes)})" if notes else "")


def certainty(revision: Revision) -> str:
    """How the text is known."""
    where = next((words for proof, words in _PROOFS.items() if proof in revision.proofs), "")
    if revision.is_gone:
        return "the removal is on record" if revision.keys else "found missing"
    if revision.certainty is Certainty.OBSERVED:
        return f"text observed {where}".strip()
    if revision.certainty is Certainty.CONFIRMED:
        return "replayed, confirmed by a later text"
    if revision.certainty is Certainty.REPLAYED:
        return f"replayed: seen only {where}, perhaps altered" if where else "replayed, not confirmed"
    return "text unknown"


def status_name(word: str) -> str:
    return word.replace("-", " ")


def status(skill: Skill) -> str:
    if skill.status is Status.PATCHED:
        return f"patched ×{len(skill.main.changes)}"
    return status_name(skill.status)


def origin(skill: Skill) -> str:
    if skill.origin is Origin.LOCAL and skill.creation and skill.creation.actor is not Actor.UNKNOWN:
        return f"written by {ACTORS[skill.creation.actor]}"
    if skill.status is Status.CREATED:
        return "written by the agent"
    return _ORIGINS[skill.origin] + (f" ({skill.shipped.source})" if skill.shipped and skill.shipped.source else "")


def counters(record: Counters) -> str:
    counts = (record.uses, "use", ""), (record.views, "view", ""), (record.patches, "patch", "patches")
    parts = [counted(count, noun, plural) for count, noun, plural in counts if count is not None]
    return ", ".join(filter(None, [*parts, record.state, "pinned" if record.pinned else ""])) or "none"


def job_state(job: Job) -> str:
    if job.state == "gone":
        return "job gone"
    return job.state or ("scheduled" if job.enabled else "paused")


def file_name(file: FileHistory, skill: Skill | None) -> str:
    if skill is None:
        return file.path.rpartition("/")[2]
    return skill.folder_name if file is skill.main else f"{skill.folder_name}/{skill.relative(file)}"


def outcome(word: str) -> str:
    return word.replace("_", " ") or "running"


def amount(count: int) -> str:
    for size, unit in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if count >= size * 0.9995:
            return f"{count / size:.3g} {unit}"
    return str(count)


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if cost >= 0.1 or not cost:
        return f"${cost:,.2f}"
    return f"${cost:.4f}" if cost >= 0.00005 else "<$0.0001"


def session_cost(session: Session) -> str:
    if session.pricing is Pricing.INCLUDED and not session.cost:
        return "included"
    return ("≥ " if session.pricing is Pricing.PARTIAL else "") + dollars(session.cost)


def total_cost(total: Total) -> str:
    is_floor = total.cost is not None and (total.unpriced or total.partly_priced)
    return ("≥ " if is_floor else "") + dollars(total.cost)


def pricing(total: Total) -> str:
    """What a total's cost rests on."""
    if total.cost is None:
        return "cost unknown"
    gaps = ((total.unpriced, "unpriced"), (total.partly_priced, "priced in part"))
    return ", ".join(["estimated", *(f"{counted(count, 'session')} {gap}" for count, gap in gaps if count)])


def tokens(spent: Tokens) -> str:
    parts = {
        "in": spent.input,
        "out": spent.output,
        "read from cache": spent.cache_read,
        "written to cache": spent.cache_write,
    }
    return ", ".join(f"{count:,} {name}" for name, count in parts.items() if count) or "none"


def listed(words: list[str], most: int = 3) -> str:
    shown = words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def sentence(text: str) -> str:
    if not text[-1:].isalnum():
        return text
    return text + ("。" if _CHINESE_OR_JAPANESE.match(text[-1]) else ".")


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()
