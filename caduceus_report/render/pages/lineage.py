"""A page for the history of each file, and the parts of it that a skill's drawer shows too."""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from caduceus_report.audit import words
from caduceus_report.audit.scope import real_uses, session_count
from caduceus_report.lineage.diff import TextDiff, base_of, blame, split_lines, step
from caduceus_report.lineage.likeness import plain
from caduceus_report.model import (
    Action,
    Actor,
    FileHistory,
    Place,
    Presence,
    Revision,
    Skill,
    Tool,
    UseKind,
    revision_label,
)
from caduceus_report.render.diffs import DiffView, diff_view
from caduceus_report.render.links import lineage_page
from caduceus_report.render.writer import Writer, as_embedded_json

_MOST_LOADS_LISTED = 8
_RECENT_NODES = 12
_MOST_NEIGHBOURS = 30


@dataclass(frozen=True)
class Node:
    """`base` is the revision that `diff` starts from; `loaded_in` are the latest of `load_count` sessions."""

    index: int
    revision: Revision
    base: int | None
    diff: DiffView | None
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
    def remarks(self) -> list[str]:
        revision = self.revision
        remarks = {
            words.certainty(revision).capitalize(): True,
            "found between two snapshots": revision.between_snapshots,
            "only a masked secret differs": revision.secret_changed,
            "no reason recorded": revision.is_change and revision.actor is not Actor.UNKNOWN and not revision.rationale,
        }
        return [remark for remark, holds in remarks.items() if holds]


class Digest(NamedTuple):
    md5: str
    lines: int

    @classmethod
    def of(cls, revision: Revision | None) -> "Digest | None":
        if revision is None or (content := revision.content) is None:
            return None
        return cls(hashlib.md5(content, usedforsecurity=False).hexdigest()[:12], len(split_lines(revision.text)))


class Authorship(NamedTuple):
    node: Node
    lines: list[tuple[int, str]]


@dataclass(frozen=True)
class Lineage:
    file: FileHistory
    skill: Skill | None
    nodes: list[Node]

    @property
    def name(self) -> str:
        return words.file_name(self.file, self.skill)

    @property
    def is_main(self) -> bool:
        return self.skill is not None and self.file is self.skill.main

    @property
    def is_on_disk(self) -> bool:
        return self.file.presence is Presence.PRESENT

    @property
    def folder(self) -> str:
        return self.file.path.rpartition("/")[0]

    @property
    def neighbours(self) -> list[FileHistory]:
        """The skill's files, the changed ones first."""
        supporting = sorted(self.skill.supporting, key=lambda file: not file.changes) if self.skill else []
        return [self.skill.main, *supporting[:_MOST_NEIGHBOURS]] if self.skill else []

    @cached_property
    def shipped(self) -> Digest | None:
        return Digest.of(self.file.baseline)

    @cached_property
    def current(self) -> Digest | None:
        return Digest.of(self.file.last_known) if self.is_on_disk else None

    @property
    def differs_in_line_endings_only(self) -> bool:
        baseline = self.file.baseline
        return (
            self.shipped != self.current
            and baseline is not None
            and plain(baseline.text or "") == plain(self.file.last_text)
        )

    @property
    def patches_counted(self) -> int | None:
        return self.skill.counters.patches if self.skill and self.skill.counters else None

    @property
    def patches_found(self) -> int:
        """Counted as Hermes counts: `skill_manage` calls on any of its files, but not making or removing it."""
        files = self.skill.files if self.skill else []
        whole_skill = (
            {key for r in files[0].revisions if r.is_gone or r.action is Action.CREATED for key in r.keys}
            if files
            else set()
        )
        calls = [r for file in files for r in file.changes if r.tool is Tool.SKILL_MANAGE]
        return sum(whole_skill.isdisjoint(revision.keys) for revision in calls)

    @property
    def other_changes(self) -> int:
        return sum(revision.tool is not Tool.SKILL_MANAGE and not revision.is_gone for revision in self.file.changes)

    @property
    def session_count(self) -> int:
        return session_count(real_uses(self.skill)) if self.skill else 0

    @property
    def sessions_since_change(self) -> int | None:
        """None where it never changed."""
        if not self.skill or not self.file.changes:
            return None
        changed_at = self.file.changes[-1].moment or 0
        return session_count([use for use in real_uses(self.skill) if (use.at or 0) > changed_at])

    def known_before(self, index: int) -> float | None:
        """The time of the last known state before this revision."""
        base = self.nodes[index].base
        return None if base is None else self.file.revisions[base].at

    def known_from(self, index: int) -> float | None:
        return next((node.revision.at for node in self.nodes[index:] if node.is_known), None)


