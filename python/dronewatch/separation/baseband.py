"""One emitter's own samples: cut out in time, filtered, and moved to zero frequency.

Its boxes only say where to look. The band and the moments are measured again inside them, so it
does not matter whether they are tight or loose, or hold single pulses or whole trains.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled
from dronewatch.frames.decibels import to_power
from dronewatch.frames.noise import Levels
from dronewatch.frames.samples import Samples, unpack

Boxes = NDArray[np.int32]
Signal = NDArray[np.complex64]

# In the model's samples: the most that is read, and the longest lag that can be measured.
MAX_READ, MAX_LAG = 1 << 16, 1 << 11
POINTS = 7680  # an FFT of 8192 takes half as long again
# A band leaves out this share of the energy on each side.
SKIRT = 0.05
# The filter is wider than the band, and passes keying of this many cycles to a row.
WIDER, CYCLES_PER_ROW = 1.3, 8
OVERSAMPLING, FILTER_CYCLES = 1.5, 3
LANES = 8  # a filter of a multiple of this is as quick as one that is shorter
LIT = 1 / 8  # of a strong row's power
START, STOP, CENTRE, WIDTH, SNR = range(5)


class Baseband(NamedTuple):
    """Some of its transmissions in a row, with `MAX_LAG` of zeros after each."""

    signal: Signal  # of `POINTS` points
    spans: NDArray[np.int64]  # each transmission's first point, and the one after its last
    step: float  # the model's samples in a point
    width: float  # of the emitter, in cycles a point
    passband: float  # the same of the filter
    snr: float  # in the passband, as a ratio


def baseband(samples: Samples, levels: Levels, boxes: Boxes, fft: int) -> Baseband:
    """`fft` is the model's. A wider radio's frame has more columns, and more samples in a row."""
    return Baseband(*_baseband(samples, levels, boxes, levels.shape[1] / fft))


@compiled(nogil=True)
def _baseband(samples: Samples, levels: Levels, boxes: Boxes, ratio: float) -> tuple:
    rows, columns = levels.shape
    per_row, lag = len(samples) // rows, int(MAX_LAG * ratio)
    found = _transmissions(levels, boxes, -(-lag // per_row), int(MAX_READ * ratio) // per_row + 1)
    width = found[0, WIDTH]
    passband = min(WIDER * width + 1 + CYCLES_PER_ROW * columns / per_row, columns) / columns
    step = max(int(1 / (OVERSAMPLING * passband)), math.ceil(ratio / 2))
    taps = _low_pass(passband)

    signal, spans = np.zeros(POINTS, np.complex64), np.zeros((len(found), 2), np.int64)
    count, used, pause = 0, 0, lag // step + 2
    room = min(POINTS - pause, int(MAX_READ * ratio) // step)
    for one in found:
        first, length = int(one[START]) * per_row, int(one[STOP] - one[START]) * per_row
        points = min((length - len(taps)) // step + 1, room - used)
        if points > 1 and width / 2 <= one[WIDTH] <= 2 * width:
            # Of a long one the middle, because a preamble is not like the rest.
            first += (length - len(taps) - (points - 1) * step) // 2
            cycles = (one[CENTRE] - 0.5 - columns // 2) / columns
            _tune(samples[first:], cycles, taps, step, signal[used : used + points])
            spans[count] = used, used + points
            count, used = count + 1, used + points + pause
    share = width / columns
    snr = found[0, SNR] * share / passband
    return signal, spans[:count], step / ratio, share * step, passband * step, snr


@compiled()
def _transmissions(levels: Levels, boxes: Boxes, gap: int, enough: int) -> NDArray[np.float64]:
    """Runs of lit rows with no longer gap, and the band of each. The longest comes first."""
    regions, found, total = _regions(boxes, gap), [], 0
    for index in np.argsort(regions[:, 0] - regions[:, 1], kind="mergesort"):
        start, stop, low, high = regions[index]
        low, stop = max(low - 1, 0), min(stop, start + 4 * enough)
        excess = _excess(levels[start:stop, low : high + 1], boxes, start, low)
        lower, upper = _band(excess)
        powers = np.maximum(excess[:, int(lower) : math.ceil(upper)].sum(axis=1), 1e-6)
        strong = (powers * powers).sum() / powers.sum()
        lit, first = start + np.flatnonzero(powers >= LIT * strong), 0
        band = low + (lower + upper) / 2, upper - lower, strong / (upper - lower)
        for last in range(len(lit)):
            if last + 1 == len(lit) or lit[last + 1] - lit[last] > gap + 1:
                found.append((float(lit[first]), lit[last] + 1.0, *band))
                first, total = last + 1, total + lit[last] + 1 - lit[first] + gap
        if total >= enough:
            break
    table = np.array(found)
    return table[np.argsort(table[:, START] - table[:, STOP], kind="mergesort")]


@compiled()
def _regions(boxes: Boxes, gap: int) -> Boxes:
    """Boxes that follow each other on a channel are joined, and so are the tones of one signal."""
    regions, count = np.empty_like(boxes), 0
    for index in np.argsort(boxes[:, 0], kind="mergesort"):
        start, stop, low, high = boxes[index]
        for earlier in range(count - 1, -1, -1):
            first, last, lowest, highest = regions[earlier]
            follows = start - last <= gap and low < highest and high > lowest
            if follows or min(stop, last) - start > min(stop - start, last - first) / 2:
                regions[earlier] = first, max(stop, last), min(low, lowest), max(high, highest)
                break
        else:
            regions[count], count = boxes[index], count + 1
    return regions[:count]


@compiled(fastmath=True)
def _excess(levels: Levels, boxes: Boxes, top: int, left: int) -> NDArray[np.float32]:
    """Power over the noise in a part of the frame, with that corner. Only in or beside a box."""
    excess = np.zeros(levels.shape, np.float32)
    for start, stop, low, high in boxes:
        columns = slice(max(low - 1 - left, 0), max(high + 1 - left, 0))
        for row in range(max(start - top, 0), min(stop - top, len(levels))):
            source, target = levels[row, columns], excess[row, columns]
            for column in range(len(source)):
                target[column] = to_power(source[column]) - np.float32(1)
    return excess


@compiled(fastmath=True)
def _band(excess: NDArray[np.float32]) -> tuple[float, float]:
    spectrum = np.zeros(excess.shape[1] + 1, np.float32)
    for row in excess:
        for column in range(len(row)):
            spectrum[column + 1] += row[column]
    shares = np.cumsum(np.maximum(spectrum.astype(np.float64), 1e-3))
    edges = np.arange(len(shares)) * 1.0
    lower, upper = np.interp(np.array([SKIRT, 1 - SKIRT]) * shares[-1], shares, edges)
    return lower, upper


@compiled()
def _low_pass(passband: float) -> NDArray[np.float64]:
    count = LANES * max(round(FILTER_CYCLES / passband / LANES), 1)
    times = np.arange(count) - (count - 1) / 2
    return np.sinc(passband * times) * np.cos(np.pi * times / (count + 1)) ** 2


@compiled(fastmath=True)
def _tune(samples: Samples, cycles: float, taps: np.ndarray, step: int, out: Signal) -> None:
    """Filter around this frequency, keep every `step`th sample, and only then shift those."""
    turned = taps * np.exp(-2j * np.pi * cycles * np.arange(len(taps)))
    cosines, sines = turned.real.astype(np.float32), turned.imag.astype(np.float32)
    total = 0j
    for point in range(len(out)):
        real, imaginary, words = np.float32(0), np.float32(0), samples[point * step :]
        for tap in range(len(taps)):
            i, q = unpack(words[tap])
            real += i * cosines[tap] - q * sines[tap]
            imaginary += i * sines[tap] + q * cosines[tap]
        out[point] = complex(real, imaginary)
        total += out[point]
    # Before the shift, a receiver's DC offset is still a constant.
    offset, phase, turn = total / len(out), 1 + 0j, np.exp(-2j * np.pi * cycles * step)
    for point in range(len(out)):
        out[point], phase = (out[point] - offset) * phase, phase * turn
