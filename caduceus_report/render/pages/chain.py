"""A file's revisions as the nodes of its chain, each with its diff and flags."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from caduceus_report.audit.flags import Flag, flags_of
from caduceus_report.audit.revision_times import is_undated
from caduceus_report.audit.skill_use import loads_by_revision
from caduceus_report.lineage.diff import base_of, split_lines, step
from caduceus_report.model import Action, Actor, Certainty, FileHistory, Place, Revision, TrackedFile, revision_label
from caduceus_report.render.diffs import DiffView, LineFlags, diff_view
from caduceus_report.wording.certainty import certainty
from caduceus_report.wording.language import message, tr

RECENT_NODES = 12
_MOST_LOADS_LISTED = 8


@dataclass(frozen=True)
class Node:
    """One revision in the chain. `diff` starts from `base`; `loaded_in` are the latest of `load_count` sessions.

    `repeats` is the earlier revision whose whole text this one took away or brought back. Its diff then has no rows.
    """

    index: int
    revision: Revision
    base: int | None
    diff: DiffView | None
    repeats: int | None
    flags: list[Flag]
    line_flags: LineFlags
    loaded_in: list[Place]
    load_count: int
    is_recent: bool

    @property
    def label(self) -> str:
        return revision_label(self.index)

    @property
    def is_worrying(self) -> bool:
        return self.revision.unattended or self.revision.action is Action.UNEXPLAINED

    @property
    def is_known(self) -> bool:
        return self.revision.text is not None or self.revision.is_gone

    @property
    def is_shipped(self) -> bool:
        return self.revision.action is Action.SHIPPED

    @property
    def has_only_fragments(self) -> bool:
        """Whether what the call asked for must stand in for a diff."""
        return self.diff is None and (not self.is_known or bool(self.index and self.revision.fragments))

    @property
    def kinds_of_flag(self) -> list[Flag]:
        """The first flag of each rule."""
        return list({flag.rule: flag for flag in reversed(self.flags)}.values())[::-1]

    @property
    def remarks(self) -> list[str]:
        revision, how = self.revision, certainty(self.revision)
        standing = message("Content {how}") if revision.binary else message("Text {how}")
        has_author = revision.is_change and revision.actor is not Actor.UNKNOWN
        remarks = {
            message("Gone: {how}") if revision.is_gone else standing: True,
            message("commit {commit}"): revision.commit,
            message("executable"): revision.executable,
            message("found between two snapshots"): revision.between_snapshots,
            message("only a masked value can differ"): revision.secret_changed,
            message("no reason on record"): has_author and not revision.rationale,
        }
        return [tr(remark, how=how, commit=revision.commit[:7]) for remark, holds in remarks.items() if holds]

    @property
    def caveat(self) -> str:
        """Why a saved copy may not be the file as it was."""
        if self.revision.masked:
            return tr("Secrets in {label} are masked, so a saved copy is not the exact file.", label=self.label)
        if self.revision.certainty is Certainty.REPLAYED:
            return tr("{label} was replayed and never confirmed, so the file may have differed.", label=self.label)
        return ""


def nodes_of(tracked: TrackedFile) -> list[Node]:
    revisions = tracked.file.revisions
    loads = loads_by_revision(tracked.file, tracked.skill) if tracked.skill else {}
    nodes = []
    for index, (revision, flags) in enumerate(zip(revisions, flags_of(tracked), strict=True)):
        diff, base = step(revisions, index) if index else None, base_of(revisions, index)
        line_flags = _by_line(flags, None if base is None else revisions[base].text, revision.text)
        repeats, places = _repeated(revisions, index, base), loads.get(index, [])
        nodes.append(
            Node(
                index=index,
                revision=revision,
                base=base,
                diff=diff_view(diff, line_flags, with_rows=repeats is None) if diff else None,
                repeats=repeats,
                flags=flags,
                line_flags=line_flags,
                loaded_in=places[-_MOST_LOADS_LISTED:],
                load_count=len(places),
                is_recent=len(revisions) - index <= RECENT_NODES,
            )
        )
    return nodes


def _repeated(revisions: list[Revision], index: int, base: int | None) -> int | None:
    """Find the revision whose text this one removed, or put back after its removal."""
    if base is None or revisions[index].is_gone:
        return base
    removed = base_of(revisions, base) if revisions[base].is_gone else None
    return removed if removed is not None and revisions[removed].text == revisions[index].text else None


def _by_line(flags: list[Flag], old: str | None, new: str | None) -> LineFlags:
    """Key a change's flags by what their lines say, so that any diff that holds those lines can show them."""
    sides = {"-": split_lines(old), "+": split_lines(new)} if flags else {}
    found = defaultdict(list)
    for flag in flags:
        if 0 < flag.line <= len(lines := sides[flag.side]):
            found[str(flag.side), lines[flag.line - 1]].append(flag)
    return dict(found)


def last_change(files: Iterable[FileHistory]) -> float:
    """Give the time by which lists put the latest first. A change with no date counts from its earliest."""
    changes = (revision for file in files for revision in file.changes)
    return max(((change.since if is_undated(change) else change.moment) or 0 for change in changes), default=0)
