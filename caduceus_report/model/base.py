"""What every part of the model is made of."""

from typing import Annotated

import msgspec

LATEST_TIME = 32_503_680_000  # the year 3000: every platform can still format it
LARGEST_COUNT = 2**63 - 1

Time = Annotated[float, msgspec.Meta(ge=0, le=LATEST_TIME, description="Unix seconds")]
Count = Annotated[int, msgspec.Meta(ge=0, le=LARGEST_COUNT)]
Dollars = Annotated[float, msgspec.Meta(ge=0, le=LARGEST_COUNT)]


class Model(msgspec.Struct, omit_defaults=True, gc=False):
    """A field that has its default value is left out of the JSON. The model holds no cycles, hence `gc=False`."""


class Place(Model):
    """A session, and perhaps one message in it, and perhaps one of that message's tool calls."""

    session_id: str
    message: Count | None = None
    call: Count | None = None
