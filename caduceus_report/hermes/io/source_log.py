"""The account of reading each source: how much was found, what could not be read, and why."""

from collections.abc import Iterator
from contextlib import contextmanager

from caduceus_report.fs.errors import Missing, Unreadable
from caduceus_report.model import Cause, Item, Problem, Source, SourceKind, SourceState, Topic

MOST_PROBLEMS_LISTED = 50


class SourceLog:
    """The account of reading one source. A problem costs some data, a warning none; `is_lost` says all of it."""

    def __init__(self, kind: SourceKind, path: str, topic: Topic, name: str = "") -> None:
        self._source = Source(kind, path, topic, SourceState.ABSENT, name=name)
        self._is_present = False
        self.is_lost = False
        self._seen: set[tuple[Item, Cause]] = set()
        self.current_item: str | Item = ""

    @property
    def is_whole(self) -> bool:
        return not self._source.problem_count

    @property
    def problem_count(self) -> int:
        return self._source.problem_count

    def found(self, at: float | None = None, count: int = 1) -> None:
        source = self._source
        self._is_present = True
        source.count += count
        if at is not None:
            source.first_at, source.last_at = min(at, source.first_at or at), max(at, source.last_at or at)

    def problem(self, item: str | Item, cause: Cause) -> None:
        item = _as_item(item)
        if (item, cause) not in self._seen:
            self._seen.add((item, cause))
            self._source.problem_count += 1
            if len(self._source.problems) < MOST_PROBLEMS_LISTED:
                self._source.problems.append(Problem(item, cause))

    def warn(self, item: str | Item, cause: Cause) -> None:
        item = _as_item(item)
        if len(self._source.warnings) < MOST_PROBLEMS_LISTED and Problem(item, cause) not in self._source.warnings:
            self._source.warnings.append(Problem(item, cause))

    @contextmanager
    def item(self, item: str | Item) -> Iterator[None]:
        """One part of the source, which costs only itself. It need not exist."""
        outer, self.current_item = self.current_item, item
        try:
            yield
        except Missing:
            pass
        except Unreadable as error:
            self.problem(item, error.cause)
        finally:
            self.current_item = outer

    @contextmanager
    def whole(self) -> Iterator[None]:
        """What the whole source depends on."""
        try:
            yield
            self._is_present = True
        except Missing:
            pass
        except Unreadable as error:
            self.problem(self._source.path, error.cause)
            self.is_lost = True

    def close(self) -> Source:
        source = self._source
        if source.problem_count:
            source.state = SourceState.PARTIAL if source.count else SourceState.UNREADABLE
        elif self._is_present:
            source.state = SourceState.READ
        return source


class Sources:
    def __init__(self) -> None:
        self._logs: list[SourceLog] = []

    def open(self, kind: SourceKind, path: str, topic: Topic = Topic.HISTORY, name: str = "") -> SourceLog:
        self._logs.append(SourceLog(kind, path, topic, name))
        return self._logs[-1]

    def close(self) -> list[Source]:
        return [log.close() for log in self._logs]


def with_common_cause(sources: list[Source], folder: str, cause: Cause) -> list[Source]:
    """The folder around these sources cannot be read. Each of them stays unreadable, but the cause is given once."""
    for source in sources:
        if all(problem.cause == cause for problem in source.problems):
            source.problems, source.problem_count = [], 0
    log = SourceLog(SourceKind.PROFILE_FOLDER, folder, Topic.SETTINGS)
    log.problem(folder, cause)
    return [log.close(), *sources]


def _as_item(item: str | Item) -> Item:
    return Item(item) if isinstance(item, str) else item
