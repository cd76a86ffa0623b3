"""A frame, and where it came from."""

from dataclasses import dataclass
from typing import NamedTuple

from dronewatch.frames.noise import Levels

# A clock that reads earlier than 2001 counts from a start, not from 1970.
EARLIEST_UTC = 1e9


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


class Frame(NamedTuple):
    origin: Origin
    levels: Levels
