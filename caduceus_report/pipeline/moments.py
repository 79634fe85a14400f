"""The time now, this machine's zone, and ages such as `7d`."""

import os
import re
import time
import warnings
from contextlib import suppress
from zoneinfo import ZoneInfo

import tzlocal

from caduceus_report.hermes.io.clock import as_time

_SECONDS = {"h": 3600, "d": 86_400, "w": 604_800}


def now() -> float:
    return as_time(os.environ.get("SOURCE_DATE_EPOCH")) or time.time()


def ago(age: str) -> float | None:
    """The time that an age such as `36h`, `7d` or `2w` names; None for any other text."""
    match = re.fullmatch(r"(\d{1,4})([hdw])", age.strip().lower())
    return max(now() - int(match[1]) * _SECONDS[match[2]], 0) if match else None


def local_zone() -> ZoneInfo:
    with suppress(KeyError, ValueError, OSError), warnings.catch_warnings(action="ignore"):
        tzlocal.reload_localzone()  # it caches, and a long-lived caller may have changed TZ
        return ZoneInfo(tzlocal.get_localzone_name() or "")
    hours, rest = divmod(time.localtime().tm_gmtoff, 3600)
    return ZoneInfo(f"Etc/GMT{-hours:+}" if hours and not rest else "UTC")
