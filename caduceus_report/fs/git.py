"""What the paths of a git repository held, commit by commit. It is only read, and nothing in it is run."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.files import exists, is_folder, real
from caduceus_report.model import Cause, Why

_GIT_BEGAN = 1_112_911_993  # an earlier date is a clock that was never set
_TICK = 1e-3  # keeps commits of one second in their order


class Commit(NamedTuple):
    """A commit and its times. `at` is when it was written. `recorded_at` is later if it was amended or rebased."""

    id: str
    at: float
    recorded_at: float


class CommitRange(NamedTuple):
    """The commits, by index, in which a path held one object. Without `object_id` it is not known what it held."""

    first: int
    last: int
    mode: int = 0
    object_id: bytes = b""

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)


@contextmanager
def _as_damage() -> Iterator[None]:
    """Damaged data makes dulwich raise nearly anything, from `KeyError` to `AssertionError`."""
    try:
        yield
    except Exception as error:
        raise Unreadable(Cause(Why.GIT_DAMAGED)) from error


class Repository:
    """The first-parent line of the current branch, oldest first. Only the folders that are asked about are read.

    `damaged` holds the ids of commits that could not be read in full.
    """

    def __init__(self, top: Path, now: float) -> None:
        from dulwich.ignore import IgnoreFilterManager  # slow to import, and most homes have no repository
        from dulwich.refs import HEADREF
        from dulwich.repo import Repo

        self.top = top
        self.commits: list[Commit] = []
        self.damaged: dict[str, None] = {}
        self._roots: list[CommitRange] = []
        self._children: dict[PurePosixPath, dict[str, list[CommitRange]]] = {}
        with _as_damage():
            self._repo = Repo(top, bare=False)
            self._shallow = self._repo.get_shallow()
            head = self._repo.refs.follow(HEADREF)[1]
        self._ignored = cache(lambda: IgnoreFilterManager.from_repo(self._repo))
        self._read_commits(head, now)

    def close(self) -> None:
        self._repo.close()

    @property
    def is_shallow(self) -> bool:
        return bool(self.commits) and self.commits[0].id.encode() in self._shallow

    def spans(self, path: PurePosixPath) -> list[CommitRange]:
        return self.children(path.parent).get(path.name, []) if path.name else self._roots

    def children(self, folder: PurePosixPath) -> dict[str, list[CommitRange]]:
        """Every name that was ever in the folder."""
        if folder not in self._children:
            self._children[folder] = self._follow(self.spans(folder))
        return self._children[folder]

    def leaves_out(self, path: PurePosixPath) -> bool:
        """Whether a file lies behind a link, in a submodule, or under a rule that ignores it or cannot be read."""
        if any(not span.is_folder for folder in path.parents for span in self.spans(folder)[-1:]):
            return True
        with suppress(Unreadable), _as_damage():
            return bool(self._ignored().is_ignored(str(path)))
        return True

    def read(self, span: CommitRange) -> bytes:
        from dulwich.objects import ObjectID

        with _as_damage():
            return self._repo.object_store.get_raw(ObjectID(span.object_id))[1]

    def _read_commits(self, commit_id: bytes | None, now: float) -> None:
        """Where clocks disagree with the order of the commits, the order is right."""
        found: dict[bytes, tuple[Commit, bytes]] = {}
        at = now + _TICK
        with suppress(Unreadable), _as_damage():
            while commit_id and commit_id not in found:
                commit: Any = self._repo[commit_id]
                at = min(commit.author_time if commit.author_time > _GIT_BEGAN else at, at - _TICK)
                found[commit_id] = Commit(commit_id.decode(), at, max(at, min(commit.commit_time, now))), commit.tree
                commit_id = commit.parents[0] if commit.parents and commit_id not in self._shallow else None
        if commit_id:
            self.damaged[commit_id.decode("ascii", "replace")] = None
        for index, (made, tree) in enumerate(reversed(found.values())):
            self.commits.append(made)
            self._roots.append(CommitRange(index, index, stat.S_IFDIR, tree))

    def _follow(self, folder: list[CommitRange]) -> dict[str, list[CommitRange]]:
        """Each version of a folder is compared with the one before, so an entry costs nothing while it lasts."""
        spans = defaultdict(list)
        began: dict[tuple[bytes, int, bytes], int] = {}  # the entries that last, with the index of their first commit
        last = -1

        def end(entries: set[tuple[bytes, int, bytes]]) -> None:
            for entry in entries:
                spans[os.fsdecode(entry[0])].append(CommitRange(began.pop(entry), last, *entry[1:]))

        for version in folder:
            entries = self._entries(version)
            if entries is None:
                entries = {(name, 0, b"") for name, _, _ in began}
            end(began.keys() - entries if version.first == last + 1 else set(began))
            began |= dict.fromkeys(entries - began.keys(), version.first)
            last = version.last
        end(set(began))
        return {name: spans[name] for name in sorted(spans) if name not in ("", ".", "..") and "/" not in name}

    def _entries(self, folder: CommitRange) -> set[tuple[bytes, int, bytes]] | None:
        """List a folder's entries, or give None where it is damaged, or has become a link or a submodule."""
        from dulwich.objects import parse_tree

        if not folder.is_folder:
            return None
        try:
            with _as_damage():
                return set(parse_tree(self.read(folder), len(folder.object_id) // 2))
        except Unreadable:
            self.damaged[self.commits[folder.first].id] = None
            return None


class Repositories(ExitStack):
    """Opens each repository once, however many profiles lie in it, and closes them all at the end.

    With `within`, no repository is opened that lies outside that folder, or that keeps a part of itself elsewhere.
    """

    def __init__(self, within: Path | None = None) -> None:
        super().__init__()
        self._within = within and real(within)
        self._open: dict[Path, Repository] = {}

    def around(self, path: Path, now: float) -> Repository | None:
        """The innermost repository that holds a path, which has no links in it."""
        top = next((folder for folder in (path, *path.parents) if _has_repository(folder)), None)
        if top is None or (self._within and not _is_all_in(top, self._within)):
            return None
        if top not in self._open:
            self._open[top] = Repository(top, now)
            self.callback(self._open[top].close)
        return self._open[top]


def _is_all_in(top: Path, folder: Path) -> bool:
    pointers = (top / ".git" / name for name in ("commondir", "objects/info/alternates"))
    return top.is_relative_to(folder) and is_folder(top / ".git") and not any(map(exists, pointers))


def _has_repository(folder: Path) -> bool:
    """Whether a folder is the top of a work tree.

    In a linked work tree or a submodule, `.git` is a file that names the real one.
    """
    return any(os.path.isfile(folder / name) for name in (".git/HEAD", ".git"))  # noqa: PTH113 - `is_file` can raise
