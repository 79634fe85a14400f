"""What every part of the model is made of."""

from enum import StrEnum
from typing import Annotated, Any, Self

import msgspec

LATEST_TIME = 32_503_680_000  # the year 3000: every platform can still format it
LARGEST_COUNT = 2**63 - 1

Time = Annotated[float, msgspec.Meta(ge=0, le=LATEST_TIME, description="Unix seconds")]
Count = Annotated[int, msgspec.Meta(ge=0, le=LARGEST_COUNT)]
Dollars = Annotated[float, msgspec.Meta(ge=0, le=LARGEST_COUNT)]


class Model(msgspec.Struct, omit_defaults=True, gc=False):
    """A field that has its default value is left out of the JSON. The model holds no cycles, hence `gc=False`."""


class Value(msgspec.Struct, omit_defaults=True, gc=False, frozen=True):
    """A part of the model that never changes, and so can be a key."""


class Word(StrEnum):
    """A word that a snapshot holds and logic reads. One that this release does not know is kept as it was written."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, str):
            return None
        word = str.__new__(cls, value)
        word._name_, word._value_ = "", value
        return word

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return type(self), (self.value,)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def is_known(self) -> bool:
        return bool(self.name)


class Place(Model):
    """A session, and perhaps one message in it, and perhaps one of that message's tool calls."""

    session_id: str
    message: Count | None = None
    call: Count | None = None
