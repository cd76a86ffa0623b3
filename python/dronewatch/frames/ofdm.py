"""Tell whether what fills a frame is an OFDM transmitter, which a spectrogram shows as noise.

Each symbol begins with a copy of its end. So the samples resemble themselves at one lag, and
unlike with an echo, that comes and goes once in each symbol.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from dronewatch.frames.samples import Samples

PIECES, LONGEST_PIECE, BLOCK = 64, 1 << 14, 256
BURST = 2.0  # of a block's power, over the floor's
STRETCHES = 16
SHORTEST_LAG, NEIGHBOURS = 32, 33
LONGEST_PREFIX = 0.3  # of a symbol. What resembles itself more is periodic, as a sweep is.
# Over what chance gives: the correlation at the lag, and the power of its rhythm.
PEAK, RHYTHM = 5.0, 2.0


def is_ofdm(samples: Samples) -> bool:
    length = min(len(samples) // PIECES, LONGEST_PIECE) // BLOCK * BLOCK
    if not length:
        return False
    pieces = _complex(samples[: PIECES * length]).reshape(PIECES, length)
    pieces -= pieces.mean()
    # Bursts above the floor have prefixes of their own.
    powers = (np.abs(blocks := pieces.reshape(-1, BLOCK)) ** 2).mean(axis=1)
    blocks[powers > BURST * np.quantile(powers, 0.01)] = 0
    alike = np.abs(fft.ifft(_mean_spectrum(pieces))[: length // 4])
    chance = ndimage.median_filter(alike, NEIGHBOURS)
    lag = SHORTEST_LAG + int((alike - PEAK * chance)[SHORTEST_LAG:].argmax())
    if not PEAK * chance[lag] < alike[lag] < LONGEST_PREFIX * alike[0]:
        return False
    products = pieces * np.roll(pieces, lag, axis=1).conj()
    # What is the floor never pauses, as traffic under a jammer does.
    sums = products.reshape(STRETCHES, -1).sum(axis=1)
    if (sums / sums.mean()).real.min() < 1 / 3:
        return False
    rhythms = _mean_spectrum(products)
    symbols = slice(int(length / lag / (1 + LONGEST_PREFIX)), length // lag + 2)
    return bool(rhythms[symbols].max() > RHYTHM * np.median(rhythms[: 4 * symbols.stop]))


def _mean_spectrum(pieces: NDArray[np.complex64]) -> NDArray[np.float32]:
    return (np.abs(fft.fft(pieces)) ** 2).mean(axis=0)


def _complex(samples: Samples) -> NDArray[np.complex64]:
    """Not by `unpack`, whose first call would have to be compiled while a radio waits."""
    parts = samples.view(np.uint16).astype(np.uint32) << 16
    return parts.view(np.complex64)
