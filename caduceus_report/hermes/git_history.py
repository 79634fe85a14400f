"""The commits of a home that is kept in git, as witnesses. A commit shows what a file held, not who wrote it."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import nextafter
from pathlib import Path, PurePosixPath

from caduceus_report.fs.decoding import well_formed
from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.files import MEGABYTE, display, exists, real, too_large
from caduceus_report.fs.git import Commit, CommitRange, Repositories, Repository
from caduceus_report.hermes.file_evidence import ABSENT, FileCopy
from caduceus_report.hermes.io.credential_files import Guard, is_credential_name
from caduceus_report.hermes.io.files import LARGEST_TEXT
from caduceus_report.hermes.io.source_log import SourceLog, Sources
from caduceus_report.lineage.edits import GONE
from caduceus_report.lineage.evidence import BEFORE_ALL, LONGEST_TURN, NOW, Witness
from caduceus_report.model import Cause, Item, Proof, SourceKind, Unit, Why

MOST_KEPT = 64 * MEGABYTE  # of all the versions of one file
_STAND_INS = (b"\0GITCRYPT\0", b"version https://git-lfs.github.com/spec/")  # what filters commit in a file's place


@dataclass(frozen=True)
class Version:
    """What a path held from `commit` until the commit made at `last_at`. `data` is None where it was absent.

    `previous_at` is the time of the commit before. `is_before_first` marks the absence before the file's first commit.
    """

    commit: Commit
    previous_at: float
    last_at: float
    data: bytes | None = None
    executable: bool | None = None
    is_before_first: bool = False

    @property
    def text(self) -> str:
        """The text of a file that only Hermes writes, whose encoding need not be guessed for each of many versions."""
        return (self.data or b"").decode("utf-8-sig", "replace")

    @cached_property
    def copy(self) -> FileCopy:
        return ABSENT if self.data is None else FileCopy.of(self.data, executable=self.executable)

    def witnesses(self, copy: FileCopy) -> list[Witness]:
        """Give this version as witnesses.

        Only the first commit surely looked at the file. A later one may have left a change to it unstaged.
        """
        if not (first := copy.witness(self.commit.at, Proof.GIT)):
            return []
        last = replace(first, at=self.last_at, is_tentative=True)
        if self.is_before_first:
            return [last]
        first.commit = self.commit.id
        first.earliest, first.latest = nextafter(self.previous_at, NOW), self.commit.recorded_at + LONGEST_TURN
        return [first, last] if last.at > first.at else [first]


@dataclass
class _Tracked:
    """A file or folder at the top of the home, and its place in a repository."""

    repository: Repository
    place: PurePosixPath
    damage_told: set[str] = field(default_factory=set)

    def within(self, path: str) -> PurePosixPath:
        return self.place / path.partition("/")[2]

    @cached_property
    def listed_in(self) -> list[int]:
        """The commits that hold the folder. Any other says nothing of its files: it may not have been tracked."""
        spans = self.repository.spans(self.place)
        return [index for span in spans if span.is_folder for index in range(span.first, span.last + 1)]

    def version(self, first: int, last: int) -> Version:
        commits = self.repository.commits
        return Version(commits[first], commits[first - 1].at if first else BEFORE_ALL, commits[last].at)

    def absence(self, after: int, before: int) -> Iterator[Version]:
        start, end = bisect_right(self.listed_in, after), bisect_left(self.listed_in, before)
        if start < end:
            yield replace(self.version(self.listed_in[start], self.listed_in[end - 1]), is_before_first=after < 0)


class GitHistory:
    """The committed past of one profile.

    Paths are relative to the profile's home. Each of its folders may lie in a repository of its own.
    """

    def __init__(self, home: Path, repositories: Repositories, guard: Guard, sources: Sources, now: float) -> None:
        self._home, self._repositories, self._guard, self._sources, self._now = home, repositories, guard, sources, now
        self._tops: dict[str, _Tracked | None] = {}
        self._logs: dict[Path, SourceLog] = {}

    def paths(self, folder: str, enters: Callable[[str], bool] = lambda name: True) -> list[str]:
        """Every file that was ever committed below the folder, in those of its folders whose names `enters` accepts."""
        if not (tracked := self._tracked(folder)):
            return []
        found, waiting = [], [folder]
        while waiting:
            current = waiting.pop()
            for name, spans in tracked.repository.children(tracked.within(current)).items():
                path = f"{current}/{name}"
                if any(span.is_folder for span in spans) and enters(name):
                    waiting.append(path)
                if any(span.is_file for span in spans) and not is_credential_name(path) and well_formed(path) == path:
                    found.append(path)
        self._tell_damage(tracked)
        return sorted(found)

    def lifetimes(self, path: str) -> list[Version]:
        """When the file was there, without reading it."""
        if not (tracked := self._tracked(path)):
            return []
        spans = tracked.repository.spans(tracked.within(path))
        return [tracked.version(span.first, span.last) for span in spans if span.is_file]

    def may_show(self, path: str) -> bool:
        return self._tracked(path) is not None and not self._guard.forbids(self._home / path)

    def witnesses(self, path: str) -> list[Witness]:
        versions = self.latest_versions(path) if self.may_show(path) else []
        return [witness for version in versions for witness in version.witnesses(version.copy)]

    def absence_of_new(self, path: str, modified_at: float | None) -> Witness | None:
        """The last commit lacks a file that was written since and never committed, though it would have been."""
        if not (tracked := self._tracked(path)) or not tracked.listed_in or self.lifetimes(path):
            return None
        at = tracked.repository.commits[tracked.listed_in[-1]].at
        if (modified_at or BEFORE_ALL) <= at or tracked.repository.leaves_out(tracked.within(path)):
            return None
        return Witness(at, GONE, Proof.GIT, is_tentative=True)

    def latest_versions(self, *paths: str) -> list[Version]:
        """List the latest versions of one file, as many as may be kept."""
        kept, size = deque[Version](), 0
        for version in self.versions(*paths):
            kept.append(version)
            size += len(version.data or b"")
            while size > MOST_KEPT and (tracked := self._tracked(paths[-1])):
                self._log(tracked.repository).problem(paths[-1], too_large(MOST_KEPT + 1, MOST_KEPT))
                size -= len(kept.popleft().data or b"")
        return list(kept)

    def versions(self, *paths: str) -> Iterator[Version]:
        """Give the versions of a file that has had these paths, the present one last.

        Oldest first, and even if it holds credentials.
        """
        if not (tracked := self._tracked(paths[-1])):
            return
        spans = sorted(span for path in paths for span in tracked.repository.spans(tracked.within(path)))
        self._tell_damage(tracked)
        if not spans:
            return
        last = -1
        for span in spans:
            yield from tracked.absence(last, span.first)
            last = max(last, span.last)
            if span.is_file and (data := self._read(tracked.repository, span, paths[-1])) is not None:
                yield replace(tracked.version(span.first, span.last), data=data, executable=bool(span.mode & 0o100))
        if not exists(self._home / paths[-1]):  # else it has only ceased to be tracked
            yield from tracked.absence(last, len(tracked.repository.commits))

    def _read(self, repository: Repository, span: CommitRange, path: str) -> bytes | None:
        with self._log(repository).item(Item(path, Unit.COMMIT, repository.commits[span.first].id[:12])):
            data = repository.read(span)
            if len(data) > LARGEST_TEXT:
                raise Unreadable(too_large(len(data), LARGEST_TEXT))
            return None if data.startswith(_STAND_INS) else data
        return None

    def _tracked(self, path: str) -> _Tracked | None:
        top = path.partition("/")[0]
        if top not in self._tops:
            self._tops[top] = self._find(real(self._home / top)) if top else None
        return self._tops[top]

    def _find(self, place: Path) -> _Tracked | None:
        try:
            repository = self._repositories.around(place, self._now)
        except Unreadable as error:
            self._open_log(self._home).problem(".git", error.cause)
            return None
        if repository is None:
            return None
        tracked = _Tracked(repository, PurePosixPath(place.relative_to(repository.top).as_posix()))
        is_tracked = bool(repository.spans(tracked.place))
        self._tell_damage(tracked)
        return tracked if is_tracked else None

    def _tell_damage(self, tracked: _Tracked) -> None:
        for commit_id in tracked.repository.damaged:
            if commit_id not in tracked.damage_told:
                tracked.damage_told.add(commit_id)
                self._log(tracked.repository).problem(Item(".git", Unit.COMMIT, commit_id[:12]), Cause(Why.GIT_DAMAGED))

    def _log(self, repository: Repository) -> SourceLog:
        """A repository is listed as a source once it has told us something."""
        if repository.top not in self._logs:
            log = self._open_log(repository.top)
            for commit in repository.commits:
                log.found(commit.at)
            if repository.is_shallow:
                log.warn(".git", Cause(Why.GIT_SHALLOW))
        return self._logs[repository.top]

    def _open_log(self, top: Path) -> SourceLog:
        if top not in self._logs:
            home = real(self._home)
            shown = top.relative_to(home) if top.is_relative_to(home) else top
            self._logs[top] = self._sources.open(SourceKind.GIT, display(shown, ".git") + "/")
        return self._logs[top]
