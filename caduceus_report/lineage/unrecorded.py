"""Accounting for the states that no record of a change explains: Hermes's own texts, restored ones, and clues."""

from collections.abc import Sequence

from caduceus_report.lineage.altered_text import could_be
from caduceus_report.lineage.chain import Link
from caduceus_report.lineage.edits import GONE, State
from caduceus_report.lineage.evidence import BEFORE_ALL, NOW, SAME_INSTANT, Clue, Evidence, Fidelity, between
from caduceus_report.model import Action, Actor, HintKind, Proof, Revision, Tool, plain

MOST_HINTS = 5
_READINGS = {Proof.SKILL_VIEW, Proof.INJECTION, Proof.READ_FILE}
_FILE_TOOLS = (Tool.WRITE_FILE, Tool.PATCH)


class _States:
    """A set of states, line endings aside. An altered text stands for any that it may have been."""

    def __init__(self) -> None:
        self._exact: set[State] = set()
        self._altered: set[str] = set()

    def add(self, state: State, is_altered: bool = False) -> None:
        if isinstance(state, str) and is_altered:
            self._altered.add(state)
        elif state is not None and state is not GONE:
            self._exact.add(_comparable(state))

    def __contains__(self, state: State) -> bool:
        if _comparable(state) in self._exact:
            return True
        return isinstance(state, str) and any(could_be(altered, state) for altered in self._altered)


def _comparable(state: State) -> State:
    return plain(state) if isinstance(state, str) else state


def account_for_unrecorded(links: list[Link], evidence: Evidence) -> None:
    clues = sorted(evidence.clues, key=lambda clue: clue.at)
    _mark_supplied(links, evidence)
    _mark_restored(links, evidence)
    _mark_appearance(links, evidence)
    for link in links:
        if link.change is None and link.revision.is_change:
            weigh_clues(link.revision, clues, links)


def _mark_supplied(links: list[Link], evidence: Evidence) -> None:
    """A state that no change explains is Hermes's own if it is a supplied one."""
    as_shipped = [witness for witness in evidence.witnesses if witness.as_shipped]
    supplied = _States()
    for witness in (*as_shipped, *filter(None, [evidence.shipped, evidence.guess])):
        supplied.add(witness.state, witness.fidelity is Fidelity.ALTERED)
    dropped_at = {witness.at for witness in as_shipped if witness.state is GONE}
    updates = _count_updates(links, supplied, evidence.clues)
    is_changed = False
    for index, link in enumerate(links):
        revision = link.revision
        is_supplied = index < updates or link.state in supplied
        if is_supplied and revision.action is Action.FIRST_SEEN:
            revision.action, revision.actor = Action.SHIPPED, Actor.HERMES
        elif is_supplied and revision.action is Action.UNEXPLAINED:
            # Hermes never replaces a changed copy of its own accord: somebody reset it.
            revision.action, revision.inferred = Action.UPDATED, not is_changed
            revision.actor = Actor.UNKNOWN if is_changed else Actor.HERMES
        elif link.change is None and link.state is GONE and link.began in dropped_at and not is_changed:
            revision.actor, revision.inferred, is_supplied = Actor.HERMES, True, True
        is_changed = revision.is_change and not is_supplied
    if len(links) > 1 and links[0].revision.action is Action.FIRST_SEEN and links[1].revision.actor is Actor.HERMES:
        links[0].revision.action = Action.SHIPPED


def _count_updates(links: list[Link], supplied: _States, clues: list[Clue]) -> int:
    """Hermes replaces only an untouched copy, so texts that were merely seen before one of its own were its own too."""
    count = 0
    first_write = min((clue.at for clue in clues if clue.writes), default=NOW)
    earlier: set[State] = set()
    for index, link in enumerate(links):
        if link.change or link.state in earlier or link.began > first_write:
            break
        earlier.add(link.state)
        if link.state in supplied:
            count = index + 1
        elif not link.revision.proofs or not _READINGS.issuperset(link.revision.proofs):
            break
    return count


def _mark_restored(links: list[Link], evidence: Evidence) -> None:
    """A state that the file has had before was put back. A file that is emptied again was not."""
    earlier = _States()
    for link in links:
        revision = link.revision
        is_anonymous = revision.action in (Action.UNEXPLAINED, Action.UPDATED) and revision.actor is Actor.UNKNOWN
        is_seen = bool(revision.proofs) and link.fidelity is not Fidelity.ALTERED
        if is_anonymous and is_seen and (revision.binary or (revision.text or "").strip()) and link.state in earlier:
            revision.action = Action.RESTORED
        earlier.add(link.state)
        if Proof.SNAPSHOT in revision.proofs:
            for remembered in evidence.remembered:
                earlier.add(remembered.state, remembered.masked)


def _mark_appearance(links: list[Link], evidence: Evidence) -> None:
    """A file that one commit lacks and the next holds is news, and not just the first that we see of it."""
    if links and (first := links[0].revision).action is Action.FIRST_SEEN:
        absences = (w.at for w in evidence.witnesses if w.state is GONE and w.proof is Proof.GIT)
        if first.since is not None and any(at <= first.since for at in absences):
            first.action = Action.UNEXPLAINED


def weigh_clues(revision: Revision, clues: list[Clue], links: Sequence[Link] = ()) -> None:
    """Infer what the sorted clues allow. One that names no file counts only where the file's own time agrees."""
    clues = between(clues, revision.since or 0, (revision.at or 0) + SAME_INSTANT)
    rollback = next((clue for clue in clues if links and _is_rolled_back(revision, clue, links)), None)
    modified = revision.modified_at
    tied = [clue for clue in clues if clue.tool and modified and abs(clue.at - modified) <= SAME_INSTANT]
    if rollback:
        date_by_inference(revision, rollback.at, revision.action if revision.is_gone else Action.RESTORED, rollback)
        clues = [rollback]
    elif modified:
        for clue in tied:
            action = Action.REWRITTEN if clue.tool is Tool.WRITE_FILE else Action.PATCHED
            date_by_inference(revision, modified, action, clue)
        clues = [clue for clue in clues if not clue.tool or clue.writes or clue in tied]
    else:
        clues = [clue for clue in clues if clue.tool not in _FILE_TOOLS]
    hints = {(clue.at, clue.hint.kind, clue.hint.detail): clue.hint for clue in clues}  # a command can name it twice
    revision.hints += list(hints.values())[-MOST_HINTS:]


def _is_rolled_back(revision: Revision, clue: Clue, links: Sequence[Link]) -> bool:
    """Whether the revision is the state that the file had in the backup to which all skills were rewound."""
    if clue.hint.kind is not HintKind.TREE_ROLLED_BACK:
        return False
    if (revision.at or 0) <= clue.at + SAME_INSTANT:
        return (revision.at or 0) >= clue.at  # that backup itself shows it
    made_since = (link for link in links if link.change and clue.rewinds_to < link.began <= clue.at)
    if revision.is_gone:
        return clue.rewinds_to > BEFORE_ALL and links[0].began > clue.rewinds_to and bool(links[0].change)
    return revision.action is Action.RESTORED and all(link.state != revision.state for link in made_since)


def date_by_inference(revision: Revision, at: float, action: Action, clue: Clue) -> None:
    revision.action, revision.tool, revision.inferred = action, clue.tool, True
    revision.at, revision.since, revision.is_dated = at, None, True
    if clue.actor is not Actor.UNKNOWN:
        revision.actor, revision.place, revision.unattended = clue.actor, clue.hint.place, clue.actor.is_the_agent
