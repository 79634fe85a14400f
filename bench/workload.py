"""An invented home of any size, with a year of sessions. The same size always gives the same home."""

from pathlib import Path
from random import Random
from typing import NamedTuple

from bench.filler import Filler
from examples.home_writer import START, HomeWriter, Session, skill_text
from examples.writer.sessions import Why

YEAR = 365 * 86_400
LONG_SESSION = 3000


class Size(NamedTuple):
    sessions: int
    messages: int
    skills: int

    def times(self, factor: float) -> "Size":
        sessions, messages, skills = (max(1, round(count * factor)) for count in self)
        return Size(sessions, max(messages, 2 * sessions), skills)


USUAL = Size(sessions=1000, messages=50_000, skills=200)
PATCHED_SKILL = "often-patched"


def write_long_chain(folder: Path, revisions: int) -> None:
    """Write a home with one skill, of which each patch is recorded as a call and in the ledger."""
    home, filler = HomeWriter(folder, START - YEAR), Filler(Random(1))
    with home.state.held():
        with home.session() as chat:
            chat.create_skill(PATCHED_SKILL, skill_text(PATCHED_SKILL, f"{filler.markdown(24)}\n\nRound 0.\n"))
        for first in range(0, revisions - 1, 10):
            with home.session() as chat:
                for number in range(first, min(first + 10, revisions - 1)):
                    chat.patch_skill(PATCHED_SKILL, f"Round {number}.", f"Round {number + 1}.")


class Workload:
    def __init__(self, folder: Path, size: Size) -> None:
        self.size = size
        self._home = HomeWriter(folder, START - YEAR, ledger=False)
        self._home.clock.step = 0.5
        self._dice = Random(1)
        self._filler = Filler(self._dice)
        self._preamble = self._filler.markdown(68)
        self._skills: list[str] = []
        self._skills_due = 0
        self._add(size, YEAR)

    @property
    def busiest_skill(self) -> str:
        return self._skills[0]

    @property
    def newest_skill(self) -> str:
        return self._skills[-1]

    def add_a_day(self) -> None:
        """One per cent more of everything."""
        self._add(self.size.times(0.01), 86_400)

    def _add(self, size: Size, seconds: float) -> None:
        home, began, had, written = self._home, self._home.now, len(self._skills), 0
        with home.state.held():
            for index, length in enumerate(self._lengths(size)):
                home.at(max(home.now, began + seconds * index / size.sessions))
                written += length
                self._skills_due = had + min(size.skills, 1 + round(1.2 * size.skills * written / size.messages))
                self._converse(length)

    def _lengths(self, size: Size) -> list[int]:
        """Most sessions are short, a few are long, and where there is room one is very long."""
        lengths = [2] * size.sessions
        if size.messages >= 5 * LONG_SESSION:
            lengths[size.sessions // 2] = LONG_SESSION
        weights = [self._filler.some(20, 1.3) * (length == 2) for length in lengths]
        for index in self._dice.choices(range(size.sessions), weights, k=size.messages - sum(lengths)):
            lengths[index] += 1
        return lengths

    def _converse(self, left: int) -> None:
        dice, filler = self._dice, self._filler
        source, chinese = dice.choice(("cli", "cli", "telegram", "discord", "cron")), dice.random() < 0.15
        prompt = f"{self._preamble}\n\n{filler.prose(30)}"
        with self._home.session(filler.name(" the ").capitalize(), source, prompt) as chat:
            chat.spend(700 * left, 120 * left, 9000 * left, cost=0.007 * left)
            while left:
                if left > 1:
                    chat.user(filler.prose(filler.some(2.5), chinese))
                    left -= 1
                for _ in range(calls := min((left - 1) // 2, filler.some(3.3))):
                    self._call(chat, self._words(chinese))
                chat.assistant(filler.markdown(filler.some(6, 0.7), chinese), self._words(chinese).get("reasoning"))
                left -= 2 * calls + 1

    def _words(self, chinese: bool) -> Why:
        words = Why()
        if self._dice.random() < 0.3:
            words["why"] = self._filler.prose(self._filler.some(1.5), chinese)
        if self._dice.random() < 0.22:
            words["reasoning"] = self._filler.prose(self._filler.some(8), chinese)
        return words

    def _call(self, chat: Session, why: Why) -> None:
        filler, chance = self._filler, self._dice.random()
        path, lines = filler.path(), filler.some(19, 1.2)
        if len(self._skills) < self._skills_due:
            name = f"{filler.name('-')}-{len(self._skills)}"
            text = skill_text(name, f"{filler.markdown(filler.some(24, 0.7))}\n\n## Pitfalls\n")
            chat.create_skill(f"domain-{len(self._skills) % 9}/{name}", text, **why)
            self._skills.append(name)
        elif chance < 0.075:
            self._use_a_skill(chat, why, patches=chance < 0.018)
        elif chance < 0.5:
            leak = f"\nSERVICE_TOKEN={self._dice.getrandbits(128):032x}" if chance < 0.079 else ""
            chat.terminal(f"python {path} --verbose", filler.log(lines) + leak, int(chance > 0.46), **why)
        elif chance < 0.78:
            chat.call("read_file", {"path": path}, {"content": filler.code(lines), "total_lines": lines}, **why)
        elif chance < 0.83:
            text = filler.code(lines)
            chat.call("write_file", {"path": path, "content": text}, {"bytes_written": len(text)}, **why)
        else:
            page = {"url": f"https://example.com/{filler.name('/')}", "content": filler.prose(lines, chance > 0.92)}
            chat.call("web_extract", {"urls": [page["url"]]}, {"results": [page]}, **why)

    def _use_a_skill(self, chat: Session, why: Why, patches: bool) -> None:
        name = self._skills[int(self._dice.triangular(0, len(self._skills), 0))]
        if patches:
            chat.patch_skill(name, "## Pitfalls\n", f"## Pitfalls\n- {self._filler.prose(1)}\n", **why)
        else:  # not `view_skill`, which would rewrite the counters of all skills each time
            result = {"success": True, "name": name, "content": self._home.skills.text(name)}
            chat.call("skill_view", {"name": name}, result, **why)
