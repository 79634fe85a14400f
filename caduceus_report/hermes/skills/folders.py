"""Finding skill folders and reading them."""

import os
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from caduceus_report.fs.files import MEGABYTE, as_unreadable, display, is_folder, real
from caduceus_report.fs.parsers import split_frontmatter
from caduceus_report.hermes.file_evidence import ABSENT, FileCopy, read_copy
from caduceus_report.hermes.io.credential_files import Guard, is_credential_name
from caduceus_report.hermes.io.records import Record
from caduceus_report.hermes.io.source_log import SourceLog
from caduceus_report.hermes.skills.hashes import has_hash, is_litter
from caduceus_report.model import SKILL_FILE, Cause, Presence, Proof, Why

EXCLUDED_FOLDERS = frozenset(
    """
    .git .github .hub .archive .venv venv node_modules site-packages __pycache__ .tox .nox .pytest_cache
    .mypy_cache .ruff_cache .curator_backups .restore-backups
    """.split()
)
SUPPORT_FOLDERS = frozenset({"references", "templates", "assets", "scripts"})
MOST_FOLDERS = 50_000
MOST_FILES = 2000
MOST_BYTES = 48 * MEGABYTE
_MOST_ADDED_FILES = 8

T = TypeVar("T")


@dataclass
class Folder:
    """A skill at one moment. `path` is its place in the home, `place` where it was read.

    `data` has the bytes of all its files, if Hermes may have hashed it. `is_whole` says that no file was missed.
    `seen_at` has the times at which a backup or a commit shows an archived folder in its place.
    """

    path: str
    files: dict[str, FileCopy]
    place: str = ""
    linked_to: str = ""
    is_whole: bool = True
    data: dict[str, bytes] = field(default_factory=dict)
    proof: Proof = Proof.BACKUP
    seen_at: list[float] = field(default_factory=list)

    @property
    def main(self) -> FileCopy:
        return self.files.get(SKILL_FILE, ABSENT)

    @cached_property
    def name(self) -> str:
        return frontmatter_name(self.main.text) or self.path.rpartition("/")[2]

    def has_hash(self, recorded: str) -> bool:
        return bool(self.data) and has_hash(self.data, recorded)

    def had_hash(self, recorded: str) -> bool:
        """Before its newest files were added, which do not make the others any less the shipped ones."""
        if sum(map(len, self.data.values())) >= MEGABYTE:
            return False  # hashing it again and again would take too long
        older = dict(self.data)
        newest_first = sorted(older, key=lambda name: -((self.files.get(name) or ABSENT).modified_at or 0))
        for name in [name for name in newest_first if name != SKILL_FILE][:_MOST_ADDED_FILES]:
            del older[name]
            if has_hash(older, recorded):
                return True
        return False


@lru_cache(maxsize=512)  # each backup holds the same texts again
def frontmatter_name(text: str) -> str:
    return Record(split_frontmatter(text)[0]).text("name").strip()


def description_of(text: str) -> str:
    fields, body = split_frontmatter(text)
    lines = (line.strip() for line in body.split("\n"))
    return Record(fields).text("description").strip() or next((x for x in lines if x and not x.startswith("#")), "")


def is_tracked(file: str) -> bool:
    """Whether a file in a skill's folder is one whose history is kept."""
    parts = file.split("/")
    return EXCLUDED_FOLDERS.isdisjoint(parts) and ".." not in parts and "" not in parts and not is_litter(file)


def by_skill(files: Mapping[str, T]) -> dict[str, dict[str, T]]:
    """Group files by the innermost skill around each. A SKILL.md among supporting files starts none."""
    candidates = {name.removesuffix(f"/{SKILL_FILE}") for name in files if name.endswith(f"/{SKILL_FILE}")}
    skills: dict[str, dict[str, T]] = {}
    for name, file in files.items():
        parts, owner = name.split("/"), None
        for depth in range(1, len(parts)):
            if "/".join(parts[:depth]) in candidates:
                owner = depth
                if parts[depth] in SUPPORT_FOLDERS:
                    break
        if owner:
            skills.setdefault("/".join(parts[:owner]), {})["/".join(parts[owner:])] = file
    return skills


class Search(NamedTuple):
    skills: list[Path]
    unsearched: list[Path]


def find_skills(root: Path, log: SourceLog) -> Search:
    """Links are followed last, and once."""
    found, unsearched = [], []
    seen = {real(root), *real(root).parents}
    folders, links = deque([root]), deque[Path]()
    while (folders or links) and len(seen) < MOST_FOLDERS:
        folder = (folders or links).popleft()
        if folder != root and real(folder) in seen:
            continue
        seen.add(real(folder))
        unsearched.append(folder)  # until it has been listed
        with log.item(display(folder.relative_to(root.parent))):
            entries = _entries(folder)
            unsearched.pop()
            is_skill = folder != root and any(entry.name == SKILL_FILE for entry in entries)
            if is_skill:
                found.append(folder)
            skipped = EXCLUDED_FOLDERS | SUPPORT_FOLDERS if is_skill else EXCLUDED_FOLDERS
            for entry in entries:
                if entry.name not in skipped and is_folder(Path(entry)):
                    (links if entry.is_symlink() else folders).append(Path(entry))
    if folders or links:
        log.problem(display(root.name), Cause(Why.TOO_MANY_FOLDERS, limit=MOST_FOLDERS))
    return Search(sorted(found), [*filter(is_folder, unsearched), *folders, *links])


def read_folder(folder: Path, path: str, guard: Guard, log: SourceLog) -> Folder:
    result = Folder(path, {}, display(folder), proof=Proof.DISK)
    size = 0
    problems_before = log.problem_count
    for name, file, is_nested in _walk(folder, path, log):
        if len(result.data) >= MOST_FILES or size > MOST_BYTES:
            log.problem(path, Cause(Why.TOO_MANY_FILES, count=MOST_FILES, limit=MOST_BYTES // MEGABYTE))
            break
        if name != SKILL_FILE and file.is_symlink() and not real(file).is_relative_to(real(folder)):
            copy, content = FileCopy(Presence.WITHHELD, problem=Cause(Why.LINKS_OUTSIDE)), None
        elif is_credential_name(name):
            copy, content = FileCopy(Presence.WITHHELD, problem=Cause(Why.MAY_HOLD_CREDENTIALS)), None
        else:
            copy, content = read_copy(file, f"{path}/{name}", guard, log)
        if content is not None:
            result.data[name], size = content, size + len(content)
        if not is_nested and not is_litter(name):
            result.files[name] = copy
    result.is_whole = log.problem_count == problems_before
    return result


def _walk(folder: Path, path: str, log: SourceLog) -> Iterator[tuple[str, Path, bool]]:
    """Each file, SKILL.md first, with whether it belongs to another skill that lies inside this one."""
    yield SKILL_FILE, folder / SKILL_FILE, False
    waiting = deque([(folder, False)])
    while waiting:
        current, is_nested = waiting.popleft()
        relative = current.relative_to(folder)
        with log.item(display(path, relative)):
            entries = _entries(current)
            if relative.parts and relative.parts[0] not in SUPPORT_FOLDERS:
                is_nested |= any(entry.name == SKILL_FILE for entry in entries)
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    if entry.name not in EXCLUDED_FOLDERS:
                        waiting.append((Path(entry), is_nested))
                elif relative.parts or entry.name != SKILL_FILE:
                    yield display(relative, entry.name), Path(entry), is_nested


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with as_unreadable(), os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: entry.name)
