"""The rows that a sensor sends. The hub takes nothing that it could not store and show."""

import json
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from dronewatch.core.names import MAX_LABEL, printable_name
from dronewatch.core.records import LATEST_UTC, LISTENING, STOPPED, Json
from dronewatch.events.health import FAULTS
from dronewatch.fleet.messages import Message, Token
from dronewatch.history.rows import MOST_LEVELS
from dronewatch.recognition.manifest import Kind
from dronewatch.site.database import Count
from dronewatch.site.sightings import Heard, Number

MOST_TEXT, LOUDEST_DB = 5000, 1000


def _known_state(state: str) -> str:
    if state not in (LISTENING, STOPPED, *FAULTS):
        raise ValueError("no such state")
    return state


def _plain_json(heard: Json) -> Json:
    if len(json.dumps(heard, allow_nan=False)) > MOST_TEXT:
        raise ValueError("it is too long")
    if abs(heard["time"] or 0) > LATEST_UTC or abs(heard["snr_db"] or 0) > LOUDEST_DB:
        raise ValueError("a number is out of range")
    return heard


Text = Annotated[str, Field(max_length=MOST_TEXT)]
State = Annotated[str, AfterValidator(_known_state)]
Time = Annotated[float, Field(ge=0, lt=LATEST_UTC)]
Decibels = Annotated[float, Field(gt=-LOUDEST_DB, lt=LOUDEST_DB)]


class Status(Message):
    state: State
    source: Text | None = None
    live: bool = False
    freq_hz: Number | None = None
    rate_hz: Number = 0
    load: Number = 0
    clipping: Number = 0
    frames: Count = 0
    drops: Count = 0
    overflows: Count = 0
    model_version: Count | None = None  # the hub's

    model_config = Message.model_config | {"protected_namespaces": ()}


class OfARun(Message):
    history: Token  # runs count from 1 in each
    run: Count


class RunRow(OfARun):
    table: Literal["runs"]
    status: Status
    age: Number  # seconds, so that the two clocks need not agree


class SpanRow(OfARun):
    table: Literal["spans"]
    number: Count
    source: Text | None
    live: bool
    state: State
    start: Time
    stop: Time
    low: Number
    high: Number


class EventRow(OfARun):
    table: Literal["events"]
    id: Count
    key: Annotated[str, Field(max_length=2 * MAX_LABEL)]
    label: Annotated[str, AfterValidator(lambda label: label and printable_name(label))]
    kind: Kind
    source: Text | None
    live: bool
    start: Time
    first_time: Time
    last_time: Time
    low: Number
    high: Number
    snr: Decibels
    peak: Decibels
    frames: Count
    levels: Annotated[list[tuple[Count, Decibels]], Field(max_length=MOST_LEVELS)]
    ending: Literal["gone", "stopped"] | None


class PictureRow(Message):
    table: Literal["pictures"]
    id: Count  # its event's
    picture: bytes


class UnknownRow(Message):
    """No embedding, because the hub makes its own."""

    frame: Count
    heard: Annotated[Heard, AfterValidator(_plain_json)]
    view: bytes


HistoryRow = RunRow | SpanRow | EventRow | PictureRow
HISTORY_ROW: TypeAdapter[Any] = TypeAdapter(Annotated[HistoryRow, Field(discriminator="table")])
