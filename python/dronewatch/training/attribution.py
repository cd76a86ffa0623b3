"""Decide which emitters in a labelled recording are the link, and which are its surroundings.

A label holds for a whole recording. An emitter is the link if its lookalikes turn up under that
label alone. It is background if they also turn up in drone-free frames, or beside other links,
or if it is ambient traffic that the starter model knows.
"""

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from dronewatch.core.arrays import Embeddings, Numbers, sample_evenly
from dronewatch.recognition.gates.calibration import UNCLEAR
from dronewatch.recognition.networks import LEARNED
from dronewatch.training.extraction import EmitterTable

NEIGHBOURS = 16
MAX_COMPARED = 40_000
# Shares of an emitter's lookalikes: under its own label, twice; then of the others, standing by.
SURE, PLAUSIBLE, SHARED = 0.8, 0.3, 0.2
# A class has a link of its own if this share of its frames hold something unfamiliar.
OWN_LINK = 0.3
# In the encoder's units: what lies further off than this is no lookalike.
REACH = 0.5


def attribute(
    embeddings: Embeddings, table: EmitterTable, background: int, familiar: NDArray[np.bool_]
) -> Numbers:
    """Each emitter's class: its label, `background`, or UNCLEAR.

    `familiar` marks those that look like known ambient traffic.
    """
    neighbours, weights, alone = _lookalikes(embeddings, table)
    alike = table.labels[neighbours] == table.labels[:, None]

    def around(values: np.ndarray) -> np.ndarray:
        return (weights * values[neighbours]).sum(axis=1)

    own = (weights * alike).sum(axis=1)
    # Among a few labels, a handful of neighbours agree by chance; theirs do not as well.
    own = np.minimum(own, around(around(own)) + 0.1)
    drone_free = table.labels == background
    sure = (own > SURE) & ~drone_free & ~alone
    explained = np.isin(table.frames, table.frames[sure])
    bystander = drone_free | (explained & ~sure)
    elsewhere = around((weights * ~alike).sum(axis=1))
    standing_by = around((weights * (bystander[neighbours] & ~alike)).sum(axis=1))
    shared = ~sure & (elsewhere > 1 - SURE) & (standing_by > SHARED * elsewhere)

    # Two links may look alike. Then neither is sure, but each is all that its frames hold.
    plausible = ~explained & ~shared & ((own > PLAUSIBLE) | alone)
    classes = np.where(sure | plausible, table.labels, UNCLEAR)
    traffic = _neighbourhood_traffic(table, classes, (around(familiar) + familiar) / 2 > 0.4)
    classes[traffic] = UNCLEAR
    # Where no link was made out, what looks like background may be a spoilt view of the link.
    beside_link = np.isin(table.frames, table.frames[classes != UNCLEAR])
    return np.where(drone_free | ((shared & ~alone | traffic) & beside_link), background, classes)


def _neighbourhood_traffic(
    table: EmitterTable, classes: Numbers, familiar: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """A place's Wi-Fi can be under one label alone. But a class with nothing else is that link."""

    def frames_of_each_label(chosen: NDArray[np.bool_]) -> Numbers:
        firsts = np.unique(table.frames[chosen], return_index=True)[1]
        return np.bincount(table.labels[chosen][firsts], minlength=table.labels.max() + 1)

    links = classes != UNCLEAR
    has_more = frames_of_each_label(links & ~familiar) > frames_of_each_label(links) * OWN_LINK
    return links & familiar & has_more[table.labels]


def _lookalikes(
    embeddings: Embeddings, table: EmitterTable
) -> tuple[Numbers, NDArray[np.float64], NDArray[np.bool_]]:
    """Each emitter's neighbours in other folds, their weights, and whether all are far off."""
    shape = (len(table.labels), NEIGHBOURS)
    neighbours, distances = np.zeros(shape, np.int64), np.full(shape, 1e3)
    for fold in np.unique(table.folds):
        inside = table.folds == fold
        others = sample_evenly(np.flatnonzero(~inside), MAX_COMPARED)
        if count := min(NEIGHBOURS, len(others)):
            search = NearestNeighbors(n_neighbors=count).fit(embeddings[others])
            distances[inside, :count], found = search.kneighbors(embeddings[inside])
            neighbours[inside, :count] = others[found]
    distances /= np.sqrt(LEARNED)
    # A large class must not outvote a small one.
    frames = np.bincount(
        table.labels[np.unique(table.frames, return_index=True)[1]],
        minlength=table.labels.max() + 1,
    )
    weights = ((distances[:, :1] + 0.05) / (distances + 0.05)) ** 6 / np.sqrt(
        1 + frames[table.labels[neighbours]]
    )
    return neighbours, weights / weights.sum(axis=1, keepdims=True), distances[:, 0] > REACH
