"""One emitter's view of a frame: what the encoder sees and the pool keeps.

A view has the frame's rows. Each transmission is moved to the middle, so a view does not depend
on tuning or on which channels a hopper chose. Its columns are one bin wide in the middle and
widen outwards, so one view size serves any link and any frame. The rest of the frame is blank.
"""

import math
import zlib

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled
from dronewatch.frames.decibels import to_db
from dronewatch.frames.noise import Power
from dronewatch.separation.bursts import CENTRE, HIGH, LEVEL, LOW, START, STOP, Bursts
from dronewatch.separation.trains import Trains

View = NDArray[np.uint8]
Lanes = NDArray[np.float32]

SPECTRUM_COLUMNS = 60
# After the spectrum, a row tells of its transmission: how far it was moved, whether the band's
# edge cut it, how long it lasts, and how long after the one before it began.
HOP, EDGE, LENGTH, INTERVAL = range(SPECTRUM_COLUMNS, SPECTRUM_COLUMNS + 4)
# The last column is the emitter's rhythm: row n holds its envelope's autocorrelation at lag n.
RHYTHM = INTERVAL + 1
VIEW_COLUMNS = RHYTHM + 1
STEPS_PER_DB = 2
_ONE_SIDE = np.concatenate([np.arange(1.0, 8.0), np.geomspace(8, 320, 23)])
COLUMN_EDGES = np.concatenate([-_ONE_SIDE[::-1], [0.0], _ONE_SIDE])
_PER_BIN = 1 / np.diff(COLUMN_EDGES)
_STEP_ENDS = 10 ** ((np.arange(1024) + 0.5) / STEPS_PER_DB / 10)  # to beyond any float32
NOBODY = -1


def deflate(view: View, features: NDArray[np.int8] | None = None) -> bytes:
    """Most of a view is blank. The features of its emitter's I/Q follow it as they are."""
    return zlib.compress(view.tobytes(), 1) + (b"" if features is None else features.tobytes())


def stored_features(data: bytes) -> NDArray[np.int8]:
    """Empty if none were stored."""
    stream = zlib.decompressobj()
    stream.decompress(data)
    return np.frombuffer(stream.unused_data, np.int8)


def inflate(data: bytes, columns: int = VIEW_COLUMNS) -> View:
    return np.frombuffer(zlib.decompress(data), np.uint8).reshape(-1, columns)


def stacked(views: list[View]) -> NDArray[np.uint8]:
    """Pictures can differ by a few rows, so the shorter are padded."""
    batch = np.zeros((len(views), max(map(len, views)), views[0].shape[1]), np.uint8)
    for place, view in zip(batch, views, strict=True):
        place[: len(view)] = view
    return batch


@compiled(nogil=True)
def owner_map(
    shape: tuple[int, int], bursts: Bursts, owners: NDArray[np.int64]
) -> NDArray[np.int8]:
    """Which emitter each pixel belongs to. The stronger burst wins."""
    pixels = np.full(shape, NOBODY, np.int8)
    for index in np.argsort(bursts[:, LEVEL]):
        if owners[index] != NOBODY:
            burst = bursts[index]
            rows = slice(max(int(burst[START]) - 1, 0), int(burst[STOP]) + 1)
            pixels[rows, max(int(burst[LOW]) - 1, 0) : int(burst[HIGH]) + 1] = owners[index]
    return pixels


@compiled(nogil=True)
def cut_view(power: Power, pixels: NDArray[np.int8], emitter: int, trains: Trains) -> View:
    """The view of the emitter that sent these trains."""
    lanes = _lanes(trains[np.argsort(trains[:, START])], len(power))
    view = np.zeros((len(power), VIEW_COLUMNS), np.uint8)
    _note_lanes(lanes, power.shape[1], view)
    _note_rhythm(_resample(power, pixels, emitter, lanes, view), view)
    return view


@compiled(fastmath=True)
def _note_lanes(lanes: Lanes, columns: int, view: View) -> None:
    middle = lanes[:, 2].sum() / (lanes[:, 1] > 0).sum()
    for row in range(len(lanes)):
        low, high, centre, length, interval = lanes[row]
        if _goes_on(lanes, row):
            for column in range(HOP, RHYTHM):
                view[row, column] = view[row - 1, column]
        elif high > 0:
            hop = centre - middle
            view[row, HOP] = int(128 + math.copysign(15 * math.log1p(abs(hop)), hop))
            view[row, EDGE] = low < 1 or high > columns - 1
            view[row, LENGTH] = min(int(40 * math.log1p(length)), 255)
            view[row, INTERVAL] = min(int(40 * math.log1p(interval)), 255)


@compiled()
def _goes_on(lanes: Lanes, row: int) -> bool:
    """Whether this row's transmission is the last row's."""
    is_same = row > 0
    for field in range(lanes.shape[1]):
        is_same &= lanes[row, field] == lanes[row - 1, field]
    return is_same


