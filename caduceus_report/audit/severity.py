"""How much a flag or a finding matters."""

from enum import IntEnum


class Severity(IntEnum):
    NOTICE = 0
    WARNING = 1
    FAULT = 2

    @property
    def code(self) -> str:
        """Its name in JSON and on the command line."""
        return self.name.lower()
