"""Learning the secrets in transcripts and prompts as they are read, with a second process to do the looking."""

from collections import deque
from collections.abc import Collection
from concurrent.futures import Executor, Future

from caduceus_report.masking import Masker
from caduceus_report.model import Prompt, Stored, Transcript, all_text, load

BATCH_BYTES = 2_000_000
_MOST_BATCHES_WAITING = 3

_Batch = list[tuple[Stored, type[Transcript] | type[Prompt]]]


class SecretScan:
    """`suspects` are the bodies in which a secret gave itself away. They are all known after `finish`."""

    def __init__(self, masker: Masker, env_keys: Collection[str], helper: Executor | None) -> None:
        self._masker = masker
        self._env_keys = env_keys
        self._helper = helper
        self._batch: _Batch = []
        self._batch_size = 0
        self._waiting: deque[Future[dict[Stored, list[str]]]] = deque()
        self.suspects: set[Stored] = set()

    def add(self, body: Transcript | Prompt, stored: Stored | None) -> None:
        while self._waiting and self._waiting[0].done():
            self._learn(self._waiting.popleft().result())
        if stored is None or self._helper is None or len(self._waiting) >= _MOST_BATCHES_WAITING:
            if self._masker.learn(all_text(body)) and stored is not None:
                self.suspects.add(stored)
            return
        self._batch.append((stored, type(body)))
        self._batch_size += stored.size
        if self._batch_size >= BATCH_BYTES:
            self._waiting.append(self._helper.submit(_telling_texts, self._batch, self._env_keys))
            self._batch, self._batch_size = [], 0

    def finish(self) -> None:
        self._learn(_telling_texts(self._batch, self._env_keys))
        for future in self._waiting:
            self._learn(future.result())

    def _learn(self, telling: dict[Stored, list[str]]) -> None:
        self.suspects.update(telling)
        self._masker.learn(text for texts in telling.values() for text in texts)


def _telling_texts(batch: _Batch, env_keys: Collection[str]) -> dict[Stored, list[str]]:
    masker = Masker(env_keys)
    found = {stored: masker.telling(all_text(load(stored, kind))) for stored, kind in batch}  # type: ignore[type-var]
    return {stored: texts for stored, texts in found.items() if texts}
