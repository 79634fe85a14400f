"""Random histories of one file, with the truth about them, and what must hold of any chain made from their remains."""

import random
from dataclasses import dataclass
from enum import Enum, auto

from caduceus_report.hermes.edits.file_edits import Patch
from caduceus_report.hermes.edits.replacement import apply_patch
from caduceus_report.model import Certainty, HintKind

START = 1_780_000_000.0
SURE = (Certainty.OBSERVED, Certainty.CONFIRMED)
_WORDS = "check rotate flush drain verify the staging queue cache it’s — before after twice 日志".split()


class Kind(Enum):
    CREATE = auto()
    REWRITE = auto()
    PATCH = auto()
    DELETE = auto()
    BY_HAND = auto()
    REJECTED = auto()  # a staged patch that was never applied
    APPROVED = auto()
    VIEW = auto()
    INJECTION = auto()
    BACKUP = auto()
    COMMIT = auto()


_WEIGHTS = dict(zip(Kind, (0, 2, 12, 1, 3, 1, 1, 5, 2, 2, 4), strict=True))
_READS = (Kind.VIEW, Kind.INJECTION, Kind.BACKUP, Kind.COMMIT)


@dataclass
class Event:
    """`before` and `after` are None where there was no file. `is_kept` says that its call or its copy survives."""

    kind: Kind
    at: float
    before: str | None
    after: str | None
    patch: Patch | None
    is_kept: bool
    in_ledger: bool
    by_review: bool

    @property
    def session(self):
        return f"session-{self.at:.0f}"


class History:
    def __init__(self, seed, release, name="notes"):
        self.name, self.release = name, release
        self._rng = rng = random.Random(seed)
        self._serial = 0
        self.events = []
        kept, ledgered = rng.choice([1, 0.8, 0.5, 0.2]), rng.choice([0, 0, 0.6, 1])
        text, pause = None, rng.choice([900, 7200])
        for step in range(rng.randint(1, 24)):
            kind = rng.choices(list(Kind), list(_WEIGHTS.values()))[0]
            if text is None and not (step and kind is Kind.COMMIT):
                kind = Kind.CREATE
            after, patch = self._outcome(kind, text)
            is_kept = kind is not Kind.BY_HAND and rng.random() < kept
            in_ledger = kind not in (*_READS, Kind.BY_HAND, Kind.REJECTED) and rng.random() < ledgered
            by_review = not is_kept and kind in (Kind.CREATE, Kind.REWRITE, Kind.PATCH) and rng.random() < 0.5
            self.events.append(Event(kind, START + step * pause, text, after, patch, is_kept, in_ledger, by_review))
            text = after
        self.on_disk = text
        self.modified_at = max(event.at for event in self.events if event.before != event.after)
        self.now = self.events[-1].at + 7200

    def _line(self):
        self._serial += 1
        words = " ".join(self._rng.choices(_WORDS, k=self._rng.randint(2, 6)))
        return f"{self._rng.choice(['', '', '  '])}- {words} ({self._serial})"

    def _outcome(self, kind, text):
        rng = self._rng
        if kind in (Kind.CREATE, Kind.REWRITE):
            body = "".join(f"{self._line()}\n" for _ in range(rng.randint(3, 9)))
            return f"---\nname: {self.name}\n---\n{body}", None
        if kind is Kind.BY_HAND:
            lines = text.split("\n")
            index = rng.randrange(3, len(lines))
            lines[index : index + (rng.random() < 0.5 and index < len(lines) - 1)] = [self._line()]
            return "\n".join(lines), None
        if kind in (Kind.PATCH, Kind.APPROVED, Kind.REJECTED):
            after, patch = self._patched(text)
            return text if kind is Kind.REJECTED else after, patch
        return None if kind is Kind.DELETE else text, None

    def _patched(self, text):
        rng, lines = self._rng, text.removesuffix("\n").split("\n")[3:]
        while True:
            quoted = lines[rng.randrange(len(lines)) :][: rng.choice([1, 1, 2, 3])]
            exact = "\n".join(quoted)
            slips = [
                "\n".join(f" {line.strip()} " for line in quoted),
                exact.replace("- ", "-  "),
                exact.replace("’", "'").replace("—", "--"),
                exact.replace("\n", "\\n"),
                "\n".join([quoted[0], *(line + " too" for line in quoted[1:2]), *quoted[2:]]),
            ]
            old = rng.choice(slips) if rng.random() < 0.4 else exact
            new = rng.choice([f"{exact}\n{self._line()}", self._line()])
            if patched := apply_patch(text, old, new, False, self.release):
                return patched.text, Patch(old, new, count=1)

    @property
    def changes(self):
        return [event for event in self.events if event.before != event.after]

    @property
    def owed(self):
        """The texts that survive whole, and those that a recorded, exact patch makes from one of them."""
        held = {self.on_disk}
        for event in self.events:
            is_whole = event.is_kept and event.kind in (Kind.CREATE, Kind.REWRITE, Kind.VIEW, Kind.BACKUP, Kind.COMMIT)
            held |= {event.before, event.after} if event.in_ledger else {event.after} if is_whole else set()
        for event in self.changes:
            if event.kind is Kind.PATCH and event.is_kept and event.before in held and event.patch.old in event.before:
                held.add(event.after)
        return [event.after for event in self.changes if event.after in held - {None}]

    def check(self, revisions):
        sure = [r.text for r in revisions if r.text and r.certainty in SURE]
        assert is_subsequence(sure, [event.after for event in self.changes]), "a text is false, or out of order"
        assert is_subsequence(self.owed, [revision.text for revision in revisions]), "a surviving text is lost"
        if self.on_disk is None:
            assert not revisions or revisions[-1].is_gone, "the chain does not end at the disk"
        else:
            assert (revisions[-1].text, revisions[-1].certainty) == (self.on_disk, Certainty.OBSERVED)
        self._check_authors(revisions)

    def _check_authors(self, revisions):
        credited = [(revision.place.session_id, revision) for revision in revisions if revision.place]
        recorded = [e.session for e in self.changes if (e.is_kept or e.in_ledger) and e.kind is not Kind.APPROVED]
        sessions, events = [session for session, _ in credited], {event.session: event for event in self.changes}
        assert is_subsequence(recorded, sessions), "a recorded change has no revision"
        assert len(set(sessions)) == len(sessions), "a change appears twice"
        assert set(sessions) <= set(events), "a call that changed nothing has a revision"
        for session, revision in credited:
            if revision.certainty in SURE and not admits_doubt(revision):
                assert revision.text == events[session].after, "a call is credited with a text that it did not write"


def admits_doubt(revision):
    """Whether it says that its text may be more than the work of its author."""
    return any(hint.kind in (HintKind.MAY_HOLD_LATER, HintKind.ORDER_UNKNOWN) for hint in revision.hints)


def is_subsequence(part, whole):
    remaining = iter(whole)
    return all(item in remaining for item in part)
