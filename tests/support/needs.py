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


def need_data(path):
    """A file of the test data, which is not in the repository. Only CADUCEUS_REQUIRE_DATA makes its lack a failure."""
    if not (SHARED / path).exists():
        give_up = pytest.fail if os.environ.get("CADUCEUS_REQUIRE_DATA") == "true" else pytest.skip
        give_up("needs the recorded homes (set CADUCEUS_TEST_DATA)")
    return SHARED / path
