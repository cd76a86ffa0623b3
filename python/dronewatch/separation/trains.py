"""Chain bursts that follow each other on one channel, so that grouping has less to compare."""

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled
from dronewatch.separation.bursts import (
    AMBIENT,
    FIELDS,
    HIGH,
    LOW,
    REGION,
    START,
    STOP,
    SURE,
    Bursts,
)

Trains = NDArray[np.float32]

# A train has a burst's columns, as means over its bursts, and these.
COUNT, BURST_LENGTH, CUT_IN_TIME, CUT_IN_BAND = range(FIELDS, TRAIN_FIELDS := FIELDS + 4)
MAX_TRAINS = 100
MAX_GAP = 14


def chain(bursts: Bursts, shape: tuple[int, ...]) -> tuple[Trains, NDArray[np.int64]]:
    """The likeliest trains of a link first, and each burst's train (-1 if it was left out)."""
    trains, membership = _summarise(bursts, *shape)
    doubt = np.logaddexp(0, -trains[:, SURE]) + np.logaddexp(0, trains[:, AMBIENT]) / 4
    kept = np.argsort(doubt, kind="stable")[:MAX_TRAINS]
    ranks = np.full(len(trains), -1)
    ranks[kept] = np.arange(len(kept))
    return trains[kept], ranks[membership]


@compiled(nogil=True)
def _summarise(bursts: Bursts, rows: int, columns: int) -> tuple[Trains, NDArray[np.int64]]:
    trains = np.zeros((len(bursts), TRAIN_FIELDS), np.float32)
    membership, count = np.empty(len(bursts), np.int64), 0
    for index, burst in enumerate(bursts):
        if index == 0 or not _follows(bursts[index - 1], burst):
            trains[count, START] = burst[START]
            count += 1
        train, length, membership[index] = trains[count - 1], burst[STOP] - burst[START], count - 1
        train[STOP] = burst[STOP]
        train[COUNT] += 1
        train[BURST_LENGTH] += length
        # Weighted by length, because a clipped pulse is mostly splatter.
        for field in range(LOW, FIELDS):
            train[field] += length * burst[field]
    for train in trains[:count]:
        for field in range(LOW, FIELDS):
            train[field] /= train[BURST_LENGTH]
        train[BURST_LENGTH] /= train[COUNT]
        train[CUT_IN_TIME] = train[START] == 0 or train[STOP] == rows
        train[CUT_IN_BAND] = train[LOW] < 1 or train[HIGH] > columns - 1
    return trains[:count], membership


@compiled(inline="always")
def _follows(first: Bursts, second: Bursts) -> bool:
    """A hop moves both edges the same way. What hides a part of a burst moves one."""
    lows, highs = second[LOW] - first[LOW], second[HIGH] - first[HIGH]
    hop = min(abs(lows), abs(highs)) if lows * highs > 0 else 0
    return (
        first[REGION] == second[REGION]
        and second[START] - first[STOP] <= MAX_GAP
        and hop <= 2 + 0.05 * (first[HIGH] - first[LOW])
    )
