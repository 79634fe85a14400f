"""Random days in a home that is kept in git, for each kind of file that is not a skill's text."""

import math
import random
import re
from dataclasses import dataclass

import pytest

from caduceus_report.model import Binary
from examples.home_writer import HomeWriter
from tests.lineage.histories import SURE, is_subsequence
from tests.lineage.reading import profile_of
from tests.lineage.repositories import commit


class Text:
    """A file that holds one number. With a `chat` the agent writes it; with no number it is removed."""

    can_go, by_call = True, True

    def __init__(self, path):
        self.path = path

    def set(self, home, number, chat):
        if number is None:
            home.remove(self.path)
        elif chat and home.exists(self.path) and number % 2:
            chat.patch_file(self.path, home.read(self.path).split()[-1], f"value-{number}")
        else:
            (chat.write_file if chat else home.write)(self.path, f"# Invented.\necho value-{number}\n")

    def number_in(self, revision):
        return int(re.search(r"value-(\d+)", revision.text)[1])


class Picture(Text):
    by_call = False

    def set(self, home, number, chat):
        home.remove(self.path) if number is None else home.write(self.path, b"\x89PNG\0\0\xff" + bytes(number))

    def number_in(self, revision):
        assert isinstance(revision.binary, Binary)
        return revision.binary.size - 7


class Setting(Text):
    can_go, by_call = False, False

    def set(self, home, number, chat):
        home.config(command_allowlist=[f"value-{number}"])


class Job(Text):
    can_go, by_call = False, False

    def __init__(self, job):
        super().__init__(f"cron/jobs/{job.id}")
        self._job = job

    def set(self, home, number, chat):
        self._job.update(prompt=f"Say value-{number}")


@dataclass
class State:
    number: int | None
    at: float
    session_id: str | None = None
    is_committed: bool = False


def play(home, rng):
    """Returns the states that each file has had."""
    home.skills.add("deploy")
    paths = "scripts/tides.sh", "plugins/bridge/__init__.py", "hooks/notify/handler.py", "skills/deploy/scripts/go.sh"
    for folder in ("scripts", "plugins", "hooks"):
        home.write(f"{folder}/README.md", "Git keeps no empty folder.\n")
    job = Job(home.job("Digest", "Say value-0"))
    truth = {
        file: [] for file in (*map(Text, paths), Picture("skills/deploy/assets/a.png"), Setting("config.yaml"), job)
    }
    for file, states in truth.items():
        file.set(home, 0, None)
        states.append(State(0, home.now))
    for step in range(1, 40):
        home.wait(hours=rng.choice([2, 30]))
        file, states = rng.choice(list(truth.items()))
        number = rng.choice([step, step, step, states[0].number, None if file.can_go else step])
        if rng.random() < 0.3:
            commit(home)
            for states in truth.values():
                states[-1].is_committed = True
        elif number != states[-1].number:
            chat = home.session() if file.by_call and number is not None and rng.random() < 0.5 else None
            file.set(home, number, chat)
            states.append(State(number, home.now, chat and chat.id))
    return truth


def check(file, states, revisions):
    numbers = [state.number for state in states]
    sure = [(None if r.is_gone else file.number_in(r), r) for r in revisions if r.certainty in SURE]
    shown = [number for number, _ in sure]
    assert is_subsequence(shown, numbers), "a state is false, or out of order"
    assert {state.number for state in states if state.is_committed} - {None} <= set(shown), "a committed state is lost"
    assert shown[-1:] == numbers[-1:] or (not shown and numbers[-1] is None), "the chain does not end at the disk"
    for number, revision in sure:
        same = [state for state in states if state.number == number]
        if revision.place:
            assert revision.place.session_id in [state.session_id for state in same], "a false author"
        elif not revision.is_dated:
            since, until = revision.since or 0, revision.at or math.inf
            assert any(since <= state.at <= until for state in same), "a false date"


@pytest.mark.parametrize("seed", range(20))
def test_every_kind_of_file_is_read_back_truly(seed, tmp_path):
    home = HomeWriter(tmp_path / "home")
    with home.state.held():
        truth = play(home, random.Random(seed))
    chains = {file.path: file.revisions for file, *_ in profile_of(home).files()}
    for file, states in truth.items():
        check(file, states, chains.get(file.path, []))
