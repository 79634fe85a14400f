"""A snapshot sees only the end of a worker's log. The archive keeps every end that it saw."""

import pytest

from tests.archive.keeping import unpacked
from tests.masking.invented import noise
from tests.support.running import run


def steps(first, last):
    return [f"step {number} is done" for number in range(first, last)]


def log_of(keeper):
    return keeper.newest.boards[0].tasks[0].log_tail.split("\n")


@pytest.mark.parametrize(
    ("last", "expected"),
    [(50, steps(0, 50)), (90, steps(0, 90)), (200, [*steps(0, 50), "…", *steps(140, 200)])],
    ids=["unchanged", "overlapping", "with a gap"],
)
def test_lines_that_scrolled_out_outlive_a_prune(keeper, last, expected):
    task = keeper.home.board().task("Count")
    for lines in (steps(0, 50), steps(50, last), []):
        task.log("".join(f"{line}\n" for line in lines))
        keeper.days(1)
    run("prune", keeper.archive, "--keep-daily", 1)
    assert log_of(keeper) == expected


def test_a_line_that_has_been_masked_since_does_not_come_back(keeper):
    secret = noise(14)
    keeper.home.board().task("Count").log(f"trying {secret}\ndone\n")
    keeper.days(1)
    keeper.home.write(".env", f"NAS_PASSWORD={secret}\n")
    keeper.days(1)
    run("prune", keeper.archive, "--keep-daily", 1)
    assert log_of(keeper) == ["trying [masked:NAS_PASSWORD]", "done"]
    assert secret.encode() not in unpacked(keeper.archive)
