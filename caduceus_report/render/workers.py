"""Batches of transcripts, on one core or several. Each batch writes files of its own, so the bytes are the same."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from functools import partial

from caduceus_report.processes import helper_pool
from caduceus_report.progress import Progress
from caduceus_report.render.batches import Batch, Written, write_batch
from caduceus_report.render.writer import Writer
from caduceus_report.wording.language import speaking, tr

_Done = tuple[Written, list[tuple[str, str]]]  # with the batch's part of `Output.files`
_BATCHES_WORTH_A_WORKER = 4
_writers: dict[str, Writer] = {}  # set in helpers only, so that it is sent to each once and not with every batch


@contextmanager
def running(
    batches: list[Batch], writers: dict[str, Writer], workers: int, progress: Progress
) -> Iterator[Callable[[], list[Written]]]:
    """Start the work, and give a function that joins in and returns the results in the order of `batches`.

    This process is one worker. Helpers begin with the largest batches, so that nobody waits for one at the end.
    """
    helpers = min(workers - 1, len(batches) // _BATCHES_WORTH_A_WORKER)
    progress(tr("Writing pages"), 0, len(batches))
    with helper_pool(helpers, partial(_prepare, writers)) if helpers else nullcontext() as pool:
        order = sorted(range(len(batches)), key=lambda number: -batches[number].size)
        futures = [pool.submit(_work, batches[number]) if pool else Future[_Done]() for number in order]

        def finish() -> list[Written]:
            """Run the batches that no helper has begun, last first, and gather the others' results."""
            results: dict[int, Written] = {}
            for number, future in zip(reversed(order), reversed(futures), strict=True):
                batch, writer = batches[number], writers[batches[number].profile]
                results[number], files = (write_batch(writer, batch), []) if future.cancel() else future.result()
                writer.output.files.extend(files)
                by_helpers = sum(other.done() for other in futures[: -len(results)])
                progress(tr("Writing pages"), len(results) + by_helpers, len(batches))
            return [results[number] for number in sorted(results)]

        yield finish


def _prepare(writers: dict[str, Writer]) -> None:
    _writers.update(writers)


def _work(batch: Batch) -> _Done:
    writer = _writers[batch.profile]
    writer.output.files.clear()
    with speaking(writer.frame.language):
        return write_batch(writer, batch), writer.output.files
