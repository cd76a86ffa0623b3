"""Cut runs of samples into frames that know their time and frequency."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dronewatch.frames.frame import Frame, Origin, as_text
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.spectrogram import Spectrogram
from dronewatch.recordings import Capture, Recording


@dataclass(frozen=True)
class Run:
    """Samples with no gap or retune among them, described at the first."""

    source: str | None
    sample_start: int
    time: float
    rate_hz: float
    freq_hz: float | None

    @classmethod
    def of(cls, recording: Recording, capture: Capture) -> "Run":
        time = capture.sample_start / recording.rate if capture.time is None else capture.time
        return cls(
            as_text(recording.source), capture.sample_start, time, recording.rate, capture.freq
        )

    def time_at(self, sample: int) -> float:
        return self.time + (sample - self.sample_start) / self.rate_hz


class Framer:
    def __init__(self, geometry: Geometry, run: Run) -> None:
        self.geometry = geometry
        self._spectrogram = Spectrogram(geometry)
        self.begin(run)

    @property
    def missing(self) -> int:
        """Samples still needed to finish the frame."""
        return self._spectrogram.missing

    def begin(self, run: Run) -> None:
        """No frame spans two runs, so an unfinished one is dropped."""
        self.geometry.check_rate(run.rate_hz, run.source or "The input")
        self.run = run
        self._frame_start = run.sample_start
        self._spectrogram.reset()

    def feed(self, samples: NDArray[np.complex64]) -> Iterator[Frame]:
        run, count = self.run, self.geometry.samples
        for levels in self._spectrogram.feed(samples):
            start, self._frame_start = self._frame_start, self._frame_start + count
            origin = Origin(run.source, start, count, run.time_at(start), run.rate_hz, run.freq_hz)
            yield Frame(origin, levels)
