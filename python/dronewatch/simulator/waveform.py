"""Packets as spectra, which are cheap to move to a channel, filter and resample."""

import math
import threading
from collections import OrderedDict
from dataclasses import dataclass

import numpy as np
from scipy import fft

from dronewatch.simulator.base import Samples, fade
from dronewatch.simulator.modulators import Modulator

CONTENTS = 8
"""How many different contents are made for each kind of packet."""

# Drawn values make endless kinds, from kilobytes to many megabytes each, so bytes are the limit.
KEPT_BYTES = 2**28


@dataclass(frozen=True)
class Waveform:
    """A packet of unit power, with room on both sides for the filters to ring in."""

    spectrum: Samples
    size: int

    def render(self, offset: float, response: Samples) -> Samples:
        """Its samples at `offset` cycles a sample from the centre, through a view's `response`.

        Bins outside the view are dropped, so nothing aliases.
        """
        centre = self.size // 2
        first = centre + round(offset * self.size) - self.spectrum.size // 2
        low, high = np.clip([first, first + self.spectrum.size], 0, self.size)
        gain = response[np.arange(low, high) * response.size // self.size]
        bins = np.zeros(self.size, np.complex64)
        np.multiply(self.spectrum[low - first : high - first], gain, out=bins[low:high])
        return fft.ifft(fft.ifftshift(bins), norm="forward", overwrite_x=True)


def ringing(modulator: Modulator, rate: float) -> int:
    """How many samples a waveform has before its packet, and at least has after it."""
    return max(512, math.ceil(4 * rate / modulator.bandwidth))


class _Recent:
    """Makes waveforms, and keeps those that were used last."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[Modulator, float, int, float], Waveform] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()  # each source block has its own thread

    def __call__(
        self, modulator: Modulator, duration: float, content: int, rate: float
    ) -> Waveform:
        key = modulator, duration, content, rate
        with self._lock:
            if key not in self._kept:
                self._kept[key] = _make(*key)
                self._bytes += self._kept[key].spectrum.nbytes
            self._kept.move_to_end(key)
            waveform = self._kept[key]
            while self._bytes > KEPT_BYTES:
                self._bytes -= self._kept.popitem(last=False)[1].spectrum.nbytes
        return waveform


make_waveform = _Recent()


def _make(modulator: Modulator, duration: float, content: int, rate: float) -> Waveform:
    margin = ringing(modulator, rate)
    size = fft.next_fast_len(math.ceil(duration * rate) + 2 * margin)

    # Two transforms that span the same time share their bin spacing, whatever their rates.
    count = max(1, round(duration * modulator.rate))
    packet = modulator.modulate(count, np.random.default_rng(content))
    spectrum = fft.fftshift(fft.fft(packet, round(size * modulator.rate / rate)))
    bins = np.arange(spectrum.size) - spectrum.size // 2
    half_widths = np.abs(bins, dtype=np.float32) * (2 * rate / size / modulator.bandwidth)
    passed = half_widths < modulator.reach
    spectrum = spectrum[passed] * fade((half_widths[passed] - 1) / (modulator.reach - 1))

    # Whole turns go first, so that single precision will do. It is several times as fast.
    delay = (bins[passed] * margin % size).astype(np.float32) * (2 * math.pi / size)
    spectrum *= np.cos(delay) - 1j * np.sin(delay)
    spectrum *= math.sqrt(duration * rate / size) / np.linalg.norm(spectrum)
    return Waveform(spectrum, size)
