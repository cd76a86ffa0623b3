"""What the library answers with. A record's fields are the keys of its JSON."""

import functools
import os
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Protocol, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from dronewatch.core.validation import first_fault
from dronewatch.errors import DronewatchError

Json = dict[str, Any]
# Each is a start row, a stop row, a low column and a high column.
Boxes = list[Annotated[list[int], Field(min_length=4, max_length=4)]]
# Each is a whole second since an event's first time, and the highest SNR in that second.
Levels = list[Annotated[list[float], Field(min_length=2, max_length=2)]]
EventKind = Literal["appeared", "updated", "gone"]
# A sensor's state is one of these, or the name of a fault.
LISTENING, STOPPED = "listening", "stopped"
# The faults that a frame can show.
NO_SIGNAL, STUCK, CLIPPING = "no_signal", "stuck", "clipping"
JAMMED, MASKED = "jammed", "masked"
EMITTERS = "detections", "candidates"  # the keys of a frame's record that list them
Self = TypeVar("Self", bound="Record")

# A burst that comes within this many columns of the band's edge may go on beyond it.
EDGE_COLUMNS = 2
# A clock that reads earlier than 2001 counts from a start, not from 1970. One that reads later
# than this century has gone wild.
EARLIEST_UTC, LATEST_UTC = 1e9, 4.1e9


def as_text(file_name: str) -> str:
    """A name in another encoding than UTF-8 is not text that PMT or JSON can carry."""
    return os.fsencode(file_name).decode(errors="backslashreplace")


def is_cut(box: list[int], columns: int) -> bool:
    """By the edge of the band."""
    return box[2] <= EDGE_COLUMNS or box[3] >= columns - EDGE_COLUMNS


def is_utc(time: float | None) -> bool:
    return EARLIEST_UTC <= (time or 0) < LATEST_UTC


class MalformedRecord(DronewatchError, ValueError):
    """A dictionary lacks a key of the record, or holds a wrong type."""


class Record:
    def to_dict(self) -> Json:
        """As plain values, which `json.dumps` takes."""
        return dict(vars(self))

    @classmethod
    def from_dict(cls: type[Self], values: Json) -> Self:
        """Keys that the record does not have are passed over."""
        try:
            return _adapter(cls).validate_python(values)
        except ValidationError as error:
            raise MalformedRecord(f"That is no {cls.__name__}: {first_fault(error)}.") from None


_adapter: Any = functools.cache(TypeAdapter)


class Region(Protocol):
    """A stretch of samples, and of frequency if its edges are known."""

    @property
    def sample_start(self) -> int: ...
    @property
    def sample_count(self) -> int: ...
    @property
    def freq_low_hz(self) -> float | None: ...
    @property
    def freq_high_hz(self) -> float | None: ...


@dataclass(frozen=True)
class Origin(Record):
    """What is known of a frame besides its pixels. A ready spectrogram has a source and a size."""

    source: str | None
    rows: int
    columns: int
    sample_start: int | None = None
    sample_count: int | None = None
    time: float | None = None  # POSIX UTC if the input has a clock, else from its start
    rate_hz: float | None = None
    freq_hz: float | None = None
    live: bool = False  # from a radio, which cannot be made to wait
    fault: str | None = None  # of the sensor, which may hide a link in this frame
    floor_rise_db: float | None = None  # over the usual, in a frame that is jammed or masked

    def column_edge_hz(self, column: float) -> float | None:
        """An offset from the centre, if the centre is not known."""
        if self.rate_hz is None:
            return None
        bins = column - 0.5 - self.columns // 2
        return (self.freq_hz or 0) + bins * self.rate_hz / self.columns

    def pixels(self, region: Region) -> tuple[slice, slice]:
        """The rows and columns of this frame that a region touches."""
        assert self.sample_start is not None and self.sample_count and self.rate_hz
        first, per_row = region.sample_start - self.sample_start, self.sample_count // self.rows
        rows = slice(max(first // per_row, 0), max((first + region.sample_count) // per_row + 1, 0))
        if region.freq_low_hz is None or region.freq_high_hz is None:
            return rows, slice(None)
        # SigMF wants them on the air, but some tools write offsets from the centre.
        is_offset = abs(region.freq_high_hz) < self.rate_hz < (self.freq_hz or 0) / 2
        centre = 0 if is_offset else self.freq_hz or 0
        low, high = (
            round((edge - centre) / self.rate_hz * self.columns) + self.columns // 2
            for edge in (region.freq_low_hz, region.freq_high_hz)
        )
        return rows, slice(max(low - 1, 0), max(high + 2, 0))


@dataclass(frozen=True)
class Detection(Record):
    """One emitter in one frame. What a ready spectrogram cannot say is None."""

    label: str | None  # None for an unknown
    score: float  # below 1 is accepted
    margin: Annotated[float, Field(ge=1)]
    freq_low_hz: float | None
    freq_high_hz: float | None
    snr_db: float | None
    boxes: Annotated[Boxes, Field(min_length=1)] = field(hash=False)
    nearest: str | None = None  # the link that it is nearest to, or None for ambient traffic
    ambience: float = 0.0  # the logit that it is ambient traffic or noise, by its bursts alone
    friendly: bool = False  # its class is of the site's own aircraft
    # What its class is known by under any name: its own id, and those merged into it.
    class_ids: list[str] = field(default_factory=list, hash=False)

    def to_dict(self) -> Json:
        return vars(self) | {"boxes": list(map(list, self.boxes)), "class_ids": [*self.class_ids]}


@dataclass(frozen=True)
class Candidate(Record):
    """An emitter that one frame cannot tell from ambient traffic. Many frames may."""

    score: float
    snr_db: float
    boxes: Annotated[Boxes, Field(min_length=1)] = field(hash=False)

    def to_dict(self) -> Json:
        return vars(self) | {"boxes": list(map(list, self.boxes))}


@dataclass(frozen=True, kw_only=True)
class FrameRecord(Origin):
    """What was heard in one frame, strongest first. Ambient traffic is no detection."""

    detections: list[Detection] = field(hash=False)
    candidates: list[Candidate] = field(default_factory=list, hash=False)

    def to_dict(self) -> Json:
        return vars(self) | {key: [one.to_dict() for one in getattr(self, key)] for key in EMITTERS}


@dataclass(frozen=True)
class Event(Record):
    """A link has appeared, is still there, or is gone. Its `id` stays the same."""

    event: EventKind
    id: int
    label: str | None  # None for an unknown
    source: str | None
    time: float
    first_time: float
    last_time: float
    freq_low_hz: float
    freq_high_hz: float
    snr_db: float
    frames: int
    live: bool
    state: str = LISTENING  # the sensor's
    sensor: str | None = None  # its name
    friendly: bool = False
    peak_snr_db: float | None = None
    levels: Levels = field(default_factory=list, hash=False)  # since its last message
