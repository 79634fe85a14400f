"""Names from the home as file names and anchors that every system accepts."""

import hashlib
import re
from functools import lru_cache

_HARMLESS = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)\Z)[a-z0-9][a-z0-9_-]{0,79}")


@lru_cache(maxsize=65_536)
def slug(name: str) -> str:
    """A harmless name stays as it is. Any other gets a hash, so that no two names meet, even where case is ignored."""
    if _HARMLESS.fullmatch(name):
        return name
    readable = re.sub(r"[^a-z0-9_]+", "-", name.lower())[-60:].strip("-")
    return f"{readable or 'x'}_.{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def numbered(stem: str, page: int) -> str:
    """`page` counts from 0."""
    return f"{stem}.p{page + 1}.html" if page else f"{stem}.html"
