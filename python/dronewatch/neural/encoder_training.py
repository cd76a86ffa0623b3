"""Train the encoder that a recipe names: on a data set, or at a site by replay."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from dronewatch.neural.encoder import Embedder, Encoder, contrast, contrastive_loss, export_encoder
from dronewatch.neural.export import load_weights, pack_weights, to_onnx
from dronewatch.neural.fitting import BatchAt, Schedule, fit, seeded
from dronewatch.neural.paper_encoder import PaperEncoder, PaperLoss
from dronewatch.recognition.model import Model
from dronewatch.recognition.networks import Networks
from dronewatch.recognition.recipes import Recipe

RATE, REPLAY_RATE, PAPER_RATE = 4e-4, 2e-4, 1e-4
REPLAY_STEPS = 200
# How hard replayed views are held where the old encoder put them.
ANCHOR = 5.0

# Each is made for views of so many rows and columns.
ARCHITECTURES: dict[str, Callable[[int, int], Any]] = {
    "view": lambda rows, columns: Encoder(),
    "s3r": partial(PaperEncoder, compact=False),
    "s3r-compact": partial(PaperEncoder, compact=True),
}


class Trained(NamedTuple):
    """Exporting is slow, so it can be tried in PyTorch first."""

    encoder: nn.Module
    embedder: nn.Module  # the encoder, and whatever follows it in the export
    to_onnx: Callable[[], bytes]
    steps: int

    @torch.no_grad()
    def embed(self, views: np.ndarray) -> np.ndarray:
        return self.embedder(torch.tensor(views)).numpy()

    def exported(self, networks: Networks) -> Networks:
        """With this encoder in the place of theirs."""
        return replace(networks, encoder=self.to_onnx(), weights=pack_weights(self.encoder))


def train_contrastive(
    recipe: Recipe, networks: Networks, batch_at: BatchAt, steps: int, checkpoint: Path
) -> Trained:
    """From their encoder. A batch's targets say which of its views are of one link."""
    view = batch_at(0)[0][0]
    encoder, schedule = _restored(recipe, networks, view), Schedule(steps, RATE, keeps_norms=True)
    return _trained(encoder, view, fit(encoder, contrastive_loss, batch_at, schedule, checkpoint))


def replay_contrastive(model: Model, batch_at: BatchAt, seconds: float) -> Trained:
    """A second row of targets marks the views of old classes."""
    view = batch_at(0)[0][0]
    encoder = _restored(model.recipe, model.networks, view)
    frozen = copy.deepcopy(encoder)

    def loss_of(network: Encoder, batch: Tensor, targets: Tensor) -> Tensor:
        embeddings, links, old = network(batch), targets[0], targets[1].bool()
        if not old.any():
            return contrast(embeddings, links)
        with torch.no_grad():
            before = frozen.to(batch.device)(batch[old])
        return contrast(embeddings, links) + ANCHOR * (embeddings[old] - before).square().mean()

    schedule = Schedule(REPLAY_STEPS, REPLAY_RATE, keeps_norms=True, seconds=seconds)
    return _trained(encoder, view, fit(encoder, loss_of, batch_at, schedule, None))


def train_paper(
    recipe: Recipe, classes: int, batch_at: BatchAt, steps: int, seed: int, checkpoint: Path
) -> Trained:
    """From nothing, by equation 3. A batch's targets are its frames' classes."""
    with seeded(seed):
        loss = PaperLoss(ARCHITECTURES[recipe.architecture](*batch_at(0)[0].shape[1:]), classes)
    loss.to(memory_format=torch.channels_last)  # type: ignore[call-overload,unused-ignore]
    return _fitted(loss, batch_at, Schedule(steps, PAPER_RATE, annealed=False), checkpoint)


def replay_paper(model: Model, batch_at: BatchAt, seconds: float) -> Trained:
    """The classes' centres start at the gate's means."""
    encoder = _restored(model.recipe, model.networks, batch_at(0)[0][0])
    with seeded(0):
        loss = PaperLoss(encoder, len(model.classes))
    loss.centres.data = torch.tensor(model.gate.examples)
    schedule = Schedule(REPLAY_STEPS, PAPER_RATE, annealed=False, seconds=seconds)
    return _fitted(loss, batch_at, schedule, None)


def _restored(recipe: Recipe, networks: Networks, view: np.ndarray) -> Any:
    """`view` is one that it takes."""
    with seeded(0):
        encoder = ARCHITECTURES[recipe.architecture](*view.shape)
    load_weights(encoder, networks.weights)
    return encoder


def _trained(encoder: Encoder, view: np.ndarray, steps: int) -> Trained:
    export = partial(export_encoder, encoder, torch.tensor(view))
    return Trained(encoder, Embedder(encoder).eval(), export, steps)


def _fitted(
    loss: PaperLoss, batch_at: BatchAt, schedule: Schedule, checkpoint: Path | None
) -> Trained:
    steps = fit(loss, PaperLoss.__call__, batch_at, schedule, checkpoint)
    views = torch.from_numpy(batch_at(0)[0])
    export = partial(to_onnx, loss.encoder, views[:2], views[2:3])
    return Trained(loss.encoder, loss.encoder, export, steps)
