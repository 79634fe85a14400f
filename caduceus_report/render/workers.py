"""Batches of transcripts, on one core or several. Each batch writes files of its own, so the bytes are the same."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager

from caduceus_report.errors import CaduceusError
from caduceus_report.progress import Progress
from caduceus_report.render.pages.transcripts import Batch, write_batch
from caduceus_report.render.writer import Writer

_BATCHES_WORTH_A_WORKER = 3
_writers: dict[str, Writer] = {}  # set in workers only, so that it is sent to each once and not with every batch


@contextmanager
def running(
    batches: list[Batch], writers: dict[str, Writer], workers: int, progress: Progress
) -> Iterator[Callable[[], list[str]]]:
    """Start the work, and give a function that waits for it and returns the search shards."""

    def collect(shards: Iterable[str]) -> list[str]:
        done: list[str] = []
        for shard in shards:
            done.append(shard)
            progress("Writing pages", len(done), len(batches))
        return done

    progress("Writing pages", 0, len(batches))
    workers = min(workers, len(batches) // _BATCHES_WORTH_A_WORKER)
    if workers <= 1:
        yield lambda: collect(write_batch(writers[batch.profile], batch) for batch in batches)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, (writers,))
    try:
        results = pool.map(_work, batches)
        yield lambda: collect(results)
    except BrokenExecutor as error:
        raise CaduceusError("a worker process died, perhaps for lack of memory; try again with --workers 1") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(writers: dict[str, Writer]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process to handle
    threading.Thread(target=_die_with_parent, daemon=True).start()
    _writers.update(writers)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(batch: Batch) -> str:
    return write_batch(_writers[batch.profile], batch)
