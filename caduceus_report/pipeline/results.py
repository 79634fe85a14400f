"""What a command reports back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from caduceus_report.errors import CaduceusError
from caduceus_report.model import Problem, Snapshot, Source, counted

_MOST_PER_SOURCE = 5


@dataclass(frozen=True, kw_only=True)
class Result:
    """`path` is what was written. Each of `problems` cost some data; `warnings` cost none. Both are for people."""

    path: Path
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def troubles(snapshot: Snapshot) -> tuple[list[str], list[str]]:
    """The problems and the warnings of its sources."""
    is_several = len(snapshot.profiles) > 1
    sources = [
        (f"{profile.name}: " * is_several, source)
        for profile in snapshot.profiles
        if profile.read_at == snapshot.taken_at
        for source in profile.sources
    ]
    problems, warnings = [], []
    for owner, source in [*sources, *(("", source) for source in snapshot.sources)]:
        problems += _lines(owner, source, source.problems, source.problem_count)
        warnings += _lines(owner, source, source.warnings, len(source.warnings))
    return problems, warnings


def _lines(owner: str, source: Source, listed: list[Problem], count: int) -> list[str]:
    name = source.path or source.name.lower()
    lines = [
        f"{owner}{name}: {problem.cause}"
        if name.endswith(problem.item)
        else f"{owner}{name}: {problem.item}: {problem.cause}"
        for problem in listed[:_MOST_PER_SOURCE]
    ]
    more = count - len(lines)
    return lines + [f"{owner}{name}: {counted(more, 'more item')} like these; see the Sources page"] * (more > 0)


def result_of(path: Path, snapshot: Snapshot) -> Result:
    problems, warnings = troubles(snapshot)
    return Result(path=path, problems=problems, warnings=warnings)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Readers deal with the home's faults, so what is left is the user's own disk: full, read-only or mistyped."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        where = f"{error.filename}: " if error.filename else "cannot write: "
        raise CaduceusError(f"{where}{error.strerror or error}") from error
