"""A file's history as its lineage page and a drawer show it: the three columns and the chain."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from caduceus_report.audit.skill_use import loads_by_revision, patches_found
from caduceus_report.lineage.diff import base_of, split_lines, step
from caduceus_report.model import (
    Action,
    Actor,
    FileHistory,
    Origin,
    Place,
    Presence,
    Revision,
    Skill,
    Tool,
    plain,
    revision_label,
)
from caduceus_report.render.diffs import DiffView, diff_view
from caduceus_report.wording import words
from caduceus_report.wording.counts import counted

_MOST_LOADS_LISTED = 8
_RECENT_NODES = 12
_UNFOLDED_NODES = 50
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
    def has_only_fragments(self) -> bool:
        """Whether what the call asked for must stand in for a diff."""
        return self.diff is None and (not self.is_known or bool(self.index and self.revision.fragments))

    @property
    def preposition(self) -> str:
        """A review runs after its session, not in it."""
        return "after" if self.revision.actor is Actor.BACKGROUND_REVIEW else "in"

    @property
    def remarks(self) -> list[str]:
        revision, certainty = self.revision, words.certainty(self.revision)
        has_author = revision.is_change and revision.actor is not Actor.UNKNOWN
        remarks = {
            certainty[:1].upper() + certainty[1:]: True,
            "found between two snapshots": revision.between_snapshots,
            "only a masked secret differs": revision.secret_changed,
            "no reason on record": has_author and not revision.rationale,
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


@dataclass(frozen=True)
class Lineage:
    file: FileHistory
    skill: Skill | None

    @cached_property
    def nodes(self) -> list[Node]:
        revisions = self.file.revisions
        loads = loads_by_revision(self.file, self.skill) if self.skill else {}
        nodes = []
        for index, revision in enumerate(revisions):
            diff = step(revisions, index) if index else None
            places = loads.get(index, [])
            nodes.append(
                Node(
                    index=index,
                    revision=revision,
                    base=base_of(revisions, index),
                    diff=diff_view(diff) if diff else None,
                    loaded_in=places[-_MOST_LOADS_LISTED:],
                    load_count=len(places),
                    is_recent=len(revisions) - index <= _RECENT_NODES,
                )
            )
        return nodes

    @property
    def folded_nodes(self) -> list[Node]:
        return self.nodes[:-_UNFOLDED_NODES]

    @property
    def unfolded_nodes(self) -> list[Node]:
        return self.nodes[-_UNFOLDED_NODES:]

    @property
    def recent_nodes(self) -> list[Node]:
        return self.nodes[-_RECENT_NODES:]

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
    def folder(self) -> str | None:
        return None if self.file.presence is Presence.ABSENT else self.file.path.rpartition("/")[0]

    @property
    def shipped_folder(self) -> str:
        return self.skill.shipped.folder if self.skill and self.skill.shipped else ""

    @property
    def neighbours(self) -> list[FileHistory]:
        """The skill's files, the changed ones first."""
        if self.skill is None:
            return []
        supporting = sorted(self.skill.supporting, key=lambda file: not file.changes)
        return [self.skill.main, *supporting[:_MOST_NEIGHBOURS]]

    @cached_property
    def shipped(self) -> Digest | None:
        return Digest.of(self.file.baseline)

    @cached_property
    def current(self) -> Digest | None:
        return Digest.of(self.file.last_known) if self.is_on_disk else None

    @property
    def about_shipped(self) -> str:
        supply = self.skill.shipped if self.skill else None
        if self.shipped:
            lines = counted(self.shipped.lines, "line")
            proof = "confirmed by Hermes's own hash" if supply and supply.verified else "not confirmed by a hash"
            return f"{lines}, {proof}" if supply else lines
        if self.skill is None or supply is None:
            return "It did not come with Hermes." if self.skill else "No stock text of it is on record."
        if not self.is_main:
            return "No shipped copy of this file was found."
        missing = f"The text as {'installed' if self.skill.origin is Origin.HUB else 'shipped'} was not found."
        if supply.intact is None:
            return missing
        return f"{missing} Hermes's hash says that the skill {'is unchanged' if supply.intact else 'has changed'}."

    @property
    def differs_in_line_endings_only(self) -> bool:
        baseline = self.file.baseline
        if baseline is None or self.shipped == self.current:
            return False
        return plain(baseline.text or "") == plain(self.file.last_text)

    @property
    def patch_counts(self) -> str:
        if self.skill is None:
            return f"{len(self.file.changes):,} found"
        theirs = self.skill.counters.patches if self.skill.counters else None
        by_hermes = "no count from Hermes" if theirs is None else f"{theirs:,} counted by Hermes"
        return f"{by_hermes}, {patches_found(self.skill):,} found"

    @property
    def other_changes(self) -> int:
        """Those of a skill's file that Hermes does not count."""
        changes = self.file.changes if self.skill else []
        return sum(revision.tool is not Tool.SKILL_MANAGE and not revision.is_gone for revision in changes)

    def known_around(self, index: int) -> tuple[float | None, float | None]:
        """The times of the last known text before this revision, and of the first from it on."""
        base = self.nodes[index].base
        before = None if base is None else self.file.revisions[base].at
        return before, next((node.revision.at for node in self.nodes[index:] if node.is_known), None)