def write_lineage(writer: Writer, file: FileHistory, skill: Skill | None, view: str, **context: Any) -> Lineage:
    lineage = Lineage(file, skill, _nodes(file, skill))
    known = [node for node in lineage.nodes if node.revision.text is not None]
    upstream = skill.shipped.upstream_text if skill and skill.shipped and lineage.is_main else None
    writer.page(
        lineage_page(file.path),
        "lineage.html",
        view,
        lineage=lineage,
        first=known[0] if known else None,
        last=known[-1] if known else None,
        overall=diff_view(TextDiff(known[0].revision.text, file.last_text), fill_folds=True) if known[1:] else None,
        upstream=None if upstream is None else diff_view(TextDiff(file.last_text, upstream), fill_folds=True),
        authorship=_authorship(lineage),
        data=as_embedded_json(_texts(lineage)),
        **context,
    )
    return lineage


def _nodes(file: FileHistory, skill: Skill | None) -> list[Node]:
    loads = _loads(file, skill) if skill else {}
    nodes = []
    for index, revision in enumerate(file.revisions):
        diff, places = step(file.revisions, index) if index else None, loads.get(index, [])
        nodes.append(
            Node(
                index=index,
                revision=revision,
                base=base_of(file.revisions, index),
                diff=diff_view(diff) if diff else None,
                loaded_in=places[-_MOST_LOADS_LISTED:],
                load_count=len(places),
                is_recent=len(file.revisions) - index <= _RECENT_NODES,
            )
        )
    return nodes


def _loads(file: FileHistory, skill: Skill) -> dict[int, list[Place]]:
    """For each revision, the first place in each session that loaded it."""
    name = "" if file is skill.main else skill.relative(file)
    began, latest = [], 0.0
    for revision in file.revisions[1:]:
        began.append(latest := max(latest, revision.moment or 0))
    loads: dict[int, dict[str, Place]] = defaultdict(dict)
    for use in skill.uses:
        if use.file == name and use.at is not None and (name or use.kind is not UseKind.CONSULTED):
            loads[bisect_right(began, use.at)].setdefault(use.place.session_id, use.place)
    return {index: list(places.values()) for index, places in loads.items()}


def _authorship(lineage: Lineage) -> list[Authorship]:
    numbered = enumerate(blame(lineage.file.revisions), 1)
    return [
        Authorship(lineage.nodes[index], [(number, text) for number, (text, _) in group])
        for index, group in groupby(numbered, key=lambda item: item[1][1])
    ]


def _texts(lineage: Lineage) -> dict[str, object]:
    """Every distinct line once, and each revision as runs of them: start, length, start, length and so on."""
    pool: dict[str, int] = {}
    revisions = []
    for node in lineage.nodes:
        revision = node.revision
        runs: list[int] = []
        for line in (revision.text or "").split("\n"):
            number = pool.setdefault(line, len(pool))
            if runs and runs[-2] + runs[-1] == number:
                runs[-1] += 1
            else:
                runs += [number, 1]
        revisions.append({"runs": runs if node.is_known else None, "masked": revision.masked, "gone": revision.is_gone})
    return {"name": lineage.file.path.rpartition("/")[2], "lines": list(pool), "revisions": revisions}
