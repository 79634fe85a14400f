"""A flagged thing as the page, the terminal and the alert all tell it."""

from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from caduceus_report.audit.actions import ActionKind
from caduceus_report.audit.flags import Flag
from caduceus_report.audit.review.excerpt import FlaggedLines, excerpt_of
from caduceus_report.audit.review.items import Judged, JudgedChange, Review, RiskyActions, WaitingWrite
from caduceus_report.audit.review.reach import reach_of
from caduceus_report.audit.revision_at import eve_of
from caduceus_report.audit.scope import Scope
from caduceus_report.lineage.diff import base_of
from caduceus_report.model import (
    Actor,
    HintKind,
    Place,
    Rationale,
    Ref,
    Revision,
    one_line,
    revision_label,
)
from caduceus_report.model.definition import YOLO_PATH
from caduceus_report.wording import flags
from caduceus_report.wording import review as say
from caduceus_report.wording.commands import command, restore_command
from caduceus_report.wording.phrases import Phrase, Piece
from caduceus_report.wording.times import Times

_MOST_RULES = 3
_COMMAND_HINTS = (HintKind.COMMAND_SETS_CONFIG, HintKind.COMMAND_NAMES_FILE, HintKind.SCRIPT_NAMES_FILE)


class WayBack(NamedTuple):
    label: str
    command: str


@dataclass(frozen=True)
class ReviewCard:
    """A flagged thing, ready to be told.

    `name` is the file's or the session's, `reach` says who has used the change, and `ref` leads to its record.
    """

    item: Judged
    name: str
    headline: Phrase
    byline: Phrase
    excerpt: FlaggedLines
    ref: Ref
    _: KW_ONLY
    reach: Phrase | None = None
    rationale: Rationale | None = None
    way_back: WayBack | None = None

    @property
    def flag(self) -> Flag:
        """The most important one."""
        return self.item.standing_flags[0]

    @property
    def leading_flags(self) -> list[Flag]:
        """The first flag of each rule that is as severe as the most important one."""
        by_rule = {flag.rule: flag for flag in reversed(self.item.standing_flags)}
        severe = (flag for flag in by_rule.values() if flag.severity is self.flag.severity)
        return sorted(severe, key=lambda flag: flag.rule.rank)[:_MOST_RULES]

    @property
    def why(self) -> str:
        """Why the user may care."""
        reasons = [flags.reason(flag.rule, flag.detail) for flag in self.leading_flags]
        return say.sentences([*reasons, say.more_lines(self.excerpt.left_out) if self.excerpt.left_out else ""])


def card_of(item: Judged, review: Review, times: Times) -> ReviewCard:
    if isinstance(item, JudgedChange):
        return _of_change(item, review, times)
    if isinstance(item, WaitingWrite):
        return _of_write(item, times)
    assert isinstance(item, RiskyActions)
    return _of_actions(item, times)


def _of_change(change: JudgedChange, review: Review, times: Times) -> ReviewCard:
    added = [flag.text.strip() for flag in change.standing_flags if flag.side == "+"]
    return ReviewCard(
        change,
        change.tracked.name,
        say.headline(change.standing_flags[0].rule, change.tracked, change.scope.named_profile, added),
        byline_of(change, times),
        excerpt_of(change.standing_flags, change.diff),
        change.ref,
        reach=reach_of(change, review),
        rationale=change.revision.rationale,
        way_back=_way_back(change),
    )


def byline_of(change: JudgedChange, times: Times) -> Phrase:
    """Say when a change was made, by whom, and in which session."""
    scope, revision = change.scope, change.revision
    if revision.actor is Actor.UNKNOWN:
        return say.byline_of_nobody(times.of(revision), _session(scope, _hinted_place(revision)))
    who = say.author(revision.actor, revision.unattended)
    return say.byline(times.of(revision), who, _session(scope, revision.place), revision.inferred)


def _hinted_place(revision: Revision) -> Place | None:
    return next((hint.place for hint in reversed(revision.hints) if hint.kind in _COMMAND_HINTS), None)


def _session(scope: Scope, place: Place | None) -> Piece | None:
    if place is None:
        return None
    return Piece(one_line(scope.session_names.get(place.session_id, place.session_id), 70), ref=Ref.to(place))


def _way_back(change: JudgedChange) -> WayBack | None:
    """A definition is no file's own text, so it can be printed but not put in place."""
    scope, tracked = change.scope, change.tracked
    base = base_of(tracked.file.revisions, change.index)
    if base is None or tracked.file.revisions[base].text is None or tracked.file.path == YOLO_PATH:
        return None
    if tracked.kind.is_definition:
        label = say.way_to_see(revision_label(base))
        written = command(scope.snapshot, scope.profile.name, "show", tracked.file.path, base)
    else:
        skill = None if tracked.is_supporting else tracked.skill
        path = skill.path if skill else tracked.file.path
        at = eve_of(tracked.file, change.index, base, skill.supporting) if skill else None
        label = say.way_back(revision_label(base))
        written = restore_command(scope.snapshot, scope.profile.name, path, tracked.name, base, at)
    return WayBack(label, written) if written else None


def _of_write(item: WaitingWrite, times: Times) -> ReviewCard:
    write = item.write
    return ReviewCard(
        item,
        write.target,
        say.write_headline(write.target, item.scope.named_profile),
        say.byline(times.moment(write.at), say.author(write.actor, is_unattended=False), None),
        excerpt_of(item.standing_flags, None),
        Ref("view", f"{write.subsystem}#pending"),
    )


def _of_actions(item: RiskyActions, times: Times) -> ReviewCard:
    worst, count = item.worst, len(item.actions)
    session = _session(item.scope, worst.place)
    are_commands = all(action.kind is ActionKind.COMMAND for action in item.actions)
    runs = len({action.place.session_id for action in item.actions})
    return ReviewCard(
        item,
        session.text if session else "",
        say.actions_headline(count, are_commands, item.scope.named_profile),
        say.byline(times.moment(worst.at), say.author(Actor.AGENT, worst.unattended), session),
        excerpt_of(item.standing_flags, None, sign=" "),
        Ref.to(worst.place),
        reach=say.circumstances(runs, worst.approved_by, worst.outcome),
    )
