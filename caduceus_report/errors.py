"""The one expected error."""

from collections.abc import Iterator
from contextlib import contextmanager


class CaduceusError(Exception):
    """Something the user can put right. Its message says in one line what is wrong and what to do."""


@contextmanager
def plain_errors() -> Iterator[None]:
    """Readers deal with the home's faults, so what is left is the user's own disk: full, read-only or mistyped."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        where = f"{error.filename}: " if error.filename else "cannot write: "
        raise CaduceusError(f"{where}{error.strerror or error}") from error
