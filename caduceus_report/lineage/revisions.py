"""From the engine's links to revisions: what Hermes supplied, what the clues suggest, and line endings."""

from caduceus_report.lineage.altered_text import OUR_MASK, looks_masked
from caduceus_report.lineage.chain import Link
from caduceus_report.lineage.edits import GONE
from caduceus_report.lineage.evidence import NOW, SAME_INSTANT, Change, Clue, Evidence, Fidelity, Witness
from caduceus_report.model import Action, Actor, Binary, Certainty, Proof, Revision, Tool

MOST_HINTS = 5
_TEXT_MODE_TOOLS = (Tool.SKILL_MANAGE, Tool.MEMORY)
_READINGS = {Proof.SKILL_VIEW, Proof.INJECTION, Proof.READ_FILE}


def finish(links: list[Link], evidence: Evidence) -> list[Revision]:
    _restore_line_endings(links)
    for index, link in enumerate(links):
        _fill_in(link, follows_loss=index > 0 and links[index - 1].state is None)
    _account_for_anonymous(links, evidence)
    return [link.revision for link in links]


def _fill_in(link: Link, follows_loss: bool) -> None:
    revision = link.revision
    revision.text = link.state if isinstance(link.state, str) else None
    revision.binary = link.state if isinstance(link.state, Binary) else None
    revision.masked = _is_masked(link)
    if link.change and link.change.edit.needs_base and (link.state is None or follows_loss):
        revision.fragments = link.change.edit.fragments()  # no diff can show what it did
    if link.state is None:
        revision.certainty = Certainty.UNKNOWN
    elif link.state is GONE and not revision.is_gone:
        revision.action = Action.DELETED


def _account_for_anonymous(links: list[Link], evidence: Evidence) -> None:
    """A state that no change explains is Hermes's own if it is a supplied text. Any other gets the clues."""
    supplied = [witness for witness in evidence.witnesses if witness.as_shipped]
    supplied += filter(None, [evidence.shipped, evidence.guess])
    updates = _count_updates(links, supplied, evidence.clues)
    follows_change = False
    for index, link in enumerate(links):
        revision = link.revision
        is_anonymous = revision.action in (Action.FIRST_SEEN, Action.UNEXPLAINED)
        if is_anonymous and (index < updates or any(witness.fits(link.state) for witness in supplied)):
            _mark_supplied(revision, follows_change)
        elif link.change is None and revision.is_change:
            _weigh_clues(revision, evidence.clues)
        follows_change = revision.is_change
    if len(links) > 1 and links[0].revision.action is Action.FIRST_SEEN and links[1].revision.actor is Actor.HERMES:
        links[0].revision.action = Action.SHIPPED


def _count_updates(links: list[Link], supplied: list[Witness], clues: list[Clue]) -> int:
    """Hermes replaces only an untouched copy, so texts that were merely seen before one of its own were its own too."""
    count = 0
    first_write = min((clue.at for clue in clues if clue.writes), default=NOW)
    for index, link in enumerate(links):
        is_reset = any(earlier.state == link.state for earlier in links[:index])
        if link.change or is_reset or link.began > first_write:
            break
        if any(witness.fits(link.state) for witness in supplied):
            count = index + 1
        elif not link.revision.proofs or not _READINGS.issuperset(link.revision.proofs):
            break
    return count


def _is_masked(link: Link) -> bool:
    """Whether the text comes only from a record in which Hermes, or an earlier snapshot, masked a secret."""
    if link.fidelity is not Fidelity.ALTERED or not isinstance(link.state, str):
        return False
    may_be_by_hermes = Proof.READ_FILE in link.revision.proofs or bool(link.change and link.change.edit.is_altered)
    return OUR_MASK in link.state or (may_be_by_hermes and looks_masked(link.state))


def _mark_supplied(revision: Revision, follows_change: bool) -> None:
    if revision.action is Action.FIRST_SEEN:
        revision.action, revision.actor = Action.SHIPPED, Actor.HERMES
    else:
        # Hermes never replaces a changed copy of its own accord: somebody reset it.
        revision.action, revision.inferred = Action.UPDATED, not follows_change
        revision.actor = Actor.UNKNOWN if follows_change else Actor.HERMES


def _weigh_clues(revision: Revision, clues: list[Clue]) -> None:
    since, until = revision.since or 0, (revision.at or 0) + SAME_INSTANT
    relevant = sorted((clue for clue in clues if since <= clue.at <= until), key=lambda clue: clue.at)
    if modified := revision.modified_at:
        # A clue that names no file says nothing about this one unless the file's own time agrees.
        tied = [clue for clue in relevant if clue.tool and abs(clue.at - modified) <= SAME_INSTANT]
        relevant = [clue for clue in relevant if not clue.tool or clue.writes or clue in tied]
        for clue in tied:
            revision.action, revision.tool, revision.inferred = Action.PATCHED, clue.tool, True
            revision.at, revision.since, revision.is_dated = modified, None, True
            if clue.actor is not Actor.UNKNOWN:
                revision.actor, revision.place, revision.unattended = clue.actor, clue.hint.place, True
    revision.hints += [clue.hint for clue in relevant[-MOST_HINTS:]]


def _restore_line_endings(links: list[Link]) -> None:
    """Calls and views carry Unix line endings, whatever the file had."""
    with_crlf = [link for link in links if link.fidelity is Fidelity.BYTES and _has_crlf(link)]
    if not with_crlf:
        return
    hermes_writes_crlf = any(link.change and _added_crlf(link.change) for link in with_crlf)
    for link in links:
        if link.fidelity is Fidelity.BYTES or not isinstance(link.state, str) or _has_crlf(link):
            continue
        if hermes_writes_crlf and (link.change is None or link.change.tool in _TEXT_MODE_TOOLS):
            link.state = link.state.replace("\n", "\r\n")
        elif link.change is None:
            link.revision.certainty = Certainty.REPLAYED


def _added_crlf(change: Change) -> bool:
    """Whether the tool wrote CRLF that the call did not ask for, as it does on Windows."""
    return change.tool in _TEXT_MODE_TOOLS and not any("\r" in fragment.new for fragment in change.edit.fragments())


def _has_crlf(link: Link) -> bool:
    return isinstance(link.state, str) and "\r\n" in link.state
