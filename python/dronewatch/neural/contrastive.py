"""Fine-tune the default encoder. A batch's targets say which of its views are of one link."""

import copy
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from dronewatch.neural.architectures import Trained, restored
from dronewatch.neural.encoder import Embedder, Encoder, contrast, contrastive_loss, export_encoder
from dronewatch.neural.fitting import BatchAt, Schedule, fit

RATE, REPLAY_RATE = 4e-4, 2e-4
# How hard replayed views are held where the old encoder put them.
ANCHOR = 5.0


def fine_tune(
    architecture: str, weights: bytes, batch_at: BatchAt, steps: int, checkpoint: Path
) -> Trained:
    view = batch_at(0)[0][0]
    encoder, schedule = (
        restored(architecture, view, weights),
        Schedule(steps, RATE, keeps_norms=True),
    )
    return _trained(encoder, view, fit(encoder, contrastive_loss, batch_at, schedule, checkpoint))


def replay(
    architecture: str, weights: bytes, batch_at: BatchAt, steps: int, seconds: float
) -> Trained:
    """A second row of targets marks the views of old classes."""
    view = batch_at(0)[0][0]
    encoder = restored(architecture, view, weights)
    frozen = copy.deepcopy(encoder)

    def loss_of(network: Encoder, batch: Tensor, targets: Tensor) -> Tensor:
        embeddings, links, old = network(batch), targets[0], targets[1].bool()
        if not old.any():
            return contrast(embeddings, links)
        with torch.no_grad():
            before = frozen.to(batch.device)(batch[old])
        return contrast(embeddings, links) + ANCHOR * (embeddings[old] - before).square().mean()

    schedule = Schedule(steps, REPLAY_RATE, keeps_norms=True, seconds=seconds)
    return _trained(encoder, view, fit(encoder, loss_of, batch_at, schedule, None))


def _trained(encoder: Encoder, view: np.ndarray, steps: int) -> Trained:
    export = partial(export_encoder, encoder, torch.tensor(view))
    return Trained(encoder, Embedder(encoder).eval(), export, steps)
