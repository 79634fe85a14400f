"""Running the masking rules over transcripts in a helper process, while this one reads the next."""

from collections.abc import Collection, Iterator
from concurrent.futures import Executor, Future

from caduceus_report.masking import Masker
from caduceus_report.model import Stored, Transcript, all_text, load

BATCH_BYTES = 2_000_000
_MOST_BATCHES_WAITING = 3

Telling = dict[str, list[str]]  # the texts in which a rule found something, by the digest of their transcript


class SecondCore:
    """The helper returns only texts, so the result is the same whichever process has looked."""

    def __init__(self, helper: Executor, env_keys: Collection[str]) -> None:
        self._helper, self._env_keys = helper, env_keys
        self._batch: list[Stored] = []
        self._batch_size = 0
        self._given: list[Future[Telling]] = []

    def takes(self, transcript: Stored) -> bool:
        """Hand a transcript over, unless the helper is too far behind."""
        if len(self._given) >= _MOST_BATCHES_WAITING and not self._given[-_MOST_BATCHES_WAITING].done():
            return False
        self._batch.append(transcript)
        self._batch_size += transcript.size
        if self._batch_size >= BATCH_BYTES:
            self._given.append(self._helper.submit(_telling, self._batch, self._env_keys))
            self._batch, self._batch_size = [], 0
        return True

    def results(self) -> Iterator[tuple[str, list[str]]]:
        yield from _telling(self._batch, self._env_keys).items()
        for future in self._given:
            yield from future.result().items()


def _telling(batch: list[Stored], env_keys: Collection[str]) -> Telling:
    masker = Masker(env_keys)
    found = {stored.digest: masker.mask_all(all_text(load(stored, Transcript))) for stored in batch}
    return {digest: list(masks) for digest, masks in found.items() if masks}
