"""From the detector's cells to bursts: rectangles, with what the detector said of them."""

import math

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled
from dronewatch.frames.noise import Power
from dronewatch.separation import cells as channel
from dronewatch.separation.cells import APART, CELL, CHANNELS, Cells

Bursts = NDArray[np.float32]
Numbers = NDArray[np.int32]

# The columns of a table of bursts, in pixels and dB. STOP and HIGH are exclusive. The last are
# means over the burst's cells: the two logits, and the embedding.
REGION, START, STOP, LOW, HIGH, LEVEL, CENTRE, RMS_WIDTH, SURE, AMBIENT, EMBEDDING = range(11)
DIMENSIONS = CHANNELS - channel.EMBEDDING
FIELDS = EMBEDDING + DIMENSIONS
MAX_BURSTS = 1000
# Logits. A region grows from a cell above the one, the surest first, into cells above the other.
SEEDS, LIT = (4.0, 2.0, 1.0, 0.0), -0.6
HALO = 0.6  # of its seed's logit, by which the cells that it keeps must pass the second
# In cells. A region reaches over a short pause, so that a train of pulses is one.
REACH = 4
# Of the fullest row nearby, and of the fullest column.
ROW_SHARE, COLUMN_SHARE = 0.3, 0.4
MOVED = 0.2  # of its width
# In power over the noise: the least that a column counts for, and that a whole burst must have.
FAINTEST, HEARD = 0.05, 0.07
# A burst that is over the first loses the outer rows and columns with under these shares of it.
PLAIN, EMPTY_ROW, EMPTY_COLUMN = 2.0, 0.1, 0.05


