"""Cut runs of samples into frames that know their time and frequency."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dronewatch.core.records import Origin, as_text
from dronewatch.frames.frame import Frame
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
    def __init__(self, geometry: Geometry, run: Run, live: bool = False) -> None:
        self._of_model, self.live = geometry, live
        self._spectrogram = Spectrogram(geometry.at(run.rate_hz, run.source or "The input"))
        self.begin(run)

    @property
    def geometry(self) -> Geometry:
        """Of the frames, which a wider radio makes wider than the model's."""
        return self._spectrogram.geometry

    @property
    def filled(self) -> int:
        """Samples in the unfinished frame."""
        return self._spectrogram.filled

    def begin(self, run: Run) -> None:
        """No frame spans two runs, so an unfinished one is dropped."""
        geometry = self._of_model.at(run.rate_hz, run.source or "The input")
        if geometry.fft != self.geometry.fft:
            self._spectrogram = Spectrogram(geometry)
        self.run = run
        self.resume_at(run.sample_start)

    def resume_at(self, sample: int) -> None:
        """The next frame starts here. What came before is left out."""
        self._frame_start = sample
        self._spectrogram.reset()

    def gather(self, samples: np.ndarray) -> bool:
        """Whether it took these, as it does at little cost if they are few. If not, `feed` them."""
        return self._spectrogram.gather(samples)

    def feed(self, items: np.ndarray) -> Iterator[Frame]:
        """Complex samples, pairs of int16, or vectors of power."""
        for levels in self._spectrogram.feed(items):
            run, count = self.run, self.geometry.samples
            start, self._frame_start = self._frame_start, self._frame_start + count
            place = start, count, run.time_at(start), run.rate_hz, run.freq_hz
            origin = Origin(run.source, len(levels), levels.shape[1], *place, self.live)
            yield Frame(origin, levels, self._spectrogram.samples)
