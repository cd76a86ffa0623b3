"""Find a frame's bursts as rectangles, strongest first.

Each starts from a significant cell and grows along frequency and time in turn. A found burst
hides its pixels, so a weaker one that crosses it grows on through it.
"""

import math

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled
from dronewatch.frames.noise import Power
from dronewatch.separation.rules.significance import Grain, measure_grain, threshold

Bursts = NDArray[np.float32]


# The columns of a table of bursts, in pixels and dB. STOP and HIGH are exclusive. VISIBLE is the
# share that no stronger burst hides. UNEVEN is the mean square power over the squared mean.
START, STOP, LOW, HIGH, LEVEL, CENTRE, RMS_WIDTH, VISIBLE, UNEVEN = range(FIELDS := 9)
MAX_BURSTS = 600
# In frames' worth of pixels. Noise that is rougher than it should be would take seconds.
MAX_SEARCHED = 20
# Seed sizes in cells of 2 by 2 pixels: for short, long, wide and large bursts.
SCALES = ((1, 1), (4, 1), (1, 8), (3, 3), (8, 8))
# A seed may straddle its burst, so it needs less. A few bursts in a frame are noise: the grouper
# can tell from their company.
SEED_SIGMAS, SIGMAS = 3.6, 4.2
EDGE_DB = 10.0
LONG_LINE = 30
# What lies this far under a burst at the same moment is its splatter.
DYNAMIC_RANGE = 10**2.7
HIDDEN = -1.0
Box = tuple[int, int, int, int]