@compiled(nogil=True, fastmath=True)
def find_bursts(cells: Cells, power: Power) -> Bursts:
    """Each region's bursts in turn, in order of time."""
    tall, wide = -(-len(power) // CELL), -(-power.shape[1] // CELL)
    regions = np.where(cells[:tall, :wide, channel.BURST] > LIT, 0, -1).astype(np.int32)
    members = np.empty((tall * wide, 2), np.int32)
    bursts, found, region = np.zeros((MAX_BURSTS, FIELDS), np.float32), 0, 0
    for least in SEEDS:
        for row in range(tall):
            for column in range(wide):
                if regions[row, column] == 0 and cells[row, column, channel.BURST] > least:
                    region += 1
                    members[0, 0], members[0, 1], regions[row, column] = row, column, region
                    grown = members[: _grow(cells, regions, members)]
                    core = grown[: _drop_halo(cells, regions, grown, HALO * least)]
                    found += _cut(cells, power, regions, core, bursts[found:])
    return bursts[:found]


@compiled(fastmath=True)
def _grow(cells: Cells, regions: Numbers, members: Numbers) -> int:
    """From the first member into free cells whose embedding is like the region's mean."""
    region = regions[members[0, 0], members[0, 1]]
    total = cells[members[0, 0], members[0, 1], channel.EMBEDDING :].copy()
    done, count = 0, 1
    while done < count:
        row, column = members[done, 0], members[done, 1]
        done += 1
        for step in range(-REACH - 2, REACH + 1):
            y, x = (
                (row + step, column) if step >= -REACH else (row, column + 2 * (step + REACH) + 3)
            )
            if 0 <= y < regions.shape[0] and 0 <= x < regions.shape[1] and regions[y, x] == 0:
                apart = np.float32(0)
                for axis in range(DIMENSIONS):
                    apart += (cells[y, x, channel.EMBEDDING + axis] - total[axis] / count) ** 2
                if apart < APART:
                    for axis in range(DIMENSIONS):
                        total[axis] += cells[y, x, channel.EMBEDDING + axis]
                    members[count, 0], members[count, 1], regions[y, x] = y, x, region
                    count += 1
    return count


@compiled(fastmath=True)
def _drop_halo(cells: Cells, regions: Numbers, members: Numbers, least: float) -> int:
    """Around a strong burst of an odd shape the network is in doubt. Returns how many stay."""
    count = 0
    for index in range(len(members)):
        row, column = members[index, 0], members[index, 1]
        if cells[row, column, channel.BURST] > LIT + least:
            members[count, 0], members[count, 1], count = row, column, count + 1
        else:
            regions[row, column] = -1
    return count


@compiled(fastmath=True)
def _cut(cells: Cells, power: Power, regions: Numbers, members: Numbers, bursts: Bursts) -> int:
    """Describe each run of a region's rows that keep their place. Returns how many there are."""
    region, top = regions[members[0, 0], members[0, 1]], members[:, 0].min() * CELL
    left, right = members[:, 1].min(), members[:, 1].max() + 1
    widths, places = np.zeros((2, (members[:, 0].max() + 2) * CELL - top), np.float32)
    for index in range(len(members)):
        y, x = members[index, 0], members[index, 1]
        for row in range(y * CELL, min((y + 1) * CELL, len(power))):
            if cells[y, x, channel.ROWS + row % CELL] > 0:
                widths[row - top] += 1
                places[row - top] += x
    found = start = 0
    width = place = 0.0  # sums over the run
    for row in range(len(widths)):
        fullest = np.float32(0)
        for near in range(max(row - CELL, 0), min(row + CELL + 1, len(widths))):
            fullest = max(fullest, widths[near])
        is_off = widths[row] <= ROW_SHARE * fullest
        has_moved = not is_off and row > start + 1
        if has_moved:
            moved = abs(places[row] / widths[row] - place / width)
            has_moved = moved > 1 + MOVED * width / (row - start)
        if is_off or has_moved:
            if row > start and found < len(bursts):
                rows = top + start, top + row
                found += _describe(cells, power, regions, region, rows, left, right, bursts[found])
            start, width, place = row + is_off, 0.0, 0.0
        if not is_off:
            width, place = width + widths[row], place + places[row]
    return found


@compiled(fastmath=True)
def _describe(
    cells: Cells,
    power: Power,
    regions: Numbers,
    region: int,
    rows: tuple[int, int],
    left: int,
    right: int,
    burst: Bursts,
) -> bool:
    start, stop = rows
    sums = np.zeros((3, (right - left) * CELL), np.float32)
    heights, totals, is_own = sums[0], sums[1], sums[2]
    said, count = np.zeros(CHANNELS, np.float32), 0
    width = min(len(heights), power.shape[1] - left * CELL)
    seen = np.zeros(right - left, np.float32)
    for y in range(start // CELL, (stop - 1) // CELL + 1):
        first, last = max(y * CELL, start), min((y + 1) * CELL, stop)
        is_own[:] = 0
        for x in range(left, right):
            if regions[y, x] == region:
                count += 1
                seen[x - left] += last - first
                for index in range(CHANNELS):
                    said[index] += cells[y, x, index]
                for part in range(min(CELL, width - (x - left) * CELL)):
                    at = (x - left) * CELL + part
                    heights[at] += (last - first) * (cells[y, x, channel.COLUMNS + part] > 0)
                    is_own[at] = 1
        for row in range(first, last):
            line = power[row, left * CELL :]
            for at in range(width):
                totals[at] += is_own[at] * line[at]
    inside = np.flatnonzero(heights > COLUMN_SHARE * heights.max())
    if len(inside) == 0:
        return False
    low, high = inside[0], inside[-1] + 1
    for at in range(low, high):
        totals[at] = max(totals[at] / max(seen[at // CELL], 1) - 1, FAINTEST)
    low, high = _trimmed(totals, low, high, EMPTY_COLUMN)
    lines = np.empty(stop - start, np.float32)
    for row in range(start, stop):
        lines[row - start] = _mean(power[row, left * CELL + low : left * CELL + high]) - 1
    first, last = _trimmed(lines, 0, len(lines), EMPTY_ROW)
    start, stop, gain = start + first, start + last, len(lines) / (last - first)
    total = first_moment = second_moment = 0.0
    for at in range(low, high):
        excess = gain * totals[at]
        total += excess
        first_moment += excess * (at + 0.5)
        second_moment += excess * (at + 0.5) ** 2
    if total < HEARD * (high - low):
        return False
    centre, offset = first_moment / total, left * CELL
    burst[REGION], burst[START], burst[STOP] = region, start, stop
    burst[LOW], burst[HIGH], burst[CENTRE] = offset + low, offset + high, offset + centre
    burst[LEVEL] = 10 * math.log10(total / (high - low))
    burst[RMS_WIDTH] = math.sqrt(max(second_moment / total - centre**2, 0.0))
    burst[SURE], burst[AMBIENT] = said[channel.BURST] / count, said[channel.AMBIENT] / count
    burst[EMBEDDING:] = said[channel.EMBEDDING :] / count
    return True


@compiled(fastmath=True)
def _trimmed(excess: Power, first: int, end: int, share: float) -> tuple[int, int]:
    """Where a burst is plain to see, its power gives its edges better than the network does."""
    mean = _mean(excess[first:end])
    while mean > PLAIN and excess[first] < min(share * mean, PLAIN):
        first += 1
    while mean > PLAIN and excess[end - 1] < min(share * mean, PLAIN):
        end -= 1
    return first, end


@compiled(fastmath=True)
def _mean(values: Power) -> float:
    """Numba's own takes one number at a time."""
    total = np.float32(0)
    for index in range(len(values)):
        total += values[index]
    return float(total) / len(values)
