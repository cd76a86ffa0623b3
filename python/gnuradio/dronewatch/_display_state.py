"""What the display has been told. Message handlers add to it, and the GUI thread reads it.

All is checked on the way in, because an exception in the GUI thread aborts the process.
"""

import threading
from typing import Annotated, Any

import pmt
from gnuradio.dronewatch._messages import from_pmt, record_from_pmt
from gnuradio.dronewatch._playlist import Links, Playlist, Scene
from pydantic import BaseModel, Field, PositiveInt, TypeAdapter

from dronewatch.core.records import LISTENING, STOPPED, Event, FrameRecord, Origin
from dronewatch.frames.geometry import MAX_COLUMNS
from dronewatch.outputs.text import readable_line

# A picture waits here while its frame goes through the chain, which holds about 40.
MOST_UNMATCHED, MOST_UNMATCHED_BYTES = 256, 128 << 20
MOST_EVENTS = 200

FrameKey = tuple[str | None, int | None]
Time = Annotated[float, Field(lt=1e11)]  # a date can still be made of it
Edge = Annotated[int, Field(ge=0, le=MAX_COLUMNS)]


class Scales(BaseModel):
    """What the display needs of a picture's origin."""

    rows: PositiveInt
    columns: PositiveInt
    sample_count: PositiveInt
    time: Time
    rate_hz: float = Field(ge=1, lt=1e12)
    freq_hz: float | None = Field(gt=-1e12, lt=1e12)


# The parts of a record that a widget could not draw if they were out of range.
BOXES = TypeAdapter(list[tuple[Edge, Edge, Edge, Edge]])
TIME: TypeAdapter[float] = TypeAdapter(Time)


class DisplayState:
    def __init__(self, hold: float) -> None:
        self.status, self.is_faulty = "", False
        self._lock = threading.Lock()
        self._playlist = Playlist(hold)
        self._pictures: dict[FrameKey, tuple[Origin, Any]] = {}
        self._links: dict[FrameKey, Links] = {}
        self._events: dict[int, Event] = {}

    def add_picture(self, pdu: Any) -> None:
        """Its bytes stay packed, since most pictures are never drawn."""
        origin = _origin_of(pdu)
        key = origin.source, origin.sample_start
        room = min(MOST_UNMATCHED, MOST_UNMATCHED_BYTES // (origin.rows * origin.columns) + 1)
        with self._lock:
            self._pictures[key] = origin, pdu
            _keep_latest(self._pictures, room)
            self._match(key)

    def add_record(self, message: Any) -> None:
        record = FrameRecord.from_dict(record_from_pmt(message))
        key = record.source, record.sample_start
        links: Links = {}
        for detection in record.detections:
            links.setdefault(detection.label, []).extend(BOXES.validate_python(detection.boxes))
        with self._lock:
            self._links[key] = links
            _keep_latest(self._links, MOST_UNMATCHED)
            self._match(key)

    def add_event(self, message: Any) -> None:
        event = Event.from_dict(record_from_pmt(message))
        TIME.validate_python(event.first_time)
        with self._lock:
            self._events[event.id] = event
            if event.event == "gone":
                del self._events[event.id]
            _keep_latest(self._events, MOST_EVENTS)

    def set_status(self, message: Any) -> None:
        status = record_from_pmt(message)
        self.status = readable_line(status)
        self.is_faulty = status.get("state", LISTENING) not in (LISTENING, STOPPED)

    def stop(self) -> None:
        with self._lock:
            self.status, self.is_faulty = STOPPED, False
            self._events.clear()

    def scene_at(self, now: float) -> Scene | None:
        with self._lock:
            return self._playlist.scene_at(now)

    def events(self) -> list[Event]:
        with self._lock:
            return list(self._events.values())

    def _match(self, key: FrameKey) -> None:
        """Either half may come first, because each has a thread of its own."""
        if key in self._pictures and key in self._links:
            self._playlist.add(Scene(*self._pictures.pop(key), self._links.pop(key)))


def _origin_of(pdu: Any) -> Origin:
    if not pmt.is_pdu(pdu) or not pmt.is_u8vector(pmt.cdr(pdu)):
        raise ValueError("not a PDU of bytes")
    facts = dict(from_pmt(pmt.car(pdu)))
    scales = Scales.model_validate(facts, strict=True)
    if scales.rows * scales.columns != pmt.length(pmt.cdr(pdu)):
        raise ValueError("not of the size that it says")
    return Origin(**facts)


def _keep_latest(items: dict[Any, Any], count: int) -> None:
    while len(items) > count:
        del items[next(iter(items))]
