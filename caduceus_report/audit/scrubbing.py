"""A ticket's text with identities masked, and with memory and the soul taken out wherever they are quoted."""

import re
from collections import Counter
from typing import TypeVar

from caduceus_report.lineage.diff import split_lines
from caduceus_report.masking import Anonymiser, Masker
from caduceus_report.model import Private, Profile, Snapshot, all_text, map_text

T = TypeVar("T")

_SHORTEST_QUOTE = 12
_MASK = re.compile(r"\[masked:([\w-]+)\]")


class Scrubber:
    def __init__(self, whole: Snapshot, allowed: frozenset[Private], masker: Masker) -> None:
        profiles = whole.profiles
        homes = {whole.home, *(path for profile in profiles for path in (profile.path, *profile.known_as))}
        roots = {re.sub(r"/profiles/[^/]+$", "", home) for home in homes}
        ids = [item for profile in profiles for item in _ids(profile)]
        ids += [task.id for board in whole.boards for task in board.tasks]
        self._anonymiser = Anonymiser(roots, {name for profile in profiles for name in profile.identities}, ids)
        self._masker = masker
        self.masks: Counter[str] = Counter()
        for profile in profiles:
            for kind, line in _private_lines(profile):
                if kind not in allowed and len(line.encode()) >= _SHORTEST_QUOTE:
                    masker.add(line, kind.value)

    def scrub(self, value: T) -> T:
        texts = all_text(value)
        masked = self._masker.mask_all(texts)
        clean = {text: self._anonymiser.mask(masked[text].text if text in masked else text) for text in set(texts)}
        self.masks.update(label for text in texts if "[masked:" in clean[text] for label in _MASK.findall(clean[text]))
        return map_text(value, clean.__getitem__)

    def snapshot(self, cut: Snapshot) -> Snapshot:
        clean = self.scrub(cut)
        clean.timezone = cut.timezone
        for before, after in zip(cut.profiles, clean.profiles, strict=True):
            for original, file in zip(before.files(), after.files(), strict=True):
                file.note_masks(original)
        return clean


def _ids(profile: Profile) -> list[str]:
    return [profile.name, *(session.id for session in profile.sessions), *(job.id for job in profile.jobs)]


def _private_lines(profile: Profile) -> set[tuple[Private, str]]:
    lines = set()
    for file in profile.documents():
        kind = Private.SOUL if profile.soul and file is profile.soul.file else Private.MEMORY
        texts = [revision.text for revision in file.revisions]
        texts += [fragment.new for revision in file.revisions for fragment in revision.fragments]
        lines |= {(kind, line.strip()) for text in texts for line in split_lines(text) if not line.startswith("#")}
    return lines
