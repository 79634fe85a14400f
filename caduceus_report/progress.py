"""How long work reports on itself."""

from collections.abc import Callable

# Given what is being done, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


def silently(activity: str, done: int, total: int) -> None:
    pass
