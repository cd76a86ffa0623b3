"""A frame, and where it came from."""

import os
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from dronewatch.frames.noise import Levels

# A clock that reads earlier than 2001 counts from a start, not from 1970.
EARLIEST_UTC = 1e9


def as_text(file_name: str) -> str:
    """A name in another encoding than UTF-8 is not text that PMT or JSON can carry."""
    return os.fsencode(file_name).decode(errors="backslashreplace")


class Box(Protocol):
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
class Origin:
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

    def column_edge_hz(self, column: float) -> float | None:
        """An offset from the centre, if the centre is not known."""
        if self.rate_hz is None:
            return None
        bins = column - 0.5 - self.columns // 2
        return (self.freq_hz or 0) + bins * self.rate_hz / self.columns

    def pixels(self, box: Box) -> tuple[slice, slice]:
        """The rows and columns of this frame that a box touches."""
        assert self.sample_start is not None and self.sample_count and self.rate_hz
        first, per_row = box.sample_start - self.sample_start, self.sample_count // self.rows
        rows = slice(max(first // per_row, 0), max((first + box.sample_count) // per_row + 1, 0))
        if box.freq_low_hz is None or box.freq_high_hz is None:
            return rows, slice(None)
        low, high = (
            round((edge - (self.freq_hz or 0)) / self.rate_hz * self.columns) + self.columns // 2
            for edge in (box.freq_low_hz, box.freq_high_hz)
        )
        return rows, slice(max(low - 1, 0), max(high + 2, 0))


class Frame(NamedTuple):
    origin: Origin
    levels: Levels
