"""The one expected error."""


class CaduceusError(Exception):
    """Something the user can put right. The message is one line that names the cause and the remedy."""
