"""The home behind `--demo`: thirty days of an agent that looks after a small online shop. All of it is invented.

To write it to a folder and look around:

    python -m caduceus_report.examples.demo_home demo-home
    caduceus-report log deploy-checklist -p --home demo-home
"""

import argparse
import time
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from .demo import last_week, learning, work
from .demo.routine import routine
from .demo.setting import set_up
from .demo.stage import PLACE, Demo

__all__ = ["PLACE", "write_demo"]

_DAYS = 30
_QUIET_DAYS_BEFORE = 33  # so that there is a whole calendar month before this one
_DAY = 86_400
_LONGEST_SCENE = 20 * 60


def write_demo(root: Path, now: float, zone: tzinfo = UTC) -> Iterator[float]:
    """Pauses once, a day before `now`, and yields that time: a snapshot taken then gives the last day's changes."""
    end = datetime.fromtimestamp(now - _LONGEST_SCENE, zone)
    scenes = sorted(
        [*learning.SCRIPT, *work.SCRIPT, *last_week.SCRIPT, *routine(_DAYS, _QUIET_DAYS_BEFORE)],
        key=lambda scene: scene.start(end),
    )
    home = Demo(root, end.timestamp() - (_DAYS + _QUIET_DAYS_BEFORE) * _DAY, zone)
    set_up(home)

    def play(last_day: bool) -> None:
        with home.state.held():
            for scene in scenes:
                if (scene.days_ago == 0) == last_day:
                    home.at(max(home.now, scene.start(end)))
                    scene.play(home)

    play(last_day=False)
    yield home.at(max(home.now, now - _DAY))
    play(last_day=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the invented Hermes home that --demo reports on.")
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    folder = parser.parse_args().folder
    try:
        if folder.exists() and any(folder.iterdir()):
            parser.error(f"{folder} is not empty; name a new folder")
        list(write_demo(folder, time.time()))
    except OSError as error:
        parser.error(f"cannot write to {folder}: {error.strerror}")
    print(f"Wrote an invented home. Try: caduceus-report build --home {folder}")


if __name__ == "__main__":
    main()
