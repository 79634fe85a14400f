"""Which skill a record means. A skill is a folder, but records give its path, its folder's name or its other name."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from caduceus_report.hermes.evidence.notes import Fact
from caduceus_report.hermes.file_evidence import FileCopy, FileEvidence
from caduceus_report.hermes.skills.folders import Folder
from caduceus_report.lineage.evidence import BEFORE_ALL, NOW, Change, Witness
from caduceus_report.model import SKILL_FILE, Counters, Skill, Use
from caduceus_report.model.skills import is_named_as_copy


@dataclass(eq=False)
class Draft:
    """A skill while its evidence is gathered. `paths` are all the places that it has had, the latest last."""

    paths: list[str]
    first_seen: float = NOW
    last_seen: float = BEFORE_ALL
    was_created_here: bool = False
    live: Folder | None = None
    archives: list[Folder] = field(default_factory=list)  # its copies in `.archive`, the latest last
    previous: Skill | None = None
    names: list[str] = field(default_factory=list)
    backed_up: list[Folder] = field(default_factory=list)
    counters: Counters | None = None
    past_counters: list[Counters] = field(default_factory=list)  # as commits hold them
    uses: list[Use] = field(default_factory=list)
    files: dict[str, FileEvidence] = field(default_factory=lambda: {SKILL_FILE: FileEvidence()})

    @property
    def path(self) -> str:
        return self.paths[-1]

    @property
    def archived(self) -> Folder | None:
        return self.archives[-1] if self.archives else None

    @property
    def folder_name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def aliases(self) -> list[str]:
        return list(dict.fromkeys([self.folder_name, *self.names, *(p.removeprefix("skills/") for p in self.paths)]))

    def on_disk(self, name: str) -> FileCopy | None:
        return self.live.files.get(name) if self.live else None

    def add_name(self, name: str) -> None:
        if name and name not in self.names:
            self.names.append(name)

    def succeed(self, earlier: "Draft") -> None:
        """Take over the past of the same skill in its former place."""
        self.paths = earlier.paths + self.paths
        self.names += earlier.names
        self.first_seen = earlier.first_seen
        self.previous = self.previous or earlier.previous

    def file(self, name: str) -> FileEvidence:
        return self.files.get(name) or self.files.setdefault(name, FileEvidence())


class Registry:
    """Every skill there is or was. First `sight` every path, then `settle`, then look skills up."""

    def __init__(self) -> None:
        self._by_path: dict[str, Draft] = {}
        self._by_alias: dict[str, list[Draft]] = defaultdict(list)

    @property
    def drafts(self) -> list[Draft]:
        return sorted(set(self._by_path.values()), key=lambda draft: draft.path)

    def sight(self, path: str, at: float, name: str = "", is_creation: bool = False) -> Draft:
        draft = self._by_path.get(path) or self._by_path.setdefault(path, Draft([path]))
        draft.first_seen, draft.last_seen = min(draft.first_seen, at), max(draft.last_seen, at)
        draft.was_created_here |= is_creation
        draft.add_name(name)
        return draft

    def settle(self) -> None:
        """Join the places of skills that moved.

        A folder that turns up uncreated, after one of the same name was last seen elsewhere, has moved.
        """
        by_name = defaultdict(list)
        for draft in sorted(self.drafts, key=lambda draft: draft.first_seen):
            by_name[draft.folder_name].append(draft)
        for drafts in by_name.values():
            for earlier, later in pairwise(drafts):
                if not later.was_created_here and earlier.last_seen < later.first_seen:
                    later.succeed(earlier)
                    self._by_path.update(dict.fromkeys(earlier.paths, later))
        for draft in self.drafts:
            self._index(draft)

    def _index(self, draft: Draft) -> None:
        for alias in draft.aliases:
            self._by_alias[alias].append(draft)

    def at_path(self, path: str) -> Draft | None:
        return self._by_path.get(path)

    def containing(self, path: str) -> tuple[Draft, str] | None:
        """The skill that a path lies in, and the rest of the path."""
        parts = path.split("/")
        for depth in range(len(parts), 0, -1):
            if draft := self._by_path.get("/".join(parts[:depth])):
                return draft, "/".join(parts[depth:])
        return None

    def named(self, name: str) -> list[Draft]:
        return self._by_alias.get(name) or self._by_alias.get(name.replace(":", "/"), [])

    def best(self, name: str, at: float, fact: Fact | None = None, file: str = SKILL_FILE) -> Draft | None:
        """Of several skills with one name, that which existed at the time and whose text agrees with the fact."""

        def likelihood(draft: Draft) -> tuple[bool, bool, bool, bool, float]:
            is_born = not draft.was_created_here or draft.first_seen <= at
            is_alive = draft.last_seen >= at
            return is_born, _agrees(draft, file, fact), is_alive, draft.folder_name == name, draft.first_seen

        candidates = self.named(name)
        originals = [draft for draft in candidates if not is_named_as_copy(draft.folder_name, name)]
        if any(draft.last_seen >= at for draft in originals):
            candidates = originals
        return candidates[0] if len(candidates) == 1 else max(candidates, key=likelihood, default=None)

    def add_unplaced(self, name: str, at: float) -> Draft:
        """A skill of which only the name is left."""
        draft = self.sight(f"skills/{name}", at)
        self._index(draft)
        return draft


def _agrees(draft: Draft, file: str, fact: Fact | None) -> bool:
    witnesses = draft.files[file].evidence.witnesses if file in draft.files else []
    texts = [witness.state for witness in witnesses if isinstance(witness.state, str)]
    if on_disk := draft.on_disk(file):
        texts.append(on_disk.text)
    if isinstance(fact, Change):
        fragments = fact.edit.fragments()
        return any(part and part in text for text in texts for f in fragments for part in (f.old, f.new))
    return isinstance(fact, Witness) and any(map(fact.fits, texts))
