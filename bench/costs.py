"""What a command costs."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_STOPWATCH = Path(__file__).with_name("stopwatch.py")


class Failed(Exception):
    """Something could not be measured."""


class Cost(NamedTuple):
    """Seconds, and the bytes of the largest process."""

    cpu: float
    wall: float
    peak: float


def cost_of(command: Sequence[object], env: Mapping[str, str] | None = None, offline: bool = False) -> Cost:
    """An `offline` command starts only in a network namespace that has nothing but loopback."""
    jail = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])] if offline else []
    words = [*jail, sys.executable, _STOPWATCH, "offline" if offline else "online", *command]
    try:
        done = subprocess.run(list(map(str, words)), env=env, capture_output=True, text=True, check=False)
    except OSError as error:
        raise Failed(f"cannot start {words[0]}: {error.strerror}") from error
    if done.returncode:
        raise Failed(f"`{' '.join(map(str, command))}` failed: {done.stderr.strip()[-2000:]}")
    return Cost(*map(float, done.stdout.split()))


def best_of(costs: Sequence[Cost]) -> Cost:
    """Noise only ever adds time. Of memory, the worst is what counts."""
    return Cost(min(cost.cpu for cost in costs), min(cost.wall for cost in costs), max(cost.peak for cost in costs))
