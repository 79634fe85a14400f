"""Learning a home's secrets from everything that is read, with a second process to look through the transcripts."""

from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import Executor, Future
from contextlib import suppress

from caduceus_report.errors import CaduceusError
from caduceus_report.fs.errors import Unreadable
from caduceus_report.fs.parsers import leading_json
from caduceus_report.hermes.home import Reading
from caduceus_report.lineage.altered_text import OUR_MASK
from caduceus_report.masking import Masker, may_print_a_secret
from caduceus_report.model import Bundle, Key, Prompt, Stored, Transcript, all_text, load
from caduceus_report.snapshot.recall import recall

BATCH_BYTES = 2_000_000
_MOST_BATCHES_WAITING = 3
_RUNNING_TOOLS = ("terminal", "execute_code")

_Batch = list[tuple[Stored, type[Transcript] | type[Prompt]]]


class SecretScan:
    """Teaches a masker the secrets that give themselves away, and those that the `previous` snapshot masked.

    `suspects` are the bodies in which a rule found something. They are all known after `finish`.
    """

    def __init__(self, masker: Masker, previous: Bundle | None, helper: Executor | None) -> None:
        self._masker = masker
        self._previous = previous
        self._helper = helper
        self._batch: _Batch = []
        self._batch_size = 0
        self._waiting: deque[Future[dict[Stored, list[str]]]] = deque()
        self.suspects: set[Stored] = set()

    def add(self, body: Transcript | Prompt, stored: Stored | None = None) -> None:
        """Take a transcript or a prompt. One that is `stored` can be left to the helper."""
        self._recall(body)
        for command, output in _commands_near_a_secret(body):
            self._masker.learn_printed(command, output)
        while self._waiting and self._waiting[0].done():
            self._learn(self._waiting.popleft().result())
        if stored is None or self._helper is None or len(self._waiting) >= _MOST_BATCHES_WAITING:
            if self._masker.learn(all_text(body)) and stored is not None:
                self.suspects.add(stored)
            return
        self._batch.append((stored, type(body)))
        self._batch_size += stored.size
        if self._batch_size >= BATCH_BYTES:
            self._waiting.append(self._helper.submit(_telling_texts, self._batch, self._masker.env_keys))
            self._batch, self._batch_size = [], 0

    def add_reading(self, reading: Reading) -> None:
        """Take all that was read but the transcripts and prompts."""
        self._masker.learn(dict.fromkeys(all_text([reading.profiles, reading.boards, reading.sources])))
        if self._previous:
            archived = self._previous.snapshot
            recall(self._masker, [archived.profiles, archived.boards], [reading.profiles, reading.boards])

    def finish(self) -> None:
        self._learn(_telling_texts(self._batch, self._masker.env_keys))
        for future in self._waiting:
            self._learn(future.result())

    def _recall(self, body: Transcript | Prompt) -> None:
        if self._previous:
            bodies = self._previous.transcripts if isinstance(body, Transcript) else self._previous.prompts
            with suppress(CaduceusError):  # damage to the archive is reported by the merge
                if (twin := bodies.get(Key(body.profile, body.id))) and OUR_MASK.encode() in twin.read():
                    recall(self._masker, load(twin, type(body)), body)  # type: ignore[type-var]

    def _learn(self, telling: dict[Stored, list[str]]) -> None:
        self.suspects.update(telling)
        self._masker.learn(text for texts in telling.values() for text in texts)


def _commands_near_a_secret(body: Transcript | Prompt) -> Iterator[tuple[str, str]]:
    """Each command or program that may have printed a secret, with its output."""
    calls = (call for message in body.messages for call in message.calls) if isinstance(body, Transcript) else ()
    for call in calls:
        if call.name in _RUNNING_TOOLS and call.result and may_print_a_secret(call.arguments):
            with suppress(Unreadable):
                match leading_json(call.arguments)[0], leading_json(call.result)[0]:
                    case {"command": str(command)} | {"code": str(command)}, {"output": str(output)}:
                        yield command, output


def _telling_texts(batch: _Batch, env_keys: Collection[str]) -> dict[Stored, list[str]]:
    masker = Masker(env_keys)
    found = {stored: masker.telling(all_text(load(stored, kind))) for stored, kind in batch}  # type: ignore[type-var]
    return {stored: texts for stored, texts in found.items() if texts}
