"""Learning a home's secrets from everything that is read, without reading again what the archive shows to be clean."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import suppress
from functools import cache
from importlib.resources import files
from itertools import zip_longest

import msgspec
from msgspec.structs import replace

from caduceus_report.errors import CaduceusError
from caduceus_report.hermes.home import Reading
from caduceus_report.lineage.altered_text import OUR_MASK
from caduceus_report.masking import Masker
from caduceus_report.model import Bundle, Key, Prompt, Snapshot, Stored, Transcript, all_text, load
from caduceus_report.model.bundle import Body
from caduceus_report.snapshot.recall import recall
from caduceus_report.snapshot.second_core import SecondCore
from caduceus_report.snapshot.secrets_in_calls import learn_from_calls


class SecretScan:
    """Teaches a masker the secrets that give themselves away, and those that the `previous` snapshot masked.

    The rules are most of a run's cost. If the same ones made `previous`, they found nothing in any text that stands
    there with no mask, and are not run on it again. So the archive is its own cache, and holds nothing more for that.

    `suspects` are the bodies in which a rule found something.
    """

    def __init__(self, masker: Masker, previous: Bundle | None, helper: Executor | None = None) -> None:
        self._masker = masker
        self._previous = previous
        self._trusts_previous = previous is not None and _is_sealed(previous.snapshot, masker)
        self._second_core = SecondCore(helper, masker.env_keys) if helper else None
        self._scanned: set[str] = set()
        self.suspects: set[str] = set()

    def add(self, body: Transcript | Prompt, stored: Stored | None = None) -> None:
        """Take a transcript or a prompt, which is `stored` if it is to be kept."""
        digest = stored.digest if stored else hashlib.sha256(msgspec.json.encode(body)).hexdigest()
        twin = self._twin_of(body)
        if self._trusts_previous and twin and twin.digest == digest:
            return
        learn_from_calls(self._masker, body)
        clean: set[str] = set()
        with suppress(CaduceusError):  # damage to the archive is reported by the merge
            if twin and twin.digest != digest:
                archived = load(twin, type(body))  # type: ignore[type-var]
                if self._trusts_previous and isinstance(archived, Transcript) and isinstance(body, Transcript):
                    archived, body = _without_common_messages(archived, body)
                clean = self._compare(archived, body)
        is_all_new = twin is None and isinstance(body, Transcript)
        if not (is_all_new and stored and self._second_core and self._second_core.takes(stored)):
            self._learn(digest, (text for text in all_text(body) if text not in clean))

    def add_reading(self, reading: Reading) -> None:
        """Take all that was read but the transcripts and prompts."""
        exact = [reading.profiles, reading.boards, reading.sources]
        archived = _as_read(self._previous.snapshot) if self._previous else []
        clean = self._compare(archived, exact)
        self._masker.learn(text for text in dict.fromkeys(all_text(exact)) if text not in clean)

    def finish(self) -> None:
        """Take the helper's results, and what only the archive has if other rules masked it: today's may find more."""
        for digest, texts in self._second_core.results() if self._second_core else ():
            self._learn(digest, texts)
        if self._previous is None or self._trusts_previous:
            return
        self._masker.learn(dict.fromkeys(all_text(self._previous.snapshot)))
        self._scan_archived(self._previous.transcripts.values(), Transcript)
        self._scan_archived(self._previous.prompts.values(), Prompt)

    def seal(self, snapshot: Snapshot) -> None:
        """Record in the finished snapshot that the next scan may trust it."""
        snapshot.masked_by = _seal(snapshot, self._masker)

    def _twin_of(self, body: Transcript | Prompt) -> Stored | None:
        if self._previous is None:
            return None
        bodies = self._previous.transcripts if isinstance(body, Transcript) else self._previous.prompts
        return bodies.get(Key(body.profile, body.id))

    def _compare(self, archived: object, exact: object) -> set[str]:
        """Recall what `archived` hides of `exact`, and return the texts that it shows to be clean."""
        recall(self._masker, archived, exact)
        return {text for text in all_text(archived) if OUR_MASK not in text} if self._trusts_previous else set()

    def _scan_archived(self, bodies: Iterable[Stored], kind: type[Body]) -> None:
        for stored in bodies:
            if stored.digest not in self._scanned:
                with suppress(CaduceusError):
                    learn_from_calls(self._masker, body := load(stored, kind))
                    self._learn(stored.digest, all_text(body))

    def _learn(self, digest: str, texts: Iterable[str]) -> None:
        self._scanned.add(digest)
        if self._masker.learn(texts):
            self.suspects.add(digest)


def _without_common_messages(old: Transcript, new: Transcript) -> tuple[Transcript, Transcript]:
    pairs = [pair for pair in zip_longest(old.messages, new.messages) if pair[0] != pair[1]]
    return (
        replace(old, messages=[message for message, _ in pairs if message]),
        replace(new, messages=[message for _, message in pairs if message]),
    )


def _as_read(snapshot: Snapshot) -> list[object]:
    return [snapshot.profiles, snapshot.boards, snapshot.sources]


def _seal(snapshot: Snapshot, masker: Masker) -> str:
    """Name the rules, or nothing if they look for other `.env` names than the snapshot shows.

    The names stay out of the digest: one of them may be masked, and a digest would let anyone test a guess at it.
    """
    shown = {name for profile in snapshot.profiles if not profile.is_removed for name in profile.env_keys}
    return _digest_of_rules() if shown == masker.env_keys else ""


def _is_sealed(snapshot: Snapshot, masker: Masker) -> bool:
    return bool(snapshot.masked_by) and snapshot.masked_by == _seal(snapshot, masker)


@cache
def _digest_of_rules() -> str:
    """Digest their code, which can change while the version does not."""
    folders = (files(f"caduceus_report.{package}") for package in ("masking", "snapshot"))
    sources = sorted(file.read_bytes() for folder in folders for file in folder.iterdir() if file.is_file())
    return hashlib.sha256(b"".join(sources)).hexdigest()
