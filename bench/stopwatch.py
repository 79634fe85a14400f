"""Run a command, and print its cpu seconds, wall seconds and peak bytes, those of all its descendants included.

Usage: python stopwatch.py (online | offline) COMMAND...

This is a small process of its own because a child's peak memory starts at its parent's.
"""

import ctypes
import os
import resource
import socket
import subprocess
import sys
import time
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def main(network: str, *command: str) -> int | str:
    if network == "offline" and (others := [name for _, name in socket.if_nameindex() if name != "lo"]):
        return f"the network namespace has more than loopback: {', '.join(others)}"
    if sys.platform == "linux":  # orphans become our children, and so are counted
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    began = time.perf_counter()
    status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    wall = time.perf_counter() - began
    with suppress(ChildProcessError):
        while True:
            os.wait()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(used.ru_utime + used.ru_stime, wall, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    return f"exit status {status}" if status else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
