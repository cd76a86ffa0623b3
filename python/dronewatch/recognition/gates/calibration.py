"""Set a gate's thresholds, from the scores of recordings that it has not seen."""

import math
from collections.abc import Callable, Iterable, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.arrays import Embeddings, Numbers

Scores = NDArray[np.float64]  # NaN where there is none
Limits = tuple[float, float]  # the lowest threshold and the highest

FOLDS = 5
# The class of an embedding that is no example of any.
UNCLEAR = -1
# A spread of scores is these two quantiles.
QUANTILES = (0.5, 0.9)
# Distances fall as a class gains examples, at most by this power of their number.
STEEPEST = 0.15
NO_LIMITS = (0.0, math.inf)


def folds_of(groups: Numbers, classes: Numbers) -> Numbers:
    """Each class's groups go into the folds in runs, because neighbours are too alike."""
    folds = np.zeros(len(groups), np.int64)
    for one in np.unique(classes):
        ranks = np.unique(groups[classes == one], return_inverse=True)[1]
        folds[classes == one] = ranks * FOLDS // (ranks.max() + 1)
    return folds


def held_out_scores(
    gate_of: Callable[[dict[int, Embeddings]], Any],
    embeddings: Embeddings,
    classes: Numbers,
    folds: Numbers,
    wanted: Numbers,
    unseen_folds: Iterable[int] = range(FOLDS),
) -> Scores:
    """Each embedding's score at a gate of the other folds, if its nearest class is the wanted one.

    `gate_of` makes a gate from each class's embeddings, by number.
    """
    scores = np.full(len(classes), np.nan)
    for fold in unseen_folds:
        inside = folds == fold
        rest = by_class(embeddings[~inside], classes[~inside])
        if inside.any() and rest:
            nearest, found, _ = gate_of(rest).predict(embeddings[inside])
            scores[inside] = np.where(np.array([*rest])[nearest] == wanted[inside], found, np.nan)
    return scores


def by_class(embeddings: Embeddings, classes: Numbers) -> dict[int, Embeddings]:
    return {one: embeddings[classes == one] for one in np.setdiff1d(classes, [UNCLEAR]).tolist()}


def class_thresholds(
    scores: Scores, classes: Numbers, sizes: Numbers, accept: float, limits: Limits = NO_LIMITS
) -> tuple[np.ndarray, float]:
    """The threshold of each class, and that of a class of the usual size."""
    scores, classes = scores[~np.isnan(scores)], classes[~np.isnan(scores)]
    allowances = _allowances(scores, classes, sizes)
    usual = threshold(scores / allowances[classes], accept, limits)
    return np.minimum(usual * allowances, limits[1]), usual


def threshold(scores: Scores, accept: float, limits: Limits = NO_LIMITS) -> float:
    known = scores[~np.isnan(scores)]
    if len(known) == 0:
        return limits[0]
    spread = (np.quantile(known, QUANTILES) + 1e-6).tolist()
    return min(max(quantile(spread, accept), limits[0]), limits[1])


def quantile(spread: Sequence[float], share: float) -> float:
    """Of a log-normal, because a hundred frames say little about their own last percent."""
    median, upper = spread
    steps = NormalDist().inv_cdf(share) / NormalDist().inv_cdf(QUANTILES[1])
    return median * (upper / median) ** steps


def _allowances(scores: Scores, classes: Numbers, sizes: Numbers) -> np.ndarray:
    """A small class has too few frames to set a threshold. All classes show what size does."""
    size = np.log(sizes / np.median(sizes))
    measured = np.unique(classes)
    if len(measured) < 2:
        return np.ones(len(sizes))
    spread = np.log([np.median(scores[classes == one]) + 1e-3 for one in measured])
    apart = size[measured] - size[measured].mean()
    slope = apart @ spread / (apart @ apart + 1)  # damped, where the sizes hardly differ
    return np.exp(np.clip(slope, -STEEPEST, 0) * size)
