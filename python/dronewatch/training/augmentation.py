"""More training data: recordings that are retuned, and views that are varied."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from dronewatch.recordings import Capture, Recording
from dronewatch.recordings.recording import Chunks
from dronewatch.separation.views import HOP, RHYTHM, SPECTRUM_COLUMNS, STEPS_PER_DB, View

FAINTEST, DEEPEST_FADE = 12 * STEPS_PER_DB, 15 * STEPS_PER_DB
TONE_STEP = 256


def retuned(recording: Recording, cycles_per_sample: float) -> Recording:
    """As if the receiver had been tuned a little differently."""

    def phasors(samples: np.ndarray) -> np.ndarray:
        return np.exp(2j * np.pi * cycles_per_sample * samples).astype(np.complex64)

    def reader(capture: Capture) -> Chunks:
        position = 0
        for chunk in recording.reader(capture):
            # An outer product, because an exponential for each sample takes longer than a frame.
            coarse = np.arange(position, position + len(chunk), TONE_STEP)
            tone = np.outer(phasors(coarse), phasors(np.arange(TONE_STEP)))
            yield chunk * tone.ravel()[: len(chunk)]
            position += len(chunk)

    return replace(recording, reader=reader)


def varied_view(view: View, rng: Generator) -> View:
    """At another moment, and perhaps fainter, mirrored, or partly hidden."""
    varied, rows, lit = view.copy(), len(view), np.flatnonzero(view[:, HOP])
    varied[:, :RHYTHM] = np.roll(view[:, :RHYTHM], rng.integers(-lit[0], rows - lit[-1]), axis=0)
    spectrum = varied[:, :SPECTRUM_COLUMNS]
    if rng.random() < 0.5:
        fade = int(rng.random() * np.clip(int(spectrum.max()) - FAINTEST, 0, DEEPEST_FADE))
        spectrum -= np.minimum(spectrum, fade)
    if rng.random() < 0.5:
        spectrum[:] = spectrum[:, ::-1]
    if rng.random() < 0.4:
        start, left = rng.integers(rows), varied.copy()
        left[start : start + rng.integers(rows // 2), :RHYTHM] = 0
        return left if left[:, HOP].any() else varied
    return varied
