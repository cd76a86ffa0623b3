"""Chain bursts that follow each other on one channel, so that grouping has less to compare."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dronewatch.separation.bursts import (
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
MAX_TRAINS = 96
MAX_GAP = 14


def chain(bursts: Bursts, shape: tuple[int, ...]) -> tuple[Trains, NDArray[np.int64]]:
    """The strongest trains, strongest first, and each burst's train (-1 if it was left out)."""
    heads, membership = np.unique(_heads(bursts, np.argsort(bursts[:, START])), return_inverse=True)
    trains = np.zeros((len(heads), TRAIN_FIELDS), np.float32)
    lengths = bursts[:, STOP] - bursts[:, START]
    # Weighted by length, because a clipped pulse is mostly splatter.
    weights = (membership == np.arange(len(heads))[:, None]) * lengths
    members = weights > 0
    trains[:, :FIELDS] = weights @ bursts / weights.sum(axis=1, keepdims=True)
    trains[:, START] = np.where(members, bursts[:, START], np.inf).min(axis=1, initial=np.inf)
    trains[:, STOP] = (members * bursts[:, STOP]).max(axis=1, initial=0)
    trains[:, COUNT] = members.sum(axis=1)
    trains[:, BURST_LENGTH] = weights.sum(axis=1) / trains[:, COUNT]
    trains[:, CUT_IN_TIME] = (trains[:, START] == 0) | (trains[:, STOP] == shape[0])
    trains[:, CUT_IN_BAND] = (trains[:, LOW] < 1) | (trains[:, HIGH] > shape[1] - 1)
    order = np.argsort(-trains[:, LEVEL], kind="stable")
    ranks = np.argsort(order)[membership]
    return trains[order[:MAX_TRAINS]], np.where(ranks < MAX_TRAINS, ranks, -1)


@njit(cache=True, nogil=True)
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


@njit(cache=True, inline="always")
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
