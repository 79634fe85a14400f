"""The one expected error."""


class CaduceusError(Exception):
    """Something the user can put right. Its message says in one line what is wrong and what to do."""
