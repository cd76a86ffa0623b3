"""The one spectrogram routine, shared by training, the blocks and `classify`."""

from collections.abc import Iterator

import numpy as np
import pyfftw
from numba import njit
from numpy.typing import NDArray

from dronewatch.errors import DronewatchError
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.noise import Levels, levels_from_power

# Samples per FFTW call: input and output together take half of a level-2 cache of 1 MB.
BATCH_SAMPLES = 1 << 15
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
        self._power = np.zeros((geometry.rows, geometry.fft), np.float32)
        self.filled = 0

    def reset(self) -> None:
        """Drop the unfinished frame."""
        if self.filled:
            self._power[:], self.filled = 0, 0

    def gather(self, samples: np.ndarray) -> bool:
        """A short cut for I/Q in small pieces: take them if they finish no frame, or say no."""
        count, offset = len(samples), self.filled % self._batch_length
        if self.filled + count >= self._length:
            return False
        if offset + count < self._batch_length:
            _apply_window(_interleaved(samples), self._window, self._batch, 2 * offset)
            self.filled += count
        else:
            self._add_samples(samples)
        return True

    def feed(self, items: np.ndarray) -> Iterator[Levels]:
        """Yield each frame that these finish: complex samples, int16 pairs or power vectors."""
        add = self._add_vectors if items.dtype == np.float32 else self._add_samples
        while len(items):
            items = items[add(items) :]
            if self.filled == self._length:
                power, self._power, self.filled = self._power, np.zeros_like(self._power), 0
                yield levels_from_power(power, self.geometry.average)

    def _add_samples(self, samples: np.ndarray) -> int:
        """Up to the frame's end. Returns how many that took."""
        fft, average, frame = self.geometry.fft, self.geometry.average, self._length
        batch, first = self._batch_length, self.filled
        end = min(first + len(samples), frame)
        values = _interleaved(samples[: end - first])
        while self.filled < end:
            offset = self.filled % batch
            count = min(end - self.filled, batch - offset)
            _apply_window(values[: 2 * count], self._window, self._batch, 2 * offset)
            values = values[2 * count :]
            self.filled += count
            if offset + count == batch or self.filled == frame:
                self._plan.execute()
                spectra = self._spectra[: (offset + count) // fft]
                _add_power(spectra, self._power, self.filled // fft - len(spectra), average)
        return end - first

    def _add_vectors(self, vectors: NDArray[np.float32]) -> int:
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


@njit(cache=True, nogil=True)
def _add_rows(
    vectors: NDArray[np.float32], power: NDArray[np.float32], first: int, average: int
) -> None:
    for index in range(len(vectors)):
        power[(first + index) // average] += vectors[index]


@njit(cache=True, nogil=True)
def _apply_window(
    values: np.ndarray, window: NDArray[np.float32], batch: NDArray[np.float32], at: int
) -> None:
    done = 0
    while done < len(values):
        phase = (at + done) % len(window)
        count = min(len(window) - phase, len(values) - done)
        source, weights, target = values[done:], window[phase:], batch[at + done :]
        for index in range(count):
            target[index] = source[index] * weights[index]
        done += count


@njit(cache=True, nogil=True)
def _add_power(
    spectra: NDArray[np.float32], power: NDArray[np.float32], first: int, average: int
) -> None:
    """Negative frequencies go first."""
    negative = power.shape[1] // 2
    for index in range(len(spectra)):
        spectrum, row = spectra[index], power[(first + index) // average]
        _add_squares(spectrum[len(spectrum) - 2 * negative :], row[:negative])
        _add_squares(spectrum, row[negative:])


@njit(cache=True, inline="always")
def _add_squares(pairs: NDArray[np.float32], totals: NDArray[np.float32]) -> None:
    for index in range(len(totals)):
        real, imaginary = pairs[2 * index], pairs[2 * index + 1]
        totals[index] += real * real + imaginary * imaginary
