"""Take a class from one model to another, whose encoder may differ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dronewatch.core.arrays import Embeddings
from dronewatch.recognition.model import Model

RIDGE = 30.0
# Two encoders are unrelated if a view's embeddings lie further apart. Unrelated views are 11 apart.
RELATED = 4.0


class Portable(NamedTuple):
    """What one encoder made of a class."""

    encoder_id: int
    examples: Embeddings
    views: Sequence[bytes]
    embedded: Embeddings  # those views

    @classmethod
    def of(cls, model: Model, number: int) -> "Portable":
        views, examples = model.memory[number], model.gate.examples_of(number)
        return cls(model.networks.encoder_id, examples, views, model.embed_stored(views))

    def examples_for(self, model: Model) -> Embeddings:
        """A class keeps far fewer views than examples, so the examples move with the views."""
        keeps = model.gate.keeps_examples
        if keeps and (self.encoder_id == model.networks.encoder_id or not self.views):
            return self.examples
        now = model.embed_stored(self.views)
        if not keeps or now.shape != self.embedded.shape:
            return now
        is_related = np.median(np.linalg.norm(now - self.embedded, axis=1)) < RELATED
        return moved(self.examples, self.embedded, now) if is_related else now


def moved(examples: Embeddings, before: Embeddings, after: Embeddings) -> Embeddings:
    """By the affine map that best explains how some views moved."""
    places = np.column_stack([before, np.ones(len(before))])
    ridge = RIDGE * np.eye(places.shape[1])
    drift = np.linalg.solve(places.T @ places + ridge, places.T @ (after - before))
    return (examples + examples @ drift[:-1] + drift[-1]).astype(np.float32)
