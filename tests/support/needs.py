"""What some tests need from outside the repository. Without it they skip, except in CI, where they fail."""

import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
SHARED = Path(os.environ.get("CADUCEUS_TEST_DATA", REPOSITORY.parent / "shared"))


def need(is_there, what):
    if is_there:
        return
    if os.environ.get("CADUCEUS_TEST_EVERYTHING"):
        pytest.fail(f"this run must have {what}")
    pytest.skip(f"needs {what}")
