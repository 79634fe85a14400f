"""The account of reading each source: how much was found, what could not be read, and why."""

from collections.abc import Iterator
from contextlib import contextmanager

from caduceus_report.fs.errors import Missing, Unreadable
from caduceus_report.model import Problem, Source, SourceState, Topic

MOST_PROBLEMS_LISTED = 50


class SourceLog:
    """The account of reading one source. A problem costs some data, a warning none; `is_lost` says all of it."""

    def __init__(self, name: str, path: str, topic: Topic) -> None:
        self._source = Source(name, path, topic, SourceState.ABSENT)
        self._is_present = False
        self.is_lost = False
        self._seen: set[tuple[str, str]] = set()
        self.current_item = ""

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

    def problem(self, item: str, cause: str) -> None:
        if (item, cause) not in self._seen:
            self._seen.add((item, cause))
            self._source.problem_count += 1
            if len(self._source.problems) < MOST_PROBLEMS_LISTED:
                self._source.problems.append(Problem(item, cause))

    def warn(self, item: str, cause: str) -> None:
        if len(self._source.warnings) < MOST_PROBLEMS_LISTED and Problem(item, cause) not in self._source.warnings:
            self._source.warnings.append(Problem(item, cause))

    @contextmanager
    def item(self, item: str) -> Iterator[None]:
        """One part of the source, which costs only itself. It need not exist."""
        outer, self.current_item = self.current_item, item
        try:
            yield
        except Missing:
            pass
        except Unreadable as error:
            self.problem(item, str(error))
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
            self.problem(self._source.path, str(error))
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

    def open(self, name: str, path: str, topic: Topic = Topic.HISTORY) -> SourceLog:
        self._logs.append(SourceLog(name, path, topic))
        return self._logs[-1]

    def close(self) -> list[Source]:
        return [log.close() for log in self._logs]


def with_common_cause(sources: list[Source], folder: str, cause: str) -> list[Source]:
    """The folder around these sources cannot be read. Each of them stays unreadable, but the cause is given once."""
    for source in sources:
        if all(problem.cause == cause for problem in source.problems):
            source.problems, source.problem_count = [], 0
    log = SourceLog("Profile folder", folder, Topic.SETTINGS)
    log.problem(folder, cause)
    return [log.close(), *sources]