@compiled()
def _note_rhythm(energies: Power, view: View) -> None:
    envelope = np.sqrt(energies)
    lit = envelope[envelope > 0]
    if len(lit):
        # Limited, so that one loud burst does not stand for all.
        most = np.float32(1.2 * lit[np.argsort(lit)[len(lit) * 9 // 10]])
        echoes = _autocorrelation(np.minimum(envelope, most))
        for row, echo in enumerate(echoes):
            view[row, RHYTHM] = int(echo * (255 / echoes[0]) + 0.49)


@compiled(fastmath=True)
def _autocorrelation(envelope: Power) -> Power:
    """Summed over the lit rows only, which are usually few."""
    echoes = np.zeros_like(envelope)
    for row, level in enumerate(envelope):
        if level > 0:
            later = envelope[row:]
            for lag in range(len(later)):
                echoes[lag] += level * later[lag]
    return echoes


@compiled(nogil=True)
def _lanes(trains: Trains, rows: int) -> Lanes:
    """For each row: the emitter's low edge, high edge, centre, length and interval, or zeros.

    Trains that overlap in time are one transmission, such as the two tones of a keyed signal.
    """
    lanes = np.zeros((rows, 5), np.float32)
    first, previous = 0, trains[0, START]
    while first < len(trains):
        start, stop, last = trains[first, START], trains[first, STOP], first + 1
        while last < len(trains) and trains[last, START] < stop - 1:
            stop, last = max(stop, trains[last, STOP]), last + 1
        low, high, centre = _outline(trains[first:last])
        for row in range(max(int(start) - 2, 0), min(int(stop) + 2, rows)):
            if row >= start or lanes[row, 1] == 0:
                lanes[row, 0], lanes[row, 1], lanes[row, 2] = low, high, centre
                lanes[row, 3], lanes[row, 4] = stop - start, start - previous
        first, previous = last, start
    return lanes


@compiled(nogil=True)
def _outline(trains: Trains) -> tuple[float, float, float]:
    """The edges and centre of one transmission, leaving out its brief clicks."""
    longest = 0.0
    for train in trains:
        longest = max(longest, train[STOP] - train[START])
    low, high, lowest_centre, highest_centre = np.inf, 0.0, np.inf, 0.0
    for train in trains:
        if train[STOP] - train[START] >= longest / 4:
            low, high = min(low, train[LOW]), max(high, train[HIGH])
            lowest_centre = min(lowest_centre, train[CENTRE])
            highest_centre = max(highest_centre, train[CENTRE])
    # A narrow signal's centre of power is steadier than its edges; fading tilts a wide one's.
    narrow = high - low < 24 or longest <= 2
    return low, high, (lowest_centre + highest_centre) / 2 if narrow else (low + high) / 2


@compiled(fastmath=True)
def _resample(
    power: Power, pixels: NDArray[np.int8], emitter: int, lanes: Lanes, view: View
) -> Power:
    """Draw the spectrum. Returns each row's energy above the noise."""
    rows, columns = power.shape
    energies, means = np.zeros(rows, np.float32), np.empty(SPECTRUM_COLUMNS, np.float32)
    shown, running = np.empty(columns, np.float32), np.zeros(columns + 2)
    wholes, parts = np.zeros(len(COLUMN_EDGES), np.uint32), np.zeros(len(COLUMN_EDGES))
    totals, steps = np.empty(len(COLUMN_EDGES)), np.empty(SPECTRUM_COLUMNS, np.int32)
    for row in range(rows):
        low, high, centre = lanes[row, 0], lanes[row, 1], lanes[row, 2]
        if high == 0:
            continue
        margin = 6 + 0.2 * (high - low)
        left, right = max(int(low - margin), 0), min(int(high + margin), columns)
        if not _goes_on(lanes, row):
            for edge in range(len(COLUMN_EDGES)):
                place = min(max(centre + COLUMN_EDGES[edge], left), right) - left
                wholes[edge], parts[edge] = int(place), place - int(place)
        line, owners = power[row, left:right], pixels[row, left:right]
        if _is_shared(owners, emitter):
            line = _unhidden(line, owners, emitter, low - left, high - left, shown)
        total = 0.0
        for column in range(len(line)):
            total += line[column]
            running[column + 1] = total
        energies[row] = max(total - len(line), 0.0)
        for edge in range(len(totals)):
            below = running[wholes[edge]]
            totals[edge] = below + parts[edge] * (running[wholes[edge] + 1] - below)
        for cell in range(SPECTRUM_COLUMNS):
            means[cell] = max((totals[cell + 1] - totals[cell]) * _PER_BIN[cell], 1)
        for cell in range(SPECTRUM_COLUMNS):
            steps[cell] = np.float32(STEPS_PER_DB) * to_db(means[cell]) + np.float32(0.49)
        for cell, step in enumerate(steps):  # that logarithm is rough, and may be a step short
            view[row, cell] = step + (means[cell] >= _STEP_ENDS[step])
    return energies


@compiled()
def _is_shared(owners: NDArray[np.int8], emitter: int) -> bool:
    is_shared = False
    for column in range(len(owners)):
        is_shared |= (owners[column] != np.int8(emitter)) & (owners[column] != np.int8(NOBODY))
    return is_shared


@compiled(fastmath=True)
def _unhidden(
    line: Power, owners: NDArray[np.int8], emitter: int, low: float, high: float, shown: Power
) -> Power:
    """Where a stronger emitter hides this one, the rest of its row stands in."""
    own, seen = 0.0, 0
    for column in range(int(low), min(int(high), len(line))):
        if owners[column] == emitter or owners[column] == NOBODY:
            own, seen = own + line[column], seen + 1
    stand_in = np.float32(own / max(seen, 1))
    for column in range(len(line)):
        is_hidden = (owners[column] != emitter) & (owners[column] != NOBODY)
        shown[column] = stand_in * (low <= column < high) if is_hidden else line[column]
    return shown[: len(line)]
