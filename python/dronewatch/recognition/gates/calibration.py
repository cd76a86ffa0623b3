"""Fit a gate, with thresholds from recordings that it has not seen."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.defaults import ACCEPT
from dronewatch.recognition.gates.neighbour import (
    MAX_EXAMPLES,
    Embeddings,
    Gate,
    Numbers,
    sample_evenly,
)
from dronewatch.recognition.networks import LEARNED
from dronewatch.recognition.thinning import nearest_squares
from dronewatch.training.attribution import UNCLEAR
from dronewatch.training.extraction import EmitterTable

SHRINKAGE = 0.95
MAX_AMBIENT_EXAMPLES = 6000
# Of more than that, this share is an even sample. The rest is chosen, in so many rounds.
EVEN, ROUNDS = 0.25, 6
RIVAL = 0.45  # a link further off than this is no lookalike
# A class's spread is these two quantiles of its held-out distances, in the encoder's units.
QUANTILES = (0.5, 0.9)
# Near-copies of one recording say nothing of the next, so no class is taken to be steadier.
STEADIEST = (0.12, 0.195)
# Beyond the threshold of this spread, different links pass for each other.
LOOSEST = (0.17, 0.285)
# Distances fall as a class gains examples, at most by this power of their number.
STEEPEST = 0.15


def fit_gate(
    embeddings: Embeddings,
    seen: EmitterTable,
    classes: Numbers,
    background: int,
    accept: float,
    unseen_folds: Iterable[int],
) -> Gate:
    """`unseen_folds` are those that the encoder was not trained on."""
    distances = np.full(len(classes), np.nan)
    for fold in unseen_folds:
        rest, inside = np.where(seen.folds == fold, UNCLEAR, classes), seen.folds == fold
        present = np.setdiff1d(rest, [UNCLEAR])
        if inside.any() and len(present):
            nearest, scores = _uncalibrated(embeddings, rest, background).judge(embeddings[inside])
            # A spoilt view that was too unclear to be an example must still be accepted.
            wanted = np.where(classes == UNCLEAR, seen.labels, classes)[inside]
            distances[inside] = np.where(present[nearest] == wanted, scores, np.nan)

    # A frame is accepted if any of its link's emitters is.
    order = np.argsort(distances)
    links = order[~np.isnan(distances[order]) & (classes[order] != background)]
    best = links[np.unique(seen.frames[links], return_index=True)[1]]
    gate = _uncalibrated(embeddings, classes, background)
    allowances = _allowances(distances[best], seen.labels[best], gate.counts[:background])
    usual = _threshold(distances[best] / allowances[seen.labels[best]], accept)
    thresholds = np.minimum(usual * allowances, _widest(accept)).tolist()
    if background in classes:
        thresholds.append(_threshold(distances[classes == background], accept))
    return replace(
        gate,
        thresholds=np.array(thresholds, np.float32),
        usual_threshold=np.array(usual, np.float32),
    )


def is_tight(gate: Gate, accept: float) -> bool:
    """Whether its classes are nearly as steady as any are taken to be."""
    return bool(gate.usual_threshold < 1.25 * _quantile(STEADIEST, accept))


def _allowances(distances: NDArray[np.float64], labels: Numbers, sizes: Numbers) -> np.ndarray:
    """A small class has too few frames to set a threshold. All classes show what size does."""
    size = np.log(sizes / np.median(sizes))
    measured = np.unique(labels)
    if len(measured) < 2:
        return np.ones(len(sizes))
    spread = np.log([np.median(distances[labels == one]) + 1e-3 for one in measured])
    apart = size[measured] - size[measured].mean()
    slope = apart @ spread / (apart @ apart + 1)  # damped, where the sizes hardly differ
    return np.exp(np.clip(slope, -STEEPEST, 0) * size)


def _threshold(distances: NDArray[np.float64], accept: float) -> float:
    known = distances[~np.isnan(distances)]
    spread = (np.quantile(known, QUANTILES) + 1e-6).tolist() if len(known) else STEADIEST
    return min(max(_quantile(spread, accept), _quantile(STEADIEST, accept)), _widest(accept))


def _widest(accept: float) -> float:
    return _quantile(LOOSEST, max(accept, ACCEPT))


def _quantile(spread: Sequence[float], share: float) -> float:
    """Of a log-normal, because a hundred frames say little about their own last percent."""
    median, upper = spread
    steps = NormalDist().inv_cdf(share) / NormalDist().inv_cdf(QUANTILES[1])
    return median * (upper / median) ** steps


def _covering(ambient: Embeddings, links: list[Embeddings]) -> Embeddings:
    """An even sample, and then by rounds those that it explains worst: the rare, and a link's
    lookalikes. They are what would raise false alarms."""
    if len(ambient) <= MAX_AMBIENT_EXAMPLES:
        return ambient
    to_link = np.full(len(ambient), RIVAL**2 * LEARNED)
    if links:
        to_link = np.minimum(to_link, nearest_squares(ambient, np.concatenate(links))[1] + 1e-3)
    chosen = latest = sample_evenly(np.arange(len(ambient)), int(MAX_AMBIENT_EXAMPLES * EVEN))
    to_chosen = np.full(len(ambient), np.inf)
    for _ in range(ROUNDS):
        to_chosen = np.minimum(to_chosen, nearest_squares(ambient, ambient[latest])[1])
        latest = np.argsort(-to_chosen / to_link)[
            : int(MAX_AMBIENT_EXAMPLES * (1 - EVEN)) // ROUNDS
        ]
        chosen = np.union1d(chosen, latest)
    return ambient[chosen]


def _uncalibrated(embeddings: Embeddings, classes: Numbers, background: int) -> Gate:
    groups = {one: embeddings[classes == one] for one in np.setdiff1d(classes, [UNCLEAR])}
    links = [
        sample_evenly(group, MAX_EXAMPLES) for one, group in groups.items() if one != background
    ]
    kept = links + ([_covering(groups[background], links)] if background in groups else [])
    identity = np.eye(embeddings.shape[1])
    residuals = np.concatenate([1e-3 * identity, *(group - group.mean(axis=0) for group in links)])
    scatter = residuals.T @ residuals
    # Scaled so that distances stay in the encoder's units.
    covariance = (1 - SHRINKAGE) * scatter / scatter.diagonal().mean() + SHRINKAGE * identity
    return Gate(
        np.linalg.inv(np.linalg.cholesky(covariance * LEARNED)).T.astype(np.float32),
        np.concatenate(kept),
        np.array([len(group) for group in kept]),
        np.ones(len(kept), np.float32),
        np.array(1, np.float32),
    )
