"""A month of random life in a home that forgets after three days, checked against a diary of what really happened."""

import random
from collections import defaultdict
from dataclasses import dataclass

import pytest

from caduceus_report.model import Actor, Proof, Storage
from caduceus_report.wording.times import DAY
from examples.home_writer import START, skill_text
from tests.archive.keeping import Keeper, opened
from tests.support.running import run

DAYS, DAYS_REMEMBERED = 30, 3
LEDGER = "skills/.curator_ledger.jsonl"


@dataclass
class State:
    text: str | None
    at: float
    snapshot_before: float | None
    session_id: str | None = None
    why: str | None = None
    was_snapshotted: bool = False

    def fits(self, revision):
        is_trimmed = revision.proofs == [Proof.PROMPT] and not self.was_snapshotted
        text = self.text and (self.text.strip() if is_trimmed else self.text)
        return revision.text == text and (revision.since or 0) <= self.at <= (revision.at or START) + 10


class Month(Keeper):
    def __init__(self, folder, seed, ledger):
        super().__init__(folder, ledger=ledger)
        self.random, self.diary, self.chats, self.taken_at = random.Random(seed), defaultdict(list), [], None
        self.count, self.skills = 0, ["shipped-a", "shipped-b", "local"]
        for name in self.skills:
            add = self.home.skills.add if name == "local" else self.home.skills.ship
            add(f"ops/{name}", skill_text(name, "Start.\nEnd.\n"))
        self.home.soul("Start.\nEnd.\n")
        self.home.memory.write("Start.")
        self.note()

    def note(self, chat=None, why=None):
        """Enter in the diary whatever has changed on the disk."""
        found = [path.relative_to(self.home.root).as_posix() for path in self.home.root.glob("skills/ops/**/*.md")]
        for path in {"SOUL.md", "memories/MEMORY.md", *found, *self.diary}:
            text, states = self.home.read(path) if self.home.exists(path) else None, self.diary[path]
            if not states or states[-1].text != text:
                states.append(State(text, self.home.now, self.taken_at, chat and chat.id, why))

    def play(self):
        for day in range(DAYS):
            for _ in range(self.random.randrange(5) if day else 0):
                self.home.wait(hours=2)
                self.count += 1
                self.random.choice([self.agent_acts, self.person_acts])(f"Line {self.count}.")
            self.home.at(START + day * DAY + DAY / 2)
            self.forget()
            assert self.snap().err == ""
            for states in self.diary.values():
                states[-1].was_snapshotted = True
            if day % 10 == 9:
                run("prune", self.archive, "--keep-daily", 1)
        return self

    def can_lose(self, name):
        """Of one that comes and goes between two snapshots, nothing could be known."""
        return len(self.skills) > 2 and self.diary[self.home.skills.path(name)][0].was_snapshotted

    def agent_acts(self, line):
        name, why, new_name = self.random.choice(self.skills), f"Because of {line}", f"made-{self.count}"
        with self.home.session(f"About {line}") as chat:
            chat.user(f"Please see to {line}")
            match self.random.choice(["patch"] * 4 + ["edit", "create", "delete", "file", "remember", "soul"]):
                case "patch":
                    chat.patch_skill(name, "End.", f"{line}\nEnd.", why=why)
                case "edit":
                    chat.edit_skill(name, skill_text(name, f"{line}\nEnd.\n"), why=why)
                case "delete" if self.can_lose(name):
                    chat.delete_skill(name, why=why)
                    self.skills.remove(name)
                case "file":
                    chat.write_skill_file(name, "references/notes.md", f"{line}\n", why=why)
                case "remember":
                    chat.remember(line, why=why)
                case "soul":
                    chat.write_file("SOUL.md", f"{line}\nEnd.\n", why=why)
                case _:
                    chat.create_skill(f"ops/{new_name}", skill_text(new_name, "End.\n"), why=why)
                    self.skills.append(new_name)
            self.note(chat, why)
        self.chats.append((self.home.now, chat))

    def person_acts(self, line):
        name, home = self.random.choice(self.skills), self.home
        path = home.skills.path(name)
        match self.random.choice(["edit"] * 3 + ["undo", "remove", "add", "soul", "memory"]):
            case "undo" if len(self.diary[path]) > 1 and self.diary[path][-1].was_snapshotted:
                home.write(path, self.diary[path][-2].text)
            case "remove" if self.can_lose(name):
                home.remove(home.skills.folder(name))
                self.skills.remove(name)
            case "add":
                self.skills.append(f"added-{self.count}")
                home.skills.add(f"ops/{self.skills[-1]}", skill_text(self.skills[-1], "End.\n"))
            case "soul":
                home.replace("SOUL.md", "End.", f"{line}\nEnd.")
            case "memory":
                home.memory.write(*home.memory.entries()[1:], line)
            case _:
                home.replace(path, "End.", f"{line}\nEnd.")
        self.note()

    def forget(self):
        while self.chats and self.chats[0][0] < self.home.now - DAYS_REMEMBERED * DAY:
            self.chats.pop(0)[1].prune()
        if self.home.exists(LEDGER):
            self.home.write(LEDGER, "".join(self.home.read(LEDGER).splitlines(True)[-6:]))

    def pairs(self):
        """Each known text in the lineage with its entry in the diary. One that is false or doubled has none left."""
        for file, *_ in self.newest.profiles[0].files():
            states = iter(self.diary[file.path])
            for revision in file.revisions:
                if revision.text is not None or revision.is_gone:
                    yield file.path, revision, next((state for state in states if state.fits(revision)), None)


