"""Batches of transcripts, on one core or several. Each batch writes files of its own, so the bytes are the same."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from functools import partial

from caduceus_report.processes import helper_pool
from caduceus_report.progress import Progress
from caduceus_report.render.batches import Batch, write_batch
from caduceus_report.render.writer import Writer
from caduceus_report.wording.language import speaking, tr

_Written = tuple[str, list[tuple[str, str]]]  # a batch's search shard, and its part of `Output.files`
_BATCHES_WORTH_A_WORKER = 4
_writers: dict[str, Writer] = {}  # set in helpers only, so that it is sent to each once and not with every batch


@contextmanager
def running(
    batches: list[Batch], writers: dict[str, Writer], workers: int, progress: Progress
) -> Iterator[Callable[[], list[str]]]:
    """Start the work, and give a function that joins in and returns the search shards. This process is one worker."""
    helpers = min(workers - 1, len(batches) // _BATCHES_WORTH_A_WORKER)
    progress(tr("Writing pages"), 0, len(batches))
    with helper_pool(helpers, partial(_prepare, writers)) if helpers else nullcontext() as pool:
        futures = [pool.submit(_work, batch) if pool else Future[_Written]() for batch in batches]

        def finish() -> list[str]:
            """Run the batches that no helper has begun, last first, and gather the others' results."""
            shards: list[str] = []
            for batch, future in reversed(list(zip(batches, futures, strict=True))):
                writer = writers[batch.profile]
                shard, files = (write_batch(writer, batch), []) if future.cancel() else future.result()
                writer.output.files.extend(files)
                shards.append(shard)
                by_helpers = sum(other.done() for other in futures[: -len(shards)])
                progress(tr("Writing pages"), len(shards) + by_helpers, len(batches))
            return shards[::-1]

        yield finish


def _prepare(writers: dict[str, Writer]) -> None:
    _writers.update(writers)


def _work(batch: Batch) -> _Written:
    writer = _writers[batch.profile]
    writer.output.files.clear()
    with speaking(writer.frame.language):
        return write_batch(writer, batch), writer.output.files
