"""Every measurement of one home."""

import os
import shutil
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from bench.browser import page_times
from bench.costs import Cost, Failed, best_of, cost_of
from bench.export import export_cost
from bench.workload import LONG_SESSION
from caduceus_report.model import Bundle, Prompt, Transcript, load
from caduceus_report.pipeline.stored import Location
from caduceus_report.render.names import slug
from caduceus_report.store.spool import open_spool

FLOOR, BUILD, SNAPSHOT, RENDER = "floor", "build", "snapshot", "render"
DAILY, EXPORT = "snapshot --archive, day 2", "hermes sessions export"


@dataclass(frozen=True)
class Plan:
    repeats: int = 1
    browser: bool = False
    hermes: Path | None = None


@dataclass
class Results:
    """Sizes are in bytes."""

    costs: dict[str, Cost] = field(default_factory=dict)
    pages: dict[str, float] = field(default_factory=dict)
    sessions: int = 0
    messages: int = 0
    long_session: int = 0
    text_size: int = 0
    report_size: int = 0
    first_day_size: int = 0
    second_day_size: int = 0


class Trial:
    def __init__(self, home: Path, scratch: Path, plan: Plan, say: Callable[[str], None]) -> None:
        self._home, self._scratch, self._plan, self._say = home, scratch, plan, say
        self._report, self._snapshot = scratch / "report", scratch / "snapshot.json"
        self._results = Results()

    def run(self, add_a_day: Callable[[], None] | None) -> Results:
        """The home is only read, unless `add_a_day` changes it."""
        self._floor_and_export()
        self._time(BUILD, ["build", "--home", self._home, "-o", self._report], self._report)
        self._time(SNAPSHOT, ["snapshot", "--home", self._home, "-o", self._snapshot])
        self._time(RENDER, ["render", self._snapshot, "-o", self._report], self._report)
        session_page = self._weigh()
        if self._plan.browser:
            self._say("pages")
            self._results.pages = page_times(self._report, session_page, max(self._plan.repeats, 3))
        shutil.rmtree(self._report)
        self._snapshot.unlink()
        self._daily(add_a_day)
        return self._results

    def _floor_and_export(self) -> None:
        self._say(FLOOR)
        if not (self._home / "state.db").is_file():
            raise Failed(f"{self._home} has no state.db; name a Hermes home that has sessions")
        originals = [self._home / "state.db", *sorted(self._home.glob("profiles/*/state.db"))]
        copies = [_copy_database(path, self._scratch / f"{index}.db") for index, path in enumerate(originals)]
        output, costs = self._scratch / "floor.html", self._results.costs
        command = [sys.executable, Path(__file__).with_name("floor.py"), output, *copies]
        costs[FLOOR] = best_of([cost_of(command) for _ in range(max(self._plan.repeats, 3))])
        if self._plan.hermes:
            self._say(EXPORT)
            costs[EXPORT] = export_cost(self._plan.hermes, copies[0], self._scratch, self._plan.repeats)
        for path in (output, *copies):
            path.unlink()

    def _time(self, name: str, arguments: list[object], fresh: Path | None = None) -> None:
        self._say(name)
        costs = []
        for _ in range(self._plan.repeats):
            if fresh:
                shutil.rmtree(fresh, ignore_errors=True)
            costs.append(_product(arguments))
        self._results.costs[name] = best_of(costs)

    def _weigh(self) -> str:
        """Returns the page of the session that is nearest to the length that the target names."""
        results = self._results
        with open_spool() as spool:
            bundle = Location.of(self._snapshot).read(spool)
            results.text_size = sum(len(text.encode()) for text in _texts_shown(bundle))
        sessions = [session for profile in bundle.snapshot.profiles for session in profile.sessions]
        if not (own := bundle.snapshot.profiles[0].sessions):
            raise Failed(f"{self._home} has no sessions")
        long = min(own, key=lambda session: abs(session.message_count - LONG_SESSION))
        results.sessions, results.messages = len(sessions), sum(session.message_count for session in sessions)
        results.long_session, results.report_size = long.message_count, _size_of(self._report)
        return f"sessions/{slug(long.id)}.html"

    def _daily(self, add_a_day: Callable[[], None] | None) -> None:
        self._say(DAILY)
        first, second, results = self._scratch / "day-1", self._scratch / "day-2", self._results
        arguments: list[object] = ["snapshot", "--home", self._home, "--archive"]
        _product([*arguments, first], days_ago=1)
        if add_a_day:
            add_a_day()
        costs = []
        for _ in range(self._plan.repeats):
            shutil.rmtree(second, ignore_errors=True)
            costs.append(_product([*arguments, shutil.copytree(first, second)]))
        results.costs[DAILY] = best_of(costs)
        results.first_day_size, results.second_day_size = _size_of(first), _size_of(second)


def _product(arguments: list[object], days_ago: int = 0) -> Cost:
    env = {name: value for name, value in os.environ.items() if name != "CADUCEUS_ARCHIVE"}
    env["SOURCE_DATE_EPOCH"] = str(int(time.time()) - days_ago * 86_400)
    return cost_of([sys.executable, "-m", "caduceus_report", *arguments], env)


def _copy_database(path: Path, copy: Path) -> Path:
    """With its write-ahead log folded in. The original is never opened as a database, which would leave files."""
    for suffix in ("", "-wal"):
        if Path(f"{path}{suffix}").exists():
            shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
    try:
        with closing(sqlite3.connect(copy)) as database:
            database.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.Error as error:
        raise Failed(f"cannot read {path}: {error}") from error
    return copy


def _texts_shown(bundle: Bundle) -> Iterator[str]:
    """Counted low: no earlier revision, title or label."""
    for stored in bundle.transcripts.values():
        for message in load(stored, Transcript).messages:
            yield from (message.text, message.reasoning)
            yield from (call.arguments + (call.result or "") for call in message.calls)
    for stored in bundle.prompts.values():
        yield from (part.text for part in load(stored, Prompt).parts)
    for profile in bundle.snapshot.profiles:
        yield from (file.last_text for file, *_ in profile.files())


def _size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
