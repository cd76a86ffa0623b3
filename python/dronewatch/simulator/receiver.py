"""The receiver: its view, its noise and its faults."""

import math
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy import fft

from dronewatch.simulator.base import Samples, amplitude, fade
from dronewatch.simulator.impairments import Impairments

BLOCK = 2**16
"""Samples are made in blocks of this size, so that they cannot depend on how they are read."""

BINS = 4096
NOISE_DBFS = -50
ROLL_OFF_POWER = (3, 16)
RIPPLE_DB = (0, 0.7)
RIPPLE_CYCLES = (0.3, 4)
FILTER_SKIRT = (0.03, 0.15)  # of each half of the view
GAIN_DB = (-6, 6)
CUT_OFF_WIDTH = 0.01  # the share of each half of the view in which signals fade to nothing


class Receiver:
    def __init__(
        self,
        freq: float,
        rate: float,
        rng: Generator,
        limits: Impairments | None,
        gain_steps_per_s: float,
    ) -> None:
        self.freq, self.rate, self.limits = freq, rate, limits
        self._rng = rng
        self._gain = 1.0
        self._steps_per_block = gain_steps_per_s * BLOCK / rate

        position = np.linspace(-1, 1, BINS, endpoint=False)
        shape_db = np.zeros(BINS)
        noise_dbfs: float = NOISE_DBFS
        self._tones = np.zeros(BINS, np.complex64)
        self._image = 0j
        self._steps = 0  # of the converter, from zero to full scale
        if limits:
            noise_dbfs = rng.uniform(*limits.noise_dbfs)
            shape_db -= rng.uniform(*limits.roll_off_db) * np.abs(position) ** rng.uniform(
                *ROLL_OFF_POWER
            )
            ripple = np.sin(np.pi * (rng.uniform(*RIPPLE_CYCLES) * position + 2 * rng.random()))
            shape_db += rng.uniform(*RIPPLE_DB) * ripple
            for spur in rng.integers(BINS, size=rng.integers(limits.most_spurs + 1)):
                self._tones[spur] = amplitude(noise_dbfs) * _phasor(limits.spur_db, rng)
            self._tones[0] = amplitude(noise_dbfs) * _phasor(limits.dc_db, rng)
            self._image = _phasor(limits.image_db, rng)
            shape_db -= _filters_db(position, limits, rng)
            self._steps = 2 ** (limits.bits - 1) * limits.sometimes(rng)
            if self._steps:  # nobody sets the gain so low that the noise moves no bit
                noise_dbfs = max(noise_dbfs, -20 * math.log10(self._steps))

        shape = (10 ** (shape_db / 20)).astype(np.float32)
        self.noise_density = amplitude(noise_dbfs) ** 2 / rate
        self.offsets_hz = position * rate / 2
        self.response = shape * fade(1 - (1 - np.abs(position)) / CUT_OFF_WIDTH)
        self._noise_shape = fft.ifftshift(shape) * (amplitude(noise_dbfs) / math.sqrt(BINS))

    def noise(self) -> Samples:
        """The next block of noise, with the DC offset and the spurs."""
        bank = _white_spectra()
        spectra = bank[self._rng.integers(len(bank), size=BLOCK // BINS)]
        spectra *= self._noise_shape
        spectra += self._tones
        return fft.ifft(spectra, norm="forward", overwrite_x=True).ravel()

    def digitise(self, block: Samples) -> None:
        """Apply gain steps, the I/Q image, clipping and rounding, in place."""
        if self._steps_per_block:
            steps = self._rng.integers(BLOCK, size=self._rng.poisson(self._steps_per_block))
            for index, stretch in enumerate(np.split(block, np.sort(steps))):
                if index:
                    self._gain = amplitude(self._rng.uniform(*GAIN_DB))
                stretch *= self._gain
        if self.limits:
            block += self._image * block.conj()
            components = block.view(np.float32)
            if components.max() > 1 or components.min() < -1:  # cheaper than clipping
                np.clip(components, -1, 1, out=components)
            if self._steps:
                components[:] = np.rint(components * self._steps) / self._steps


def _filters_db(position: np.ndarray, limits: Impairments, rng: Generator) -> np.ndarray:
    """The loss across the view, whose edges are at -1 and 1."""
    loss = np.zeros(len(position))
    if limits.sometimes(rng):
        loss += rng.uniform(*limits.droop_db) * np.log(np.sinc(position / 2)) / math.log(2 / np.pi)
    if limits.sometimes(rng):
        beyond = (np.abs(position) - rng.uniform(*limits.passband)) / rng.uniform(*FILTER_SKIRT)
        loss += rng.uniform(*limits.stopband_db) * beyond.clip(0, 1)
    return loss


@cache
def _white_spectra() -> Samples:
    """Two million overlapping stretches of white noise. Picking one is cheaper than drawing it."""
    components = np.random.default_rng(0).standard_normal(2**22, np.float32) * math.sqrt(0.5)
    return sliding_window_view(components.view(np.complex64), BINS)


def _phasor(limits_db: tuple[float, float], rng: Generator) -> complex:
    return complex(amplitude(rng.uniform(*limits_db)) * np.exp(2j * np.pi * rng.random()))
