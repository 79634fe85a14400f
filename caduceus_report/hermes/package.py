"""A home in a zip or tar: a `hermes backup`, a `hermes profile export`, or a folder that somebody packed."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from caduceus_report.errors import CaduceusError
from caduceus_report.fs import private
from caduceus_report.fs.files import display, subfolders
from caduceus_report.fs.unpack import is_zip, unpack
from caduceus_report.hermes.layout import DEFAULT_PROFILE, PROFILE_NAME, Layout, Package, holds_any, is_a_profile
from caduceus_report.model import Cause, Item, Problem, Source, SourceKind, SourceState, Topic, Why

# Large, and never read.
_LEFT_PACKED = {"node_modules", "site-packages", ".venv", "venv", "__pycache__", "__MACOSX"}
_NEVER_EXPORTED = (".env", "auth.json", "profiles", "hermes-agent")
_EXPORT_NAME = re.compile(r"(.+)-\d{8}-\d{6}\.tar\.gz")
_MOST_NAMED = 50


@contextmanager
def unpacked_home(file: Path) -> Iterator[Layout]:
    """The home in the file, as a private folder that lasts for the block."""
    with private.scratch_folder() as folder:
        refused = unpack(file, folder, _is_read)
        if (home := _home_in(folder)) is None:
            raise CaduceusError(f"{file} holds no Hermes home; name a `hermes backup`, a profile export or a folder")
        left_out = _what_is_left_out(file, folder, home)
        named = _EXPORT_NAME.fullmatch(file.name)
        is_named = left_out is Why.LEFT_OUT_OF_EXPORT and named and named[1] == home.name
        yield Layout(home, Package(file, left_out, home.name if is_named else DEFAULT_PROFILE, tuple(refused)))


def _is_read(path: PurePosixPath) -> bool:
    return _LEFT_PACKED.isdisjoint(path.parts) and not path.name.startswith("._")  # macOS adds one for each file


def _home_in(folder: Path) -> Path | None:
    """The first folder from the top that looks like a home; failing that, like a part of one."""
    waiting, partial = deque([folder]), None
    while waiting:
        if is_a_profile(current := waiting.popleft()):
            return partial if partial and partial in current.parents else current
        if partial is None and holds_any(current, ("skills", "memories", "cron", "kanban.db", "profiles")):
            partial = current
        waiting += (child for child in subfolders(current) if not child.is_symlink())
    return partial


def _what_is_left_out(file: Path, folder: Path, home: Path) -> Why:
    if is_zip(file) and home == folder and not holds_any(home, ["hermes-agent"]):
        return Why.LEFT_OUT_OF_BACKUP
    is_one_profile = home.parent == folder and PROFILE_NAME.fullmatch(home.name)
    if not is_zip(file) and is_one_profile and not holds_any(home, _NEVER_EXPORTED):
        return Why.LEFT_OUT_OF_EXPORT
    return Why.LEFT_OUT_OF_PACKAGE


def package_source(package: Package) -> Source:
    """Says once what this kind of package lacks, and names the members that could not be unpacked."""
    notes = [Problem(Item(package.file.name), Cause(package.left_out))]
    problems = [Problem(Item(display(name)), Cause(Why.NOT_UNPACKED)) for name in package.refused[:_MOST_NAMED]]
    state = SourceState.PARTIAL if problems else SourceState.READ
    source = Source(SourceKind.HOME, display(package.file.name), Topic.HISTORY, state, count=1, warnings=notes)
    source.problems, source.problem_count = problems, len(package.refused)
    return source


def excuse_missing_blobs(sources: list[Source]) -> None:
    """Drop the problems of an export's ledger, which lacks its texts, as `package_source` has said once."""
    for source in sources:
        if source.problems and all(problem.cause.code is Why.BLOB_UNAVAILABLE for problem in source.problems):
            source.problems, source.problem_count, source.state = [], 0, SourceState.READ
