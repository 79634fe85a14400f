"""Helper processes that leave Ctrl-C to the main one, and never outlive it."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from caduceus_report.errors import CaduceusError


@contextmanager
def helper_pool(size: int, prepare: Callable[[], None] | None = None) -> Iterator[ProcessPoolExecutor]:
    """The processes start with the first task, and each runs `prepare` first."""
    method = "fork" if _may_fork() else "spawn"
    if method == "fork":
        _give_back_free_memory()
    pool = ProcessPoolExecutor(size, multiprocessing.get_context(method), _start, (gc.get_threshold()[0], prepare))
    gc.freeze()  # so that no collection, here or in a fork, copies the memory that they share
    try:
        yield pool
    except BrokenExecutor as error:
        raise CaduceusError("a worker process died, perhaps for lack of memory; try again with --workers 1") from error
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()


def _may_fork() -> bool:
    """A fork has nothing to import, but is safe only with no other thread. Linux lists those of C libraries too."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


def _give_back_free_memory() -> None:
    """Trim the heap. glibc keeps what reading a home has freed, and each fork would begin with all of it."""
    with suppress(AttributeError):  # another C library
        ctypes.CDLL(None).malloc_trim(0)


def _start(gc_threshold: int, prepare: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in signal.valid_signals():
        if signal.getsignal(number) is signal.default_int_handler:  # inherited, and would print a traceback
            signal.signal(number, signal.SIG_DFL)
    gc.set_threshold(gc_threshold)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    if prepare:
        prepare()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