@pytest.fixture(scope="module", params=[(3, True), (4, False)], ids=str)
def month(request, tmp_path_factory):
    return Month(tmp_path_factory.mktemp("month"), *request.param).play()


def test_only_the_newest_snapshot_is_left_to_tell_it_all(month):
    assert len(month.entries) == 1


def test_no_text_is_invented_doubled_out_of_order_or_misdated(month):
    assert [(path, revision) for path, revision, state in month.pairs() if state is None] == []


def test_the_text_of_every_day_is_in_the_lineage(month):
    found = {id(state) for _, _, state in month.pairs()}
    owed = [(path, state) for path, states in month.diary.items() for state in states if state.was_snapshotted]
    assert len(owed) > DAYS
    assert [(path, state) for path, state in owed if id(state) not in found] == []


def test_an_unrecorded_change_is_dated_no_wider_than_two_snapshots_and_blamed_on_nobody(month):
    unrecorded = [(r, state) for _, r, state in month.pairs() if state.snapshot_before and not state.session_id]
    assert unrecorded
    for revision, state in unrecorded:
        assert state.snapshot_before <= revision.since <= revision.at <= state.snapshot_before + DAY
        assert (revision.actor, revision.is_dated) == (Actor.UNKNOWN, False)
        assert revision.between_snapshots or revision.since > state.snapshot_before


def test_a_recorded_change_keeps_its_time_reason_and_transcript(month):
    snapshot, transcripts, prompts = opened(month.archive)
    sessions = {session.id: session for session in snapshot.profiles[0].sessions}
    recorded = [(revision, state) for _, revision, state in month.pairs() if state.session_id]
    assert sum(sessions[state.session_id].stored_in is Storage.ARCHIVE for _, state in recorded) > 10
    for revision, state in recorded:
        assert revision.at == pytest.approx(state.at, abs=10)
        assert (revision.actor, revision.rationale.text) == (Actor.AGENT, state.why)
        assert revision.place.session_id == state.session_id
        messages = {message.number: message for message in transcripts["default", state.session_id].messages}
        assert messages[revision.place.message].text == state.why
        assert prompts["default", sessions[state.session_id].prompt_id].parts


def test_every_recorded_change_appears_once(month):
    files = month.newest.profiles[0].files()
    found = [(file.path, r.place.session_id) for file, *_ in files for r in file.revisions if r.place]
    made = [(path, state.session_id) for path, states in month.diary.items() for state in states if state.session_id]
    assert sorted(found) == sorted(made)
