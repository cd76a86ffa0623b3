"""Chain bursts that follow each other on one channel, so that grouping has less to compare."""

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled
from dronewatch.separation.rules.bursts import (
    CENTRE,
    FIELDS,
    HIGH,
    LEVEL,
    LOW,
    RMS_WIDTH,
    START,
    STOP,
    Bursts,
)

Trains = NDArray[np.float32]

# A train has a burst's columns, as means over its bursts, and these.
COUNT, BURST_LENGTH, CUT_IN_TIME, CUT_IN_BAND = range(FIELDS, TRAIN_FIELDS := FIELDS + 4)
MAX_TRAINS = 160
MAX_GAP = 14


def chain(bursts: Bursts, shape: tuple[int, ...]) -> tuple[Trains, NDArray[np.int64]]:
    """The strongest trains, strongest first, and each burst's train (-1 if it was left out)."""
    heads = _heads(bursts, np.argsort(bursts[:, START]))
    trains = _summarise(bursts, heads, *shape)
    firsts = np.flatnonzero(trains[:, COUNT])
    kept = firsts[np.argsort(-trains[firsts, LEVEL], kind="stable")[:MAX_TRAINS]]
    ranks = np.full(len(bursts), -1)
    ranks[kept] = np.arange(len(kept))
    return trains[kept], ranks[heads]


@compiled(nogil=True)
def _summarise(bursts: Bursts, heads: NDArray[np.int64], rows: int, columns: int) -> Trains:
    """Each train, in the row of its first burst."""
    trains = np.zeros((len(bursts), TRAIN_FIELDS), np.float32)
    for index, burst in enumerate(bursts):
        train, length = trains[heads[index]], burst[STOP] - burst[START]
        train[START], train[STOP] = bursts[heads[index], START], max(train[STOP], burst[STOP])
        train[COUNT] += 1
        train[BURST_LENGTH] += length
        # Weighted by length, because a clipped pulse is mostly splatter.
        for field in range(LOW, FIELDS):
            train[field] += length * burst[field]
    for train in trains:
        if train[COUNT]:
            for field in range(LOW, FIELDS):
                train[field] /= train[BURST_LENGTH]
            train[BURST_LENGTH] /= train[COUNT]
            train[CUT_IN_TIME] = train[START] == 0 or train[STOP] == rows
            train[CUT_IN_BAND] = train[LOW] < 1 or train[HIGH] > columns - 1
    return trains


@compiled(nogil=True)
def _heads(bursts: Bursts, by_time: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each burst, the first burst of its train."""
    heads = np.empty(len(bursts), np.int64)
    for place, index in enumerate(by_time):
        heads[index] = index
        for earlier in range(place - 1, max(place - 40, -1), -1):
            if _follows(bursts[by_time[earlier]], bursts[index]):
                heads[index] = heads[by_time[earlier]]
                break
    return heads


@compiled(inline="always")
def _follows(first: Bursts, second: Bursts) -> bool:
    if not -1 <= second[START] - first[STOP] <= MAX_GAP:
        return False
    narrow = min(first[RMS_WIDTH], second[RMS_WIDTH])
    wide = max(first[RMS_WIDTH], second[RMS_WIDTH])
    # A pulse shorter than a row is smeared in frequency, and weaker for it.
    smeared = narrow < 4 and min(first[STOP] - first[START], second[STOP] - second[START]) <= 2
    return (
        abs(first[CENTRE] - second[CENTRE]) <= (1.5 if smeared else 0.8) + 0.15 * narrow
        and wide <= (narrow + 6 if smeared else 1.15 * narrow + 0.5)
        and abs(first[LEVEL] - second[LEVEL]) <= (12 if smeared else 4)
    )
