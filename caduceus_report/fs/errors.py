"""The faults of data. Only these are ever caught, so a bug of ours never passes for a damaged home."""

from caduceus_report.model import Cause


class Unreadable(Exception):
    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


class Missing(Unreadable):
    """No problem in itself: any part of a home may be absent."""
