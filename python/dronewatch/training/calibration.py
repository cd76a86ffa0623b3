"""Fit a gate, with thresholds from recordings that it has not seen."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from dronewatch.gate import MAX_EXAMPLES, Embeddings, Gate, Numbers, thin
from dronewatch.training.attribution import UNCLEAR, Sightings

SHRINKAGE = 0.8
MAX_AMBIENT_EXAMPLES = 6000
# In the encoder's units. Near-copies of one recording say nothing of the next, so no class is taken
# to be steadier than one with this median and upper quartile of distances.
STEADIEST = (0.16, 0.193)
# Beyond this, different links pass for each other.
WIDEST = 0.38


def fit_gate(seen: Sightings, classes: Numbers, background: int, accept: float) -> Gate:
    gate = _uncalibrated(seen.embeddings, classes, background)
    distances = np.full(len(classes), np.nan)
    for fold in np.unique(seen.folds):
        rest = np.where(seen.folds == fold, UNCLEAR, classes)
        present = np.setdiff1d(rest, [UNCLEAR])
        held_out = (seen.folds == fold) & np.isin(classes, present)
        if held_out.any():
            found = _uncalibrated(seen.embeddings, rest, background).distances(
                seen.embeddings[held_out]
            )
            distances[held_out] = found[
                np.arange(len(found)), present.searchsorted(classes[held_out])
            ]

    # A frame is accepted if any of its link's emitters is.
    links = ~np.isnan(distances) & (classes != background)
    best = np.full(seen.frames.max() + 1, np.inf)
    np.minimum.at(best, seen.frames[links], distances[links])
    usual = _threshold(best[np.isfinite(best)], accept)
    thresholds = np.full(len(gate.counts), usual, np.float32)
    if (classes == background).any():
        thresholds[-1] = _threshold(distances[~np.isnan(distances) & ~links], accept)
    return replace(gate, thresholds=thresholds, usual_threshold=np.array(usual, np.float32))


def _threshold(distances: NDArray[np.float64], accept: float) -> float:
    """From a log-normal fitted to the bulk, because the far tail is spoilt frames."""
    steps = NormalDist().inv_cdf(accept) / NormalDist().inv_cdf(0.75)
    quartiles = np.quantile(distances, [0.5, 0.75]) + 1e-6 if len(distances) else STEADIEST
    fitted = (median * (upper / median) ** steps for median, upper in (quartiles, STEADIEST))
    return float(min(max(fitted), WIDEST))


def _uncalibrated(embeddings: Embeddings, classes: Numbers, background: int) -> Gate:
    groups = {one: embeddings[classes == one] for one in np.setdiff1d(classes, [UNCLEAR])}
    kept = [
        thin(group, MAX_AMBIENT_EXAMPLES if one == background else MAX_EXAMPLES)
        for one, group in groups.items()
    ]
    dimensions = embeddings.shape[1]
    links = [group for one, group in zip(groups, kept, strict=True) if one != background]
    residuals = np.concatenate([np.zeros((1, dimensions)), *(g - g.mean(axis=0) for g in links)])
    scatter = residuals.T @ residuals + 1e-6 * np.eye(dimensions)
    # Scaled so that distances stay in the encoder's units.
    covariance = (1 - SHRINKAGE) * scatter * dimensions / scatter.trace() + SHRINKAGE * np.eye(
        dimensions
    )
    whitening = np.linalg.inv(np.linalg.cholesky(covariance * dimensions)).T.astype(np.float32)
    ones = np.ones(len(kept), np.float32)
    return Gate(
        whitening,
        np.concatenate(kept),
        np.array([len(k) for k in kept]),
        ones,
        np.array(1, np.float32),
    )
