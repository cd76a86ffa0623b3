"""What a hub and its sensors send: deflated JSON, of a limited size."""

import zlib
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from dronewatch.core.records import Json

HUB = "hub"  # in the place of a sensor's name
MODEL, PIECES, ANSWERS = "model", "pieces", "answers"
# Mosquitto 2.1 hangs up on a packet of over 2 MB.
MOST_BYTES, MOST_INFLATED = 1_000_000, 2_000_000
MOST_ROWS = 100

Token = Annotated[str, Field(pattern="^[0-9a-f]{8,32}$")]
Parsed = TypeVar("Parsed", bound=BaseModel)


class Oversized(ValueError):
    """A message is over the limits."""


class Message(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class Batch(Message):
    """The hub answers with its token once the rows are stored. Each row is checked by itself, so
    that a bad one cannot hold up the rest for ever."""

    token: Token
    rows: Annotated[list[Json], Field(max_length=MOST_ROWS)]


def encode(message: BaseModel) -> bytes:
    return zlib.compress(message.model_dump_json().encode())


def decode(kind: type[Parsed], payload: bytes) -> Parsed:
    """Raises ValueError."""
    return kind.model_validate_json(inflated(payload))


def inflated(payload: bytes) -> bytes:
    if len(payload) > MOST_BYTES:
        raise Oversized
    stream = zlib.decompressobj()
    try:
        data = stream.decompress(payload, MOST_INFLATED)
    except zlib.error as error:
        raise ValueError("it is not deflated") from error
    if not stream.eof:
        raise Oversized if stream.unconsumed_tail else ValueError("it is cut short")
    return data