@compiled(nogil=True, fastmath=True)
def find_bursts(power: Power, average: int, spread_db: float) -> Bursts:
    rows, grain = len(power), measure_grain(power, average)
    power = power.copy()
    strongest = np.zeros(rows, np.float32)
    bursts = np.zeros((MAX_BURSTS, FIELDS), np.float32)
    found = searched = 0
    for seed in _seeds(power, grain):
        box = (seed[0], seed[1], seed[2], seed[3])
        if power[(box[0] + box[1]) // 2, (box[2] + box[3]) // 2] == HIDDEN:
            continue
        splatter = strongest[box[0] : box[1]].max() / DYNAMIC_RANGE
        if _significant_mean(power, box, grain, SEED_SIGMAS) <= splatter:
            continue
        box = _grow(power, box, spread_db)
        searched += (box[1] - box[0]) * (box[3] - box[2])
        if searched > MAX_SEARCHED * power.size:
            break
        start, stop, low, high = box
        mean = _significant_mean(power, box, grain, SIGMAS)
        if mean == 0:
            continue
        _describe(power, box, bursts[found])
        power[max(start - 1, 0) : stop + 1, max(low - 1, 0) : high + 1] = HIDDEN
        for row in range(max(start - 1, 0), min(stop + 1, rows)):
            strongest[row] = max(strongest[row], mean)
        found += 1
        if found == MAX_BURSTS:
            break
    return bursts[:found]


@compiled(fastmath=True)
def _significant_mean(power: Power, box: Box, grain: Grain, sigmas: float) -> float:
    """0 if noise could have made it."""
    mean, count = _mean(power, box)
    return mean if mean >= threshold(box[1] - box[0], box[3] - box[2], count, grain, sigmas) else 0


@compiled(fastmath=True)
def _seeds(power: Power, grain: Grain) -> NDArray[np.int64]:
    """Significant cells of every scale that top their neighbours, strongest first."""
    rows, columns = power.shape[0] // 2, power.shape[1] // 2
    cells = np.empty((rows, columns), np.float32)
    for row in range(rows):
        upper, lower = power[2 * row], power[2 * row + 1]
        for column in range(columns):
            left, right = 2 * column, 2 * column + 1
            cells[row, column] = upper[left] + upper[right] + lower[left] + lower[right]
    seeds = np.empty((2 * cells.size, 4), np.int64)
    strengths = np.empty(len(seeds), np.float32)
    count = 0
    for tall, wide in SCALES:
        sums = _block_sums(cells, tall, wide)
        pixels = 4 * tall * wide
        needed = threshold(2 * tall, 2 * wide, pixels, grain, SEED_SIGMAS) * pixels
        for row in range(sums.shape[0]):
            for column in range(sums.shape[1]):
                value = sums[row, column]
                if value > needed and _is_peak(sums, row, column):
                    seeds[count, 0], seeds[count, 1] = 2 * tall * row, 2 * tall * (row + 1)
                    seeds[count, 2], seeds[count, 3] = 2 * wide * column, 2 * wide * (column + 1)
                    strengths[count] = value / pixels
                    count += 1
    return seeds[_descending(strengths[:count])]


@compiled(fastmath=True)
def _block_sums(cells: Power, tall: int, wide: int) -> Power:
    if tall == wide == 1:
        return cells
    sums = np.zeros((cells.shape[0] // tall, cells.shape[1] // wide), np.float32)
    for row in range(sums.shape[0] * tall):
        source, target = cells[row], sums[row // tall]
        for offset in range(wide):
            for column in range(len(target)):
                target[column] += source[column * wide + offset]
    return sums


@compiled(fastmath=True, inline="always")
def _is_peak(sums: Power, row: int, column: int) -> bool:
    value, last = sums[row, column], sums.shape[1] - 1
    return (value >= sums[row, max(column - 1, 0)]) & (value >= sums[row, min(column + 1, last)])


@compiled(fastmath=True)
def _descending(values: Power) -> NDArray[np.int32]:
    """A counting sort on the float's leading bits, which orders to under half a dB."""
    keys = 2047 - (values.view(np.int32) >> 20)
    counts = np.zeros(2049, np.int32)
    for key in keys:
        counts[key + 1] += 1
    places = np.cumsum(counts)
    order = np.empty(len(values), np.int32)
    for index, key in enumerate(keys):
        order[places[key]] = index
        places[key] += 1
    return order


@compiled(fastmath=True)
def _mean(power: Power, box: Box) -> tuple[float, int]:
    """The mean and number of the pixels that are not hidden."""
    total, count = np.float32(0), 0
    for row in range(box[0], box[1]):
        line = power[row, box[2] : box[3]]
        for column in range(len(line)):
            total += max(line[column], np.float32(0))
            count += line[column] >= 0
    return float(total) / max(count, 1), count


@compiled(fastmath=True)
def _grow(power: Power, seed: Box, spread_db: float) -> Box:
    rows, columns = power.shape
    row, column, best = seed[0], seed[2], HIDDEN
    for y in range(seed[0], seed[1]):
        for x in range(seed[2], seed[3]):
            if power[y, x] > best:
                row, column, best = y, x, power[y, x]
    # A chirp or a keyed tone shows its whole width only over several rows.
    start, stop = max(min(seed[0], row - 2), 0), min(max(seed[1], row + 3), rows)
    low, high = max(min(seed[2], column - 1), 0), min(max(seed[3], column + 2), columns)
    for _ in range(4):
        before = (start, stop, low, high)
        low, high = _extent(power, (start, stop, low, high), column, False, spread_db)
        start, stop = _extent(power, (start, stop, low, high), row, True, spread_db)
        if before == (start, stop, low, high):
            break
    return start, stop, low, high


@compiled(fastmath=True)
def _extent(
    power: Power, box: Box, anchor: int, in_time: bool, spread_db: float
) -> tuple[int, int]:
    """Walk both ways from the anchor until lines below the edge level outweigh chance."""
    start, stop, low, high = box
    level = 10 * math.log10(max(_mean(power, box)[0], 1.0))
    edge = max(level - EDGE_DB, level / 2)
    depth = high - low if in_time else stop - start
    # Fading notches a wide burst, so frequency gets more patience than time.
    patience = 3 * spread_db / math.sqrt(depth) + (1.0 if in_time else 3 + 0.3 * (high - low))
    first = last = anchor
    for step in (-1, 1):
        at, reach, deficit = anchor + step, anchor, 0.0
        while 0 <= at < power.shape[0 if in_time else 1] and deficit < patience:
            line = (at, at + 1, low, high) if in_time else (start, stop, at, at + 1)
            mean, count = _line_level(power, line)
            if count * 4 < depth:
                deficit += patience / 40
            else:
                deficit += edge - 10 * math.log10(mean + 1e-3)
                if deficit <= 0:
                    reach, deficit = at, 0.0
            at += step
        first, last = min(first, reach), max(last, reach)
    return first, last + 1


@compiled(fastmath=True)
def _line_level(power: Power, line: Box) -> tuple[float, int]:
    """A long line must be lit all along, or a burst would take in another that only touches it."""
    start, stop, low, high = line
    rows, columns = stop - start, high - low
    if max(rows, columns) < LONG_LINE:
        return _mean(power, line)
    total, seen, dimmest = 0.0, 0, math.inf
    for part in range(3):
        third = (start, stop, low + part * columns // 3, low + (part + 1) * columns // 3)
        if rows > columns:
            third = (start + part * rows // 3, start + (part + 1) * rows // 3, low, high)
        mean, count = _mean(power, third)
        total, seen = total + mean * count, seen + count
        if count * 6 > rows * columns:
            dimmest = min(dimmest, mean)
    return min(total / max(seen, 1), 1.6 * dimmest), seen


@compiled(fastmath=True)
def _describe(power: Power, box: Box, burst: Bursts) -> None:
    start, stop, low, high = box
    total = squares = first = second = 0.0
    for row in range(start, stop):
        line = power[row, low:high]
        for column in range(len(line)):
            weight, place = max(line[column], 0.0), column + 0.5
            total += weight
            squares += weight * weight
            first += weight * place
            second += weight * place * place
    mean, count = _mean(power, box)
    burst[START], burst[STOP], burst[LOW], burst[HIGH] = start, stop, low, high
    burst[LEVEL] = 10 * math.log10(mean)
    burst[CENTRE] = low + first / total
    burst[RMS_WIDTH] = math.sqrt(max(second / total - (first / total) ** 2, 0.0))
    burst[VISIBLE] = count / ((stop - start) * (high - low))
    burst[UNEVEN] = squares / (total * mean)
