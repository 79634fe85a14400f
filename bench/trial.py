"""Every measurement of one home."""

import os
import shutil
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bench.browser import page_times
from bench.costs import Cost, Failed, best_of, cost_of
from bench.export import export_cost
from bench.workload import LONG_SESSION, Workload
from caduceus_report.model import Bundle, Prompt, Transcript, load
from caduceus_report.pipeline.stored import Location
from caduceus_report.render.names import slug
from caduceus_report.store.spool import open_spool

FLOOR, EXPORT = "floor", "hermes sessions export"
BUILD, DAILY, ALERT = "first build", "next day's build", "review --alert"
LOG, SHOW, RESTORE, LOG_OF_NEWS = "log NAME", "show", "restore", "log NAME, changed since the last snapshot"


@dataclass(frozen=True)
class Plan:
    """One that is not whole stops after the first build."""

    repeats: int = 1
    browser: bool = False
    hermes: Path | None = None
    is_whole: bool = True

    @property
    def floor_repeats(self) -> int:
        """A slow moment in the floor would flatter every ratio, so it is run more often than the rest."""
        return max(3, 8 * self.repeats) if self.is_whole else 3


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

    def run(self, workload: Workload | None) -> Results:
        """The home is only read, unless it is a `workload`, which gains a day."""
        self._floor_and_export()
        self._time(BUILD, ["build", "--home", self._home, "-o", self._report], partial(_remove, self._report))
        if self._plan.is_whole or self._plan.browser:
            session_page = self._weigh()
            if self._plan.browser:
                self._say("pages")
                self._results.pages = page_times(self._report, session_page, max(self._plan.repeats, 3))
        if self._plan.is_whole:
            self._second_day(workload)
        return self._results

    def _floor_and_export(self) -> None:
        self._say(FLOOR)
        if not (self._home / "state.db").is_file():
            raise Failed(f"{self._home} has no state.db; name a Hermes home that has sessions")
        originals = [self._home / "state.db", *sorted(self._home.glob("profiles/*/state.db"))]
        copies = [_copy_database(path, self._scratch / f"{index}.db") for index, path in enumerate(originals)]
        output, costs = self._scratch / "floor.html", self._results.costs
        command = [sys.executable, Path(__file__).with_name("floor.py"), output, *copies]
        costs[FLOOR] = best_of([cost_of(command) for _ in range(self._plan.floor_repeats)])
        if self._plan.hermes:
            self._say(EXPORT)
            costs[EXPORT] = export_cost(self._plan.hermes, copies[0], self._scratch, self._plan.repeats)
        for path in (output, *copies):
            path.unlink()

    def _time(self, name: str, arguments: Sequence[object], prepare: Callable[[], None] = lambda: None) -> None:
        self._say(name)
        costs = []
        for _ in range(self._plan.repeats):
            prepare()
            costs.append(product(arguments))
        self._results.costs[name] = best_of(costs)

    def _weigh(self) -> str:
        """Returns the page of the session that is nearest to the length that the target names."""
        results = self._results
        product(["snapshot", "--home", self._home, "-o", self._snapshot])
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

    def _second_day(self, workload: Workload | None) -> None:
        """Each command starts from the archive and the report that the first day left."""
        archive, results = self._scratch / "archive", self._results
        reading = ["--home", self._home, "--archive", archive]
        build, alert = ["build", *reading, "-o", self._report], ["review", "--alert", *reading]
        self._say("the first day")
        for arguments in (build, alert):
            product(arguments, days_ago=1)
        results.first_day_size = _size_of(archive)
        yesterday = {folder: folder.with_suffix(".kept") for folder in (archive, self._report)}
        for folder, kept in yesterday.items():
            shutil.copytree(folder, kept)
        if workload:
            workload.add_a_day()

        def put_back() -> None:
            for folder, kept in yesterday.items():
                shutil.rmtree(folder)
                shutil.copytree(kept, folder)

        name, restored = workload.busiest_skill if workload else "soul", self._scratch / "restored"
        self._time(LOG, ["log", name, *reading])
        self._time(SHOW, ["show", name, *reading])
        self._time(RESTORE, ["restore", name, *reading, "-o", restored], partial(_remove, restored))
        if workload:
            self._time(LOG_OF_NEWS, ["log", workload.newest_skill, *reading])
        self._time(ALERT, alert, put_back)
        self._time(DAILY, build, put_back)
        results.second_day_size = _size_of(archive)


def product(arguments: Sequence[object], days_ago: int = 0) -> Cost:
    env = {name: value for name, value in os.environ.items() if name != "CADUCEUS_ARCHIVE"}
    env["SOURCE_DATE_EPOCH"] = str(int(time.time()) - days_ago * 86_400)
    return cost_of([sys.executable, "-m", "caduceus_report", *arguments], env)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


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
