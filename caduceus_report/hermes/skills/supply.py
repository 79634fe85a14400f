"""What a skill was when Hermes or the hub supplied it. Today's shipped copy counts only if the recorded hash agrees."""

from dataclasses import replace
from pathlib import Path

from caduceus_report.fs.files import display, is_folder
from caduceus_report.hermes.context import Context
from caduceus_report.hermes.skills.folders import Folder, find_skills, read_folder
from caduceus_report.hermes.skills.hashes import has_hash
from caduceus_report.hermes.skills.registry import Draft
from caduceus_report.hermes.skills.sidecars import HubEntry, read_hub, read_manifest
from caduceus_report.lineage.evidence import BEFORE_ALL, Clue
from caduceus_report.lineage.unrecorded import weigh_clues
from caduceus_report.model import (
    SKILL_FILE,
    Action,
    Actor,
    Certainty,
    Hint,
    HintKind,
    Origin,
    Presence,
    Proof,
    Revision,
    Shipped,
    Skill,
    SourceKind,
    Tool,
    plain,
)
from caduceus_report.model.skills import is_named_as_copy


class Supply:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.manifest = read_manifest(context)
        self.hub = read_hub(context)
        self._log = context.sources.open(SourceKind.SHIPPED_SKILLS, display(context.baseline or "hermes-agent/skills"))
        self.shipped = self._read(context.baseline) if context.baseline else {}
        self._optional: dict[str, Folder] = {}
        self._holders: dict[str, Draft] = {}
        if context.baseline and any(entry.source.startswith("official") for entry in self.hub.values()):
            self._optional = self._read(context.baseline.parent / "optional-skills")

    def _read(self, root: Path) -> dict[str, Folder]:
        if not is_folder(root):
            return {}
        folders = {}
        for place in find_skills(root, self._log).skills:
            path = display("skills", place.relative_to(root))
            folder = read_folder(place, path, self._context.guard, self._log)
            folders[folder.name] = folder
            self._log.found()
        return folders

    @property
    def hashes(self) -> dict[str, str]:
        """What Hermes has recorded today, by a shipped skill's name or an installed one's path."""
        return self.manifest | {path: entry.content_hash for path, entry in self.hub.items()}

    def covers(self, folder: Folder) -> bool:
        """Whether Hermes may have recorded a hash for it."""
        is_named = folder.name in self.manifest or folder.name in self.shipped
        return is_named or folder.path in self.hub or any(folder.path == f.path for f in self.shipped.values())

    def choose_holders(self, drafts: list[Draft]) -> None:
        """Choose, of the live folders that claim a shipped skill's name, the one that is that skill."""

        def claim(draft: Draft, name: str) -> tuple[bool, bool, bool]:
            is_in_place = name in self.shipped and self.shipped[name].path == draft.path
            return is_in_place, draft.folder_name == name, self._is_as_listed(draft, name)

        for draft in drafts:
            if draft.live and (name := draft.live.name) in self.manifest:
                holder = self._holders.setdefault(name, draft)
                if holder is not draft and claim(draft, name) > claim(holder, name):
                    self._holders[name] = draft

    def _is_as_listed(self, draft: Draft, name: str) -> bool:
        return draft.live is not None and draft.live.has_hash(self.manifest.get(name, ""))

    def _is_second_folder(self, draft: Draft, name: str) -> bool:
        """Such as a copy, or what a move to another category left behind. The manifest says nothing of it."""
        has_rival = draft.live is not None and self._holders.get(name, draft) is not draft
        return (has_rival or is_named_as_copy(draft.folder_name, name)) and not self._is_as_listed(draft, name)

    def prepare(self, draft: Draft) -> tuple[Origin, Shipped | None]:
        """Give the draft's files their shipped texts as evidence."""
        hub = self._hub_entry(draft)
        name = self._shipped_name(draft)
        expected = self._expected(draft)
        today = (self._optional if hub else self.shipped).get(name or next(iter(draft.names), ""))
        if expected is None:
            return self._unlisted(draft, today if name else None)
        live = draft.live
        candidates = filter(None, [today, live, draft.archived, *reversed(draft.backed_up)])
        original = next((f for f in candidates if f.has_hash(expected) or f.had_hash(expected)), None)
        if not expected:
            original = live  # an old line has no hash, and Hermes takes whatever is on the disk
        if original:
            self._give(draft, original, today, is_exact=not expected or original.has_hash(expected))
        elif today:
            draft.file(SKILL_FILE).evidence.guess = today.main.witness(BEFORE_ALL, Proof.SHIPPED)
        shipped = _describe(hub, today, verified=bool(original and expected), intact=_is_intact(live, expected))
        return Origin.HUB if hub else Origin.BUNDLED, shipped

    def conclude(self, skill: Skill, draft: Draft) -> None:
        """What the finished chains add to the picture."""
        if skill.shipped is None and skill.origin is Origin.LOCAL and skill.baseline:
            skill.origin, skill.shipped = Origin.BUNDLED, Shipped(verified=True)  # an earlier manifest listed it
        shipped, revisions = skill.shipped, skill.main.revisions
        if shipped is None or not revisions:
            return
        if skill.origin is Origin.LOCAL and skill.baseline is None:
            skill.shipped = None
            return
        if skill.origin is Origin.LOCAL:
            skill.origin = Origin.BUNDLED  # the manifest lacks it, but its chain starts from the shipped text
        if revisions[0].action is Action.CREATED and revisions[0].tool is Tool.WRITE_FILE:
            revisions[0].action = Action.REWRITTEN
        if not shipped.verified and (first := _first_texts(skill)) and _have_hash(first, self._expected(draft) or ""):
            shipped.verified = True
            for revision in first.values():
                revision.action, revision.actor = Action.SHIPPED, Actor.HERMES
        if skill.baseline is None and shipped.intact is False and not any(file.changes for file in skill.files):
            _add_lost_baseline(skill, draft.file(SKILL_FILE).evidence.clues, self._context.now)
        baseline = skill.baseline
        if baseline and baseline.text is not None and plain(baseline.text) == plain(shipped.upstream_text or ""):
            shipped.upstream_text = None

    def _hub_entry(self, draft: Draft) -> HubEntry | None:
        return next((self.hub[path] for path in draft.paths if path in self.hub), None)

    def _expected(self, draft: Draft) -> str | None:
        """The hash that Hermes recorded; empty where it lists the skill without one."""
        return hub.content_hash if (hub := self._hub_entry(draft)) else self.manifest.get(self._shipped_name(draft))

    def _shipped_name(self, draft: Draft) -> str:
        """Its name among the shipped skills. A skill that merely shares that name with one of them has none."""
        for name in (*draft.names, draft.folder_name):
            today = self.shipped.get(name)
            is_made_elsewhere = today and today.path not in draft.paths and draft.was_created_here
            is_namesake = is_made_elsewhere or self._is_second_folder(draft, name)
            if not is_namesake and (name in self.manifest or (today and today.path in draft.paths)):
                return name
        return next((folder.name for folder in self.shipped.values() if folder.path in draft.paths), "")

    def _unlisted(self, draft: Draft, today: Folder | None) -> tuple[Origin, Shipped | None]:
        """Prepare a skill that has no recorded hash.

        Without a hash, today's copy is the baseline only if the skill has, or is replayed from, its very text.
        """
        previous = draft.previous
        if today and not draft.was_created_here:
            draft.file(SKILL_FILE).evidence.guess = today.main.witness(BEFORE_ALL, Proof.SHIPPED)
            return Origin.LOCAL, _describe(None, today, verified=False, intact=None)
        if previous and previous.origin in (Origin.BUNDLED, Origin.HUB) and not draft.was_created_here:
            return previous.origin, Shipped(source=previous.shipped.source if previous.shipped else "")
        return Origin.LOCAL if draft.path.startswith("skills/") else Origin.EXTERNAL, None

    @staticmethod
    def _give(draft: Draft, original: Folder, today: Folder | None, is_exact: bool) -> None:
        proof = Proof.SHIPPED if original is today else original.proof
        for name, copy in original.files.items():
            if (is_exact or name == SKILL_FILE) and (witness := copy.witness(BEFORE_ALL, proof)):
                # Only the checkout's file time says when this text arrived.
                draft.file(name).evidence.shipped = witness if original is today else replace(witness, modified_at=None)


