"""Read a view back: as a spectrogram with even axes, and as the sizes of its transmissions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.signal import find_peaks

from dronewatch.core.records import Json
from dronewatch.separation.views import (
    COLUMN_EDGES,
    HOP,
    RHYTHM,
    SPECTRUM_COLUMNS,
    STEPS_PER_DB,
    View,
)

LEAST_REACH = 12  # bins each side of the middle
OCCUPIED = 0.98  # of the power
# Of the autocorrelation, whose top is 255.
WEAKEST_ECHO, LEAST_PROMINENCE = 80, 12


def unwarped(views: Sequence[View], columns: int) -> list[NDArray[np.float64]]:
    """In dB and even bins, with each transmission moved back to where it hopped.

    The middle is the emitter's mean frequency in that frame. All are equally wide, and reach
    no further than a frame's `columns`.
    """
    reach = int(np.ceil(min(max(LEAST_REACH, *map(_reach, views)), columns)))
    bins = np.arange(-reach, reach) + 0.5
    images = []
    for view in views:
        cells = np.searchsorted(COLUMN_EDGES, bins - _hops(view)[:, None])
        between_blanks = np.pad(view[:, :SPECTRUM_COLUMNS], [(0, 0), (1, 1)])
        images.append(np.take_along_axis(between_blanks, cells, axis=1) / STEPS_PER_DB)
    return images


def burst_sizes(view: View) -> Json:
    """Not from the boxes, because a box can be one sweep of a chirp or one tone of two."""
    excess = (10 ** (view[:, :SPECTRUM_COLUMNS] / STEPS_PER_DB / 10) - 1) * np.diff(COLUMN_EDGES)
    return {
        "rows": len(view),
        "burst_rows": _length(excess.sum(axis=1)),
        "burst_columns": _width(excess.sum(axis=0)),
        "interval_rows": _period(view[:, RHYTHM]),
    }


def _length(envelope: NDArray[np.float64]) -> float:
    """That of the burst that a typical lit row is in, so clicks and cut ends count for little."""
    if not envelope.any():
        return 0
    runs, _ = ndimage.label(envelope > np.percentile(envelope[envelope > 0], 75) / 4)
    return float(np.median(np.bincount(runs)[runs[runs > 0]]))


def _width(spectrum: NDArray[np.float64]) -> float:
    below = np.cumsum([0, *spectrum])
    tail = below[-1] * (1 - OCCUPIED) / 2
    return float(np.ptp(np.interp([tail, below[-1] - tail], below, COLUMN_EDGES)))


def _period(echoes: NDArray[np.uint8]) -> int | None:
    """The first echo that is nearly the strongest, since its multiples echo too."""
    lags, _ = find_peaks(echoes, WEAKEST_ECHO, prominence=LEAST_PROMINENCE)
    return next((int(lag) for lag in lags if echoes[lag] >= 0.85 * echoes[lags].max()), None)


def _hops(view: View) -> NDArray[np.float64]:
    """In bins. The view has their logarithm, rounded down."""
    steps = view[:, HOP] + 0.5 - 128
    return np.sign(steps) * np.expm1(np.abs(steps) / 15)


def _reach(view: View) -> float:
    rows, cells = np.nonzero(view[:, :SPECTRUM_COLUMNS] * (view[:, [HOP]] > 0))
    edges = _hops(view)[rows] + COLUMN_EDGES[np.stack([cells, cells + 1])]
    return float(np.abs(edges).max(initial=0))
