"""Names from the home as file names and anchors that every system accepts."""

import hashlib
import re
from functools import lru_cache

_LONGEST = 80
_PART = r"(?!(?:con|prn|aux|nul|com\d|lpt\d|p\d+)(?:/|\Z))[a-z0-9](?:[a-z0-9_-]*[a-z0-9])?"  # no device, no page number
_HARMLESS = re.compile(rf"{_PART}(?:/{_PART})*")


@lru_cache(maxsize=65_536)
def slug(name: str) -> str:
    """Make a name fit for a file or an anchor.

    A harmless name stays readable. Any other gets a hash, so that no two names meet, even where case is ignored.
    """
    if len(name) <= _LONGEST and _HARMLESS.fullmatch(name):
        return name.replace("/", ".")
    readable = re.sub(r"[^a-z0-9_]+", "-", name.lower())[-60:].strip("-")
    return f"{readable or 'x'}_.{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def numbered(stem: str, page: int) -> str:
    """Name the file of a page, whose number counts from 0."""
    return f"{stem}.p{page + 1}.html" if page else f"{stem}.html"
