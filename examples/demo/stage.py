"""What the demo's scenes are played on: a home that keeps its jobs, tasks and bills, and a calendar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from pathlib import Path

from ..home_writer import HomeWriter, Job, Session, Task

PLACE = "/home/demo/.hermes"
LARGE, SMALL, LOCAL = "example-large", "example-small", "example-local"

_DOLLARS_A_MILLION = {LARGE: 3.0, SMALL: 0.8}


class Demo(HomeWriter):
    def __init__(self, root: Path, now: float, zone: tzinfo) -> None:
        super().__init__(root, now, place=PLACE, zone=zone, ledger=False)
        self.clock.step = 11
        self.jobs: dict[str, Job] = {}
        self.tasks: dict[str, Task] = {}
        self.chats: dict[str, Session] = {}

    @contextmanager
    def chat(self, title: str, source: str = "cli", model: str = LARGE, profile: str = "default") -> Iterator[Session]:
        with self.profile(profile).session(title, source, model=model) as session:
            self.chats[title] = session
            yield session
            bill(session)


def bill(session: Session) -> None:
    """Tokens in proportion to the conversation so far. The local model has no price."""
    [(model, replies, length)] = session.home.state.execute(
        "SELECT model, api_call_count, (SELECT sum(length(content)) FROM messages WHERE session_id = sessions.id)"
        " FROM sessions WHERE id = ?",
        (session.id,),
    )
    read, written, cached = 9000 + 7 * length, 310 * replies + length // 4, 21_400 * replies
    price = _DOLLARS_A_MILLION.get(model)
    session.spend(read, written, cached, price and round(price * (read + 5 * written + cached / 10) / 1e6, 4))


Play = Callable[[Demo], None]


@dataclass(frozen=True)
class Scene:
    """Day 0 is the last 24 hours, whatever the time is now. So scenes of one day cannot count on each other."""

    days_ago: int
    at: str
    play: Play

    def start(self, end: datetime) -> float:
        latest = datetime.combine(end.date(), time.fromisoformat(self.at), end.tzinfo)
        start = latest - timedelta(days=self.days_ago + (latest > end))
        return min(start.timestamp(), end.timestamp())  # an hour that summer time skips would lie ahead


class Script(list[Scene]):
    def scene(self, days_ago: int, at: str) -> Callable[[Play], Play]:
        def add(play: Play) -> Play:
            self.append(Scene(days_ago, at, play))
            return play

        return add
