"""Fill a clip that is shorter than a frame up to one, with its own receiver's noise.

Zeros would turn each spur into a burst and raise the measured floor over weak signals. Repeating
the clip would give its bursts a rhythm that they never had.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage, special

from dronewatch.frames.geometry import Geometry
from dronewatch.frames.noise import QUIET_BAND
from dronewatch.recordings import Capture, Recording
from dronewatch.recordings.recording import Chunks

Signal = NDArray[np.complex64]

QUIET_TIME = 0.15
# Ratios of power. What never pauses is a spur if it is narrow, else a signal if over the ripple.
SPUR_SEARCH, SPUR, RIPPLE = 9, 2.0, 2.5


@dataclass(frozen=True)
class Padded(Recording):
    """Each capture is played as a frame at least. Its own chunks stay the true samples."""

    geometry: Geometry = field(kw_only=True)


def played(recording: Recording, capture: Capture) -> Chunks:
    """The chunks to make frames of."""
    chunks = recording.chunks(capture)
    if isinstance(recording, Padded):
        # Held back, because a pipe shows only at its end whether it was a clip.
        start, count = np.empty(recording.geometry.samples, np.complex64), 0
        for chunk in chunks:
            if count + len(chunk) >= len(start):
                yield start[:count]
                yield chunk
                break
            start[count : count + len(chunk)] = chunk
            count += len(chunk)
            yield chunk[:0]
        else:
            yield pad(start[:count], recording.geometry) if count else start[:0]
    yield from chunks


def pad(clip: Signal, geometry: Geometry) -> Signal:
    """The padding begins with an FFT, so that none sees the joint."""
    size = geometry.fft
    blocks = clip[: len(clip) // size * size].reshape(-1, size)
    frame = np.zeros(geometry.samples, np.complex64)
    if len(sound := blocks[np.isfinite(blocks).all(axis=1)].astype(complex)):
        means = sound.mean(axis=1)
        offset = complex(np.median(means.real), np.median(means.imag))
        spectra = fft.fftshift(fft.fft((sound - offset) * np.hanning(size + 1)[:-1]), axes=1)
        floor, spurs = _floor(np.abs(spectra) ** 2 / (3 / 8 * size), geometry.average)
        gains = np.sqrt(fft.ifftshift(floor.repeat(len(frame) // size)) / 2).astype(np.float32)
        white = np.random.default_rng(0).standard_normal(2 * len(frame), np.float32)
        frame = fft.ifft(white.view(np.complex64) * gains, norm="ortho") + np.complex64(offset)
        for column in spurs:
            frame += _tone(spectra[:, column], column - size // 2, size, len(frame))
    frame[: blocks.size] = blocks.ravel()
    return frame


def _tone(values: NDArray[np.complex128], place: int, size: int, count: int) -> Signal:
    """The one that gave these values in a bin of successive FFTs."""
    beside = np.angle(np.vdot(values[:-1], values[1:])) / (2 * np.pi)
    amplitude = np.median(np.abs(values)) / (size / 2 * np.sinc(beside) / (1 - beside**2))
    return amplitude * np.exp(2j * np.pi * (place + beside) / size * np.arange(count))


def _floor(power: NDArray[np.float64], average: int) -> tuple[NDArray[np.float64], list[int]]:
    """The power of the noise in each column, and the columns of the spurs."""
    average = min(average, len(power))
    rows = np.lib.stride_tricks.sliding_window_view(power, average, axis=0).mean(axis=-1)
    share = max(QUIET_TIME, 1 / (len(power) // average + 1))
    quiet = np.quantile(rows, QUIET_TIME if share == QUIET_TIME else 0, axis=0)
    floors = quiet * average / special.gammaincinv(average, share)
    smooth = ndimage.median_filter(floors, SPUR_SEARCH, mode="nearest")
    band = np.quantile(smooth, QUIET_BAND)
    is_spur = (floors > SPUR * smooth) & (floors == ndimage.maximum_filter1d(floors, 3))
    is_signal = smooth > RIPPLE * band
    return np.where(is_signal, band, smooth), np.flatnonzero(is_spur & ~is_signal).tolist()