def _is_intact(live: Folder | None, expected: str) -> bool | None:
    """Whether a folder has its hash; None where that covers files that we could not read, or would not."""
    if not (live and live.is_whole and expected):
        return None
    has_withheld = any(copy.presence is Presence.WITHHELD for copy in live.files.values())
    return live.has_hash(expected) or (None if has_withheld else False)


def _describe(hub: HubEntry | None, today: Folder | None, verified: bool, intact: bool | None) -> Shipped:
    return Shipped(
        verified=verified,
        folder=today.place if today else "",
        intact=intact,
        upstream_text=today.main.text if today and today.main.decoded else None,
        source=hub.source if hub else "",
        installed_at=hub.installed_at if hub else None,
    )


def _first_texts(skill: Skill) -> dict[str, Revision]:
    """The folder as it was before any recorded change, which may turn out to have the recorded hash."""
    firsts = {skill.relative(file): file.revisions[0] for file in skill.files if file.revisions}
    return {name: revision for name, revision in firsts.items() if not revision.is_change}


def _have_hash(files: dict[str, Revision], recorded: str) -> bool:
    return has_hash({name: revision.content or b"" for name, revision in files.items()}, recorded)


def _add_lost_baseline(skill: Skill, clues: list[Clue], now: float) -> None:
    """The folder no longer has its hash, and nothing on record says what changed."""
    first = skill.main.revisions[0]
    first.action, first.at = Action.UNEXPLAINED, first.at or now
    first.hints.append(Hint(HintKind.HASH_DIFFERS))
    weigh_clues(first, sorted(clues, key=lambda clue: clue.at))
    if not first.inferred and skill.counters and skill.counters.patches:
        first.action, first.tool, first.inferred = Action.PATCHED, Tool.SKILL_MANAGE, True
        if not first.modified_at and (patched_at := skill.counters.last_patched_at) and patched_at <= first.at:
            first.at, first.since, first.is_dated = patched_at, None, True
    skill.main.revisions.insert(0, Revision(Action.SHIPPED, Certainty.UNKNOWN, actor=Actor.HERMES))
    skill.main.seam += bool(skill.main.seam)
