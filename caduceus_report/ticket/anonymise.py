"""A ticket's text with identities masked, and with memory and the soul taken out wherever they are quoted."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import chain
from typing import TypeVar

from babel.core import get_global

from caduceus_report.masking import HOME_PLACEHOLDER, Anonymiser, Masker, numbered_apart
from caduceus_report.model import FileKind, Personal, Profile, Snapshot, Status, all_text, map_text

T = TypeVar("T")

_SHORTEST_QUOTE = 12
_SKILLS_WITH_AN_EVERYDAY_WORD = 10  # more than share the names in their examples
_CLAIMING_HOST = re.compile(r'"(?:lock|claimer)": ?"([^":]+):\d+"')  # a machine is often named after its owner
_MASK = re.compile(r"\[masked:([\w-]+)\]")


class Scrubber:
    """Masks the parts of a ticket that is cut from `whole`, and counts the masks by kind."""

    def __init__(self, whole: Snapshot, allowed: frozenset[Personal], masker: Masker, logins: Collection[str]) -> None:
        profiles = whole.profiles
        homes = {whole.home, *(path for profile in profiles for path in (profile.path, *profile.known_as))}
        roots = {re.sub(r"/profiles/[^/]+$", "", home) for home in homes}
        ids = [item for profile in profiles for item in _ids(profile)]
        ids += [task.id for board in whole.boards for task in board.tasks]
        country = get_global("zone_territories").get(whole.timezone)
        everyday = _everyday_words(whole)
        self._anonymiser = Anonymiser(roots, _people(whole) | (set(logins) - everyday), ids, country, everyday)
        self._masker = masker
        self.masks: Counter[str] = Counter()
        for profile in profiles:
            for kind, line in _personal_lines(profile):
                if kind not in allowed and len(line.encode()) >= _SHORTEST_QUOTE and any(map(str.isalnum, line)):
                    masker.add(line, kind.value)
        self._numbered = numbered_apart(self._masked({name for profile in profiles for name in _names(profile)}))

    def scrub(self, value: T) -> T:
        texts = all_text(value)
        clean = self._masked(set(texts)) | self._numbered
        for text in texts:
            self.masks.update(_MASK.findall(clean[text]))
            if clean[text] != text and (folders := _home_folders(clean[text]) - _home_folders(text)) > 0:
                self.masks["home-folder"] += folders
        return map_text(value, clean.__getitem__)

    def _masked(self, texts: Collection[str]) -> dict[str, str]:
        masked = self._masker.mask_all(texts)
        return {text: self._anonymiser.mask(masked[text].text if text in masked else text) for text in texts}

    def snapshot(self, cut: Snapshot) -> Snapshot:
        clean = self.scrub(cut)
        clean.timezone = cut.timezone
        for before, after in zip(cut.profiles, clean.profiles, strict=True):
            for (original, *_), (file, *_) in zip(before.files(), after.files(), strict=True):
                file.note_masks(original)
        return clean


def _ids(profile: Profile) -> list[str]:
    """What joins the parts of a snapshot, and the names of tools."""
    digests = [r.binary.sha256 for file, *_ in profile.files() for r in file.revisions if r.binary]
    tools = {tool for session in profile.sessions for tool in session.tools}
    definitions = [part.file.path for part in profile.setup if part.kind is FileKind.JOB]
    return [
        profile.name,
        *(s.id for s in profile.sessions),
        *(j.id for j in profile.jobs),
        *definitions,
        *digests,
        *tools,
    ]


def _names(profile: Profile) -> list[str]:
    """What must still differ after masking, since pages are named for it."""
    return [profile.name, *(skill.path for skill in profile.skills), *(file.path for file, *_ in profile.files())]


def _home_folders(text: str) -> int:
    return text.count(HOME_PLACEHOLDER) + text.count("~")


def _people(whole: Snapshot) -> set[str]:
    tasks = [task for board in whole.boards for task in board.tasks]
    authors = {task.created_by for task in tasks} | {comment.author for task in tasks for comment in task.comments}
    workers = {profile.name for profile in whole.profiles} | {task.assignee for task in tasks}
    hosts = {host for task in tasks for event in task.events for host in _CLAIMING_HOST.findall(event.detail)}
    return (authors - workers).union(hosts, *(profile.identities for profile in whole.profiles))


def _everyday_words(whole: Snapshot) -> set[str]:
    """Find the words that many of Hermes's own skills use. A login that is one of them points to nobody."""
    skills = (skill for profile in whole.profiles for skill in profile.skills if skill.status is Status.UNTOUCHED)
    texts = {skill.main.last_text for skill in skills}
    uses = Counter(word for text in texts for word in set(re.findall(r"\b[a-z]+\b", text)))
    return {word for word, count in uses.items() if count >= _SKILLS_WITH_AN_EVERYDAY_WORD}


def _personal_lines(profile: Profile) -> set[tuple[Personal, str]]:
    """Every line that memory or the soul has held, or that a call tried to put there."""
    waiting = [write for write in profile.pending if write.subsystem == "memory"]
    texts = [(Personal.MEMORY, fragment.new) for write in waiting for fragment in write.fragments]
    kinds = {FileKind.SOUL: Personal.SOUL, FileKind.MEMORY: Personal.MEMORY}
    for file, kind in ((t.file, kinds[t.kind]) for t in profile.files() if t.kind in kinds):
        fragments = [r.fragments for r in file.revisions] + [attempt.fragments for attempt in file.attempts]
        texts += [(kind, revision.text or "") for revision in file.revisions]
        texts += [(kind, fragment.new) for fragment in chain.from_iterable(fragments)]
    lines = {(kind, line) for kind, text in texts for line in text.splitlines() if not line.startswith("#")}
    return {(kind, line.strip().removeprefix("- ")) for kind, line in lines}
