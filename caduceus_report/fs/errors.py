"""The faults of data. Only these are ever caught, so a bug of ours never passes for a damaged home."""


class Unreadable(Exception):
    """The message is the cause. It never quotes the content, which may be secret."""


class Missing(Unreadable):
    """No problem in itself: any part of a home may be absent."""
