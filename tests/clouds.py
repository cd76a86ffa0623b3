"""Made-up embeddings, for the tests of gates, attribution and clustering."""

import functools

import numpy as np

from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.model import Model
from dronewatch.recognition.networks import LEARNED
from dronewatch.recognition.recipes import DEFAULT
from dronewatch.training.extraction import EmitterTable
from dronewatch.training.trainers.thresholds import fit_gate

DIMENSIONS = LEARNED
CENTRES = np.random.default_rng(0).standard_normal((12, DIMENSIONS))


def cloud(centre, count, seed=0, spread=0.32):
    """As real embeddings lie: mostly along a few axes, and some more spoilt than others."""
    rng = np.random.default_rng([centre, seed])
    axes = np.geomspace(1, 0.05, DIMENSIONS)
    offsets = rng.standard_normal((count, DIMENSIONS)) * axes / np.sqrt(np.mean(axes**2))
    return (CENTRES[centre] + spread * offsets * rng.lognormal(-0.2, 0.3, (count, 1))).astype("f4")


def labelled(*parts):
    """Each part is embeddings and their label. The nth of a label's parts share its nth frame."""
    labels = np.concatenate([np.full(len(part), label) for part, label in parts])
    places = np.concatenate([np.arange(len(part)) for part, _ in parts])
    embeddings = np.concatenate([part for part, _ in parts])
    return embeddings, EmitterTable(
        np.arange(len(labels)), labels, labels * 10**6 + places, places % 5
    )


@functools.cache
def fitted(accept=0.98, sizes=(300, 300, 300)):
    embeddings, table = labelled(*((cloud(label, size), label) for label, size in enumerate(sizes)))
    return fit_gate(embeddings, table, table.labels, len(sizes), accept, range(5))


def modelled(classes, gate=None):
    """A model with no networks, for what needs only its gate and its classes."""
    return Model(DEFAULT, Geometry(), classes, None, gate or fitted(), [[]] * len(classes), [])
