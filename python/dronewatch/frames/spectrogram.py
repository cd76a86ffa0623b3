"""The one spectrogram routine, shared by training, the blocks and `classify`."""

from collections.abc import Iterator

import numpy as np
import pyfftw
from numba import njit
from numpy.typing import NDArray

from dronewatch.frames.geometry import Geometry
from dronewatch.frames.noise import Levels, levels_from_power

# Samples per FFTW call: input and output together fit a level-2 cache of 1 MB.
BATCH_SAMPLES = 1 << 16


class Spectrogram:
    """Turns a stream of samples into frames. How the stream is cut never changes a frame."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        shape = (max(1, BATCH_SAMPLES // geometry.fft), geometry.fft)
        # A measured plan could differ from run to run, and with it the last bits of a frame.
        self._plan = pyfftw.FFTW(
            pyfftw.zeros_aligned(shape, np.complex64),
            pyfftw.zeros_aligned(shape, np.complex64),
            flags=("FFTW_ESTIMATE", "FFTW_DESTROY_INPUT"),
        )
        self._batch = self._plan.input_array.reshape(-1).view(np.float32)
        self._spectra = self._plan.output_array.view(np.float32)
        hann = np.hanning(geometry.fft + 1)[:-1].astype(np.float32)
        self._window = np.repeat(hann, 2)
        self._power = np.zeros((geometry.rows, geometry.fft), np.float32)
        self.filled = 0

    @property
    def missing(self) -> int:
        """Samples still needed to finish the frame."""
        return self.geometry.samples - self.filled

    def reset(self) -> None:
        """Drop the unfinished frame."""
        self._power[:] = 0
        self.filled = 0

    def feed(self, samples: NDArray[np.complex64]) -> Iterator[Levels]:
        """Yield each frame that these samples finish."""
        fft, average, frame = self.geometry.fft, self.geometry.average, self.geometry.samples
        batch = len(self._batch) // 2
        values = np.ascontiguousarray(samples, np.complex64).view(np.float32)
        while len(values):
            offset = self.filled % batch
            count = min(len(values) // 2, batch - offset, frame - self.filled)
            _apply_window(values[: 2 * count], self._window, self._batch, 2 * offset)
            values = values[2 * count :]
            self.filled += count
            if offset + count == batch or self.filled == frame:
                self._plan.execute()
                spectra = self._spectra[: (offset + count) // fft]
                _add_power(spectra, self._power, self.filled // fft - len(spectra), average)
            if self.filled == frame:
                power, self._power, self.filled = self._power, np.zeros_like(self._power), 0
                yield levels_from_power(power, average)


@njit(cache=True, nogil=True)
def _apply_window(
    values: NDArray[np.float32], window: NDArray[np.float32], batch: NDArray[np.float32], at: int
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
