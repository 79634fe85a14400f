"""A file's history as its lineage page and a drawer show it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from caduceus_report.audit.flags import Flag
from caduceus_report.audit.skill_use import patches_found
from caduceus_report.lineage.diff import split_lines
from caduceus_report.model import (
    FileHistory,
    Origin,
    Presence,
    Revision,
    Skill,
    Tool,
    TrackedFile,
    plain,
)
from caduceus_report.render.diffs import LineFlags
from caduceus_report.render.pages.chain import RECENT_NODES, Node, nodes_of
from caduceus_report.wording.language import message, tr, trn

_UNFOLDED_NODES = 50
_MOST_NEIGHBOURS = 30
_NO_SUPPLIED_TEXT = {  # by whether it is from the hub, and by what Hermes's hash says
    (False, None): message("The text as shipped was not found."),
    (False, True): message("The text as shipped was not found. Hermes's hash says that the skill is unchanged."),
    (False, False): message("The text as shipped was not found. Hermes's hash says that the skill has changed."),
    (True, None): message("The text as installed was not found."),
    (True, True): message("The text as installed was not found. Hermes's hash says that the skill is unchanged."),
    (True, False): message("The text as installed was not found. Hermes's hash says that the skill has changed."),
}


class Alarm(NamedTuple):
    """A warning that still counts, and where it is. The least is the gravest."""

    rank: int
    rule: str
    path: str
    revision: int


class Digest(NamedTuple):
    """The start of a revision's SHA-256, as `log` prints it, and its size in words."""

    start: str
    size: str

    @classmethod
    def of(cls, revision: Revision | None) -> "Digest | None":
        if revision is None or (digest := revision.sha256) is None:
            return None
        if revision.binary:
            return cls(digest[:12], trn("{count} byte", "{count} bytes", revision.binary.size))
        return cls(digest[:12], trn("{count} line", "{count} lines", len(split_lines(revision.text))))


@dataclass(frozen=True)
class Lineage:
    tracked: TrackedFile

    @property
    def file(self) -> FileHistory:
        return self.tracked.file

    @property
    def skill(self) -> Skill | None:
        return self.tracked.skill

    @property
    def name(self) -> str:
        return self.tracked.name

    @cached_property
    def nodes(self) -> list[Node]:
        return nodes_of(self.tracked)

    @cached_property
    def standing_flags(self) -> LineFlags:
        """The flags of all revisions that have not been undone."""
        found: dict[tuple[str, str], list[Flag]] = defaultdict(list)
        for node in self.nodes:
            for line, flags in node.line_flags.items():
                found[line] += [flag for flag in flags if not flag.is_undone]
        return {line: flags for line, flags in found.items() if flags}

    @property
    def alarm(self) -> Alarm | None:
        """The file's gravest warning that still counts."""
        flags = [(flag.rule, node.index) for node in self.nodes for flag in node.flags if flag.is_warning]
        return min((Alarm(rule.rank, rule, self.file.path, index) for rule, index in flags), default=None)

    @property
    def folded_nodes(self) -> list[Node]:
        return self.nodes[:-_UNFOLDED_NODES]

    @property
    def unfolded_nodes(self) -> list[Node]:
        return self.nodes[-_UNFOLDED_NODES:]

    @property
    def recent_nodes(self) -> list[Node]:
        return self.nodes[-RECENT_NODES:]

    @property
    def is_main(self) -> bool:
        return self.skill is not None and not self.tracked.is_supporting

    @property
    def is_a_file(self) -> bool:
        """Whether its text is a file's own. A definition must never be copied over a file."""
        return not self.tracked.kind.is_definition

    @property
    def is_on_disk(self) -> bool:
        return self.file.presence is Presence.PRESENT

    @property
    def folder(self) -> str | None:
        return self.file.path.rpartition("/")[0] if self.is_a_file and self.file.presence != Presence.ABSENT else None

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
        if self.file.presence is Presence.BINARY and self.file.revisions and self.file.revisions[-1].binary:
            return Digest.of(self.file.revisions[-1])
        return Digest.of(self.file.last_known) if self.is_on_disk else None

    @property
    def earlier_state(self) -> int | None:
        """The latest revision with content, other than what is on disk."""
        past = self.nodes[:-1] if self.current else self.nodes
        return next((node.index for node in reversed(past) if node.revision.state is not None), None)

    @property
    def about_shipped(self) -> str:
        supply = self.skill.shipped if self.skill else None
        if self.shipped and supply:
            if supply.verified:
                return tr("{size}, confirmed by Hermes's own hash", size=self.shipped.size)
            return tr("{size}, not confirmed by a hash", size=self.shipped.size)
        if self.shipped:
            return self.shipped.size
        if self.skill is None or supply is None:
            return tr("It did not come with Hermes.") if self.skill else tr("No stock text of it is on record.")
        if not self.is_main:
            return tr("No shipped copy of this file was found.")
        return tr(_NO_SUPPLIED_TEXT[self.skill.origin is Origin.HUB, supply.intact])

    @property
    def differs_in_line_endings_only(self) -> bool:
        baseline = self.file.baseline
        if baseline is None or baseline.text is None or self.shipped == self.current:
            return False
        return plain(baseline.text) == plain(self.file.last_text)

    @property
    def patch_counts(self) -> str:
        if self.skill is None:
            return tr("{found:,} found", found=len(self.file.changes))
        theirs, found = self.skill.counters.patches if self.skill.counters else None, patches_found(self.skill)
        if theirs is None:
            return tr("no count from Hermes, {found:,} found", found=found)
        return tr("{counted:,} counted by Hermes, {found:,} found", counted=theirs, found=found)

    @property
    def other_changes(self) -> int:
        """How many changes to a skill's file Hermes does not count."""
        changes = self.file.changes if self.skill else []
        return sum(revision.tool is not Tool.SKILL_MANAGE and not revision.is_gone for revision in changes)

    def known_around(self, index: int) -> tuple[float | None, float | None]:
        """Give the times of the last known text before this revision, and of the first from it on."""
        base, later = self.nodes[index].base, map(self.nodes.__getitem__, range(index, len(self.nodes)))
        before = None if base is None else self.file.revisions[base].at
        return before, next((node.revision.at for node in later if node.is_known), None)
