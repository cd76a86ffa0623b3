"""A frame, and where it came from."""

import os
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from dronewatch.frames.geometry import Geometry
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
    """What is known of a frame besides its pixels. A ready spectrogram has only a source."""

    source: str | None
    sample_start: int | None = None
    sample_count: int | None = None
    time: float | None = None  # POSIX UTC if the input has a clock, else from its start
    rate_hz: float | None = None
    freq_hz: float | None = None

    def column_edge_hz(self, column: float, columns: int) -> float | None:
        """An offset from the centre, if the centre is not known."""
        if self.rate_hz is None:
            return None
        return (self.freq_hz or 0) + (column - 0.5 - columns // 2) * self.rate_hz / columns

    def pixels(self, box: Box, geometry: Geometry) -> tuple[slice, slice]:
        """The rows and columns of this frame that a box touches."""
        assert self.sample_start is not None and self.rate_hz is not None
        first, per_row = box.sample_start - self.sample_start, geometry.fft * geometry.average
        rows = slice(max(first // per_row, 0), max((first + box.sample_count) // per_row + 1, 0))
        if box.freq_low_hz is None or box.freq_high_hz is None:
            return rows, slice(None)
        low, high = (
            round((edge - (self.freq_hz or 0)) / self.rate_hz * geometry.fft) + geometry.fft // 2
            for edge in (box.freq_low_hz, box.freq_high_hz)
        )
        return rows, slice(max(low - 1, 0), max(high + 2, 0))


class Frame(NamedTuple):
    origin: Origin
    levels: Levels
