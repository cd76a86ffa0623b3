"""The one spectrogram routine, shared by training, the blocks and `classify`."""

from collections.abc import Iterator

import numpy as np
import pyfftw
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled
from dronewatch.errors import DronewatchError
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.noise import Levels, levels_from_power
from dronewatch.frames.samples import Samples, halved

Floats = NDArray[np.float32]

# Samples per FFTW call: input and output together take a quarter of a level-2 cache of 1 MB.
BATCH_SAMPLES = 1 << 14
_COMPLEX, _REAL = np.dtype(np.complex64), np.dtype(np.float32)


class Spectrogram:
    """Turns a stream of samples into frames. How the stream is cut never changes a frame."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry, self._length = geometry, geometry.samples
        shape = (max(1, BATCH_SAMPLES // geometry.fft), geometry.fft)
        # A measured plan could differ from run to run, and with it the last bits of a frame.
        self._plan = pyfftw.FFTW(
            pyfftw.zeros_aligned(shape, np.complex64, n=64),
            pyfftw.zeros_aligned(shape, np.complex64, n=64),
            flags=("FFTW_ESTIMATE", "FFTW_DESTROY_INPUT"),
        )
        self._batch = self._plan.input_array.reshape(-1).view(np.float32)
        self._batch_length = self._plan.input_array.size
        self._spectra = self._plan.output_array.view(np.float32)
        hann = np.hanning(geometry.fft + 1)[:-1].astype(np.float32)
        self._window = np.repeat(hann, 2)
        self._power = np.empty((geometry.rows, geometry.fft), np.float32)
        self._kept = np.empty(2 * self._length, np.uint16)
        self._middle = np.zeros((self._length // geometry.fft, 3), np.complex64)
        self.filled = 0
        self.samples: Samples | None = None  # of the frame that came last

    def reset(self) -> None:
        """Drop the unfinished frame."""
        self.filled = 0

    def gather(self, samples: np.ndarray) -> bool:
        """A short cut for I/Q in small pieces: take them if they finish no frame, or say no."""
        count, offset = len(samples), self.filled % self._batch_length
        if self.filled + count >= self._length:
            return False
        if offset + count < self._batch_length:
            _take(_interleaved(samples), self._window, self._batch, self._kept, 2 * self.filled)
            self.filled += count
        else:
            self._add_samples(samples)
        return True

    def feed(self, items: np.ndarray) -> Iterator[Levels]:
        """Yield each frame that these finish: complex samples, int16 pairs or power vectors."""
        is_power = items.dtype == np.float32
        add = self._add_vectors if is_power else self._add_samples
        while len(items):
            items = items[add(items) :]
            if self.filled == self._length:
                power, self._power, self.filled = self._power, np.empty_like(self._power), 0
                self.samples = None
                if not is_power:
                    _remove_offset(self._middle, power)
                    self.samples, self._kept = self._kept.view(np.uint32), np.empty_like(self._kept)
                yield levels_from_power(power, self.geometry.average)

    def _add_samples(self, samples: np.ndarray) -> int:
        """Up to the frame's end. Returns how many that took."""
        fft, size = self.geometry.fft, self._batch_length
        first, end = self.filled, min(self.filled + len(samples), self._length)
        values, at = _interleaved(samples[: end - first]), first
        while at < end:
            start = at - at % size
            stop = min(start + size, self._length)
            part = values[2 * (at - first) : 2 * (stop - first)]
            _take(part, self._window, self._batch, self._kept, 2 * at)
            if stop <= end:
                self._plan.execute()
                _add_power(self._spectra, self._power, self._middle, start // fft)
            at = stop
        self.filled = end
        return end - first

    def _add_vectors(self, vectors: Floats) -> int:
        fft, average = self.geometry.fft, self.geometry.average
        if vectors.shape[1] != fft:
            raise DronewatchError(
                f"The power vectors have {vectors.shape[1]} bins, but at this sample rate the"
                f" model needs {fft}. Set the FFT to that size."
            )
        vectors = vectors[: (self._length - self.filled) // fft]
        if (vectors[0] < 0).any():
            raise DronewatchError(
                "The power vectors hold negative numbers, so they are probably in dB. Give the"
                " framer the squared magnitudes, before any logarithm."
            )
        _add_rows(vectors, self._power, self.filled // fft, average)
        self.filled += vectors.size
        return len(vectors)


def _interleaved(samples: np.ndarray) -> np.ndarray:
    """I and Q in turn."""
    if samples.dtype.kind == "c":
        return np.ascontiguousarray(samples, _COMPLEX).view(_REAL)
    return samples.reshape(-1)


@compiled(nogil=True)
def _add_rows(vectors: Floats, power: Floats, first: int, average: int) -> None:
    for index in range(len(vectors)):
        row, place = divmod(first + index, average)
        if place == 0:
            power[row] = 0
        power[row] += vectors[index]


@compiled(nogil=True)
def _take(
    values: np.ndarray,
    window: Floats,
    batch: Floats,
    kept: NDArray[np.uint16],
    at: int,
) -> None:
    """Window these into the batch, and keep a copy while they are in the cache."""
    done = 0
    while done < len(values):
        phase = (at + done) % len(window)
        count = min(len(window) - phase, len(values) - done)
        source, weights, target = values[done:], window[phase:], batch[(at + done) % len(batch) :]
        copy = kept[at + done :]
        for index in range(count):
            target[index] = source[index] * weights[index]
            copy[index] = halved(source[index])
        done += count


@compiled(nogil=True)
def _add_power(spectra: Floats, power: Floats, middle: NDArray[np.complex64], first: int) -> None:
    """Negative frequencies go first. `middle` gets the three bins that a DC offset reaches."""
    average, negative = len(middle) // len(power), power.shape[1] // 2
    count = min(len(spectra), len(middle) - first)
    squares, done = np.empty(spectra.shape[1], np.float32), 0
    while done < count:
        row, place = divmod(first + done, average)
        stop = min(done + average - place, count)
        _sum_squares(spectra[done:stop], squares)
        if place == 0:
            power[row] = 0
        _add_pairs(squares[len(squares) - 2 * negative :], power[row, :negative])
        _add_pairs(squares, power[row, negative:])
        done = stop
    for index in range(count):
        for column in range(3):
            middle[first + index, column] = complex(
                spectra[index, 2 * column - 2], spectra[index, 2 * column - 1]
            )


@compiled(fastmath={"contract"})
def _sum_squares(rows: Floats, totals: Floats) -> None:
    """Four rows in a pass, because storing the totals takes longer than the sums."""
    totals[:] = 0
    spare = len(rows) % 4
    for row in range(spare):
        for index in range(len(totals)):
            totals[index] += rows[row, index] ** 2
    for row in range(spare, len(rows), 4):
        a, b, c, d = rows[row], rows[row + 1], rows[row + 2], rows[row + 3]
        for index in range(len(totals)):
            totals[index] += a[index] ** 2 + b[index] ** 2 + c[index] ** 2 + d[index] ** 2


@compiled(inline="always")
def _add_pairs(pairs: Floats, totals: Floats) -> None:
    for index in range(len(totals)):
        totals[index] += pairs[2 * index] + pairs[2 * index + 1]


@compiled(nogil=True)
def _remove_offset(middle: NDArray[np.complex64], power: Floats) -> None:
    """Each of the middle bins loses its mean over the frame. Empty or bad rows are left out."""
    average = len(middle) // len(power)
    for column in range(3):
        bins, powers = middle[:, column], power[:, power.shape[1] // 2 - 1 + column]
        live = np.flatnonzero((powers > 0) & np.isfinite(powers))
        total = 0j
        for row in live:
            for index in range(row * average, (row + 1) * average):
                total += bins[index]
        mean = total / max(len(live) * average, 1)
        for row in live:
            powers[row] = 0
            for index in range(row * average, (row + 1) * average):
                powers[row] += (bins[index] - mean).real ** 2 + (bins[index] - mean).imag ** 2
