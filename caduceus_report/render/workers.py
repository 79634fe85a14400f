"""Batches of transcripts, on one core or several. Each batch writes files of its own, so the bytes are the same."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager

from caduceus_report.errors import CaduceusError
from caduceus_report.progress import Progress
from caduceus_report.render.pages.transcripts import Batch, write_batch
from caduceus_report.render.writer import Writer

_BATCHES_WORTH_A_WORKER = 4
_writers: dict[str, Writer] = {}  # set in workers only, so that it is sent to each once and not with every batch


@contextmanager
def running(
    batches: list[Batch], writers: dict[str, Writer], workers: int, progress: Progress
) -> Iterator[Callable[[], list[str]]]:
    """Start the work, and give a function that joins in and returns the search shards. This process is one worker."""
    helpers = min(workers - 1, len(batches) // _BATCHES_WORTH_A_WORKER)
    pool = (
        ProcessPoolExecutor(helpers, multiprocessing.get_context("spawn"), _start, (writers, gc.get_threshold()[0]))
        if helpers
        else None
    )
    futures: list[Future[str]] = []

    def finish() -> list[str]:
        """From the far end, taking whatever no helper has begun."""
        shards: list[str] = []
        for batch, future in reversed(list(zip(batches, futures, strict=True))):
            shards.append(write_batch(writers[batch.profile], batch) if future.cancel() else future.result())
            by_helpers = sum(other.done() for other in futures[: -len(shards)])
            progress("Writing pages", len(shards) + by_helpers, len(batches))
        return shards[::-1]

    progress("Writing pages", 0, len(batches))
    try:
        futures += [pool.submit(_work, batch) if pool else Future() for batch in batches]
        yield finish
    except BrokenExecutor as error:
        raise CaduceusError("a worker process died, perhaps for lack of memory; try again with --workers 1") from error
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _start(writers: dict[str, Writer], gc_threshold: int) -> None:
    gc.set_threshold(gc_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process to handle
    threading.Thread(target=_die_with_parent, daemon=True).start()
    _writers.update(writers)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(batch: Batch) -> str:
    return write_batch(_writers[batch.profile], batch)
