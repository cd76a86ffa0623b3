"""Fit the default recipe's gate to a data set's emitters."""

from collections.abc import Sequence

import numpy as np

from dronewatch.core.arrays import Embeddings, Numbers, nearest_squares, sample_evenly
from dronewatch.core.defaults import ACCEPT
from dronewatch.recognition.gates import calibration
from dronewatch.recognition.gates.base import Gate
from dronewatch.recognition.gates.calibration import UNCLEAR, Limits
from dronewatch.recognition.gates.neighbour import MAX_EXAMPLES, NeighbourGate
from dronewatch.recognition.manifest import Ambience
from dronewatch.recognition.networks import LEARNED
from dronewatch.training.extraction import EmitterTable

MAX_AMBIENT_EXAMPLES = 6000
# Of more than that, this share is an even sample. The rest is chosen, in so many rounds.
EVEN, ROUNDS = 0.25, 6
LIKELY_AMBIENT, SURELY_AMBIENT = 2.0, 4.0  # logits
RIVAL = 0.45  # a link further off than this is no lookalike
# Spreads of scores, in the encoder's units.
# Near-copies of one recording say nothing of the next, so no class is taken to be steadier.
STEADIEST = (0.12, 0.195)
# Beyond the threshold of this spread, different links pass for each other.
LOOSEST = (0.17, 0.285)


def fit_gate(
    embeddings: Embeddings,
    table: EmitterTable,
    classes: Numbers,
    background: int,
    accept: float,
    unseen_folds: Sequence[int],
    blocks: Sequence[int] = (),
) -> NeighbourGate:
    """`unseen_folds` are those that the encoder was not trained on. `blocks` are the gate's."""

    def gate_of(members: dict[int, Embeddings]) -> NeighbourGate:
        links = [sample_evenly(its, MAX_EXAMPLES) for n, its in members.items() if n != background]
        ambient = _covering(members[background], links) if background in members else None
        return NeighbourGate.from_classes(links, ambient, LEARNED, blocks)

    # A spoilt view that was too unclear to be an example must still be accepted.
    wanted = np.where(classes == UNCLEAR, table.labels, classes)
    # The thresholds must hold without I/Q too, so the worse of the two scores counts.
    untrusted = embeddings.copy()
    untrusted[:, embeddings.shape[1] - len(blocks) :] = 0
    scores = np.fmax(
        *(
            calibration.held_out_scores(gate_of, one, classes, table.folds, wanted, unseen_folds)
            for one in (embeddings, untrusted)
        )
    )
    # A frame is accepted if any of its link's emitters is.
    order = np.argsort(scores)
    links = order[~np.isnan(scores[order]) & (classes[order] != background)]
    best = links[np.unique(table.frames[links], return_index=True)[1]]

    gate, limits = gate_of(calibration.by_class(embeddings, classes)), _limits(accept)
    each, usual = calibration.class_thresholds(
        scores[best], table.labels[best], gate.counts[:background], accept, limits
    )
    if background in classes:
        each = np.append(each, calibration.threshold(scores[classes == background], accept, limits))
    return gate.with_thresholds(each, usual)


def fit_ambience(ambience: np.ndarray, classes: Numbers, background: int) -> Ambience:
    """The separator knows ambient traffic at the usual scales. At another, or in a drone that flies
    on Wi-Fi, it is wrong, so it is believed only beyond what it says of this model's own links."""
    links = [ambience[classes == number] for number in range(background)]
    usual = max(float(np.median([np.quantile(one, 0.9) for one in links])), 0)
    highest = max(float(np.quantile(one, 0.99)) for one in links)
    return Ambience(unknown=usual, named=max(highest + 0.5, usual, SURELY_AMBIENT))


def is_tight(gate: Gate, accept: float) -> bool:
    """Whether its classes are nearly as steady as any are taken to be."""
    return bool(gate.usual_threshold < 1.25 * _limits(accept)[0])


def _limits(accept: float) -> Limits:
    widest = calibration.quantile(LOOSEST, max(accept, ACCEPT))
    return calibration.quantile(STEADIEST, accept), widest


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
    per_round = int(MAX_AMBIENT_EXAMPLES * (1 - EVEN)) // ROUNDS
    for _ in range(ROUNDS):
        to_chosen = np.minimum(to_chosen, nearest_squares(ambient, ambient[latest])[1])
        latest = np.argsort(-to_chosen / to_link)[:per_round]
        chosen = np.union1d(chosen, latest)
    return ambient[chosen]
