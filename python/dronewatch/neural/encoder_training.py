"""Train the encoder that a recipe names: on a data set, or at a site by replay."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dronewatch.core.defaults import Budget
from dronewatch.neural.encoder import Embedder, Encoder, contrast, contrastive_loss, export_encoder
from dronewatch.neural.export import load_weights, pack_weights, to_onnx
from dronewatch.neural.fitting import BatchAt, Schedule, fit, seeded
from dronewatch.neural.paper_encoder import PaperEncoder, PaperLoss, UpdateLoss
from dronewatch.recognition.model import Model
from dronewatch.recognition.networks import Networks
from dronewatch.recognition.recipes import Recipe

RATE, REPLAY_RATE, PAPER_RATE = 4e-4, 2e-4, 1e-4
# How hard replayed views are held where the old encoder put them.
ANCHOR = 5.0

# Each is made for views of so many rows and columns.
ARCHITECTURES: dict[str, Callable[[int, int], Any]] = {
    "view": lambda rows, columns: Encoder(),
    "s3r": partial(PaperEncoder, compact=False),
    "s3r-compact": partial(PaperEncoder, compact=True),
}


@dataclass(frozen=True, repr=False, kw_only=True)
class Unexported(Networks):
    """Exporting is slow, so an encoder that was just trained runs in PyTorch until it is needed."""

    embedder: nn.Module  # the encoder, and whatever follows it in the export
    to_onnx: Callable[[], bytes]

    @classmethod
    def of(
        cls, others: Networks, encoder: nn.Module, embedder: nn.Module, to_onnx: Callable[[], bytes]
    ) -> "Unexported":
        """With this encoder in the place of theirs."""
        parts = others.detector, others.grouper, b"", pack_weights(encoder), others.provider
        return cls(*parts, others.reads_iq, embedder=embedder.eval(), to_onnx=to_onnx)

    def exported(self) -> Networks:
        parts = self.detector, self.grouper, self.to_onnx(), self.weights
        return Networks(*parts, self.provider, self.reads_iq)

    @torch.no_grad()
    def _encode(self, views: np.ndarray) -> np.ndarray:
        # PyTorch cannot run an empty batch.
        some = views if len(views) else np.ones((1, *views.shape[1:]), np.uint8)
        return self.embedder(torch.tensor(some)).numpy()[: len(views)]


def train_contrastive(
    recipe: Recipe, networks: Networks, batch_at: BatchAt, steps: int, checkpoint: Path
) -> Networks:
    """From their encoder. A batch's targets say which of its views are of one link."""
    view = batch_at(0)[0][0]
    encoder = _restored(recipe, networks, view)
    fit(encoder, contrastive_loss, batch_at, Schedule(steps, RATE, keeps_norms=True), checkpoint)
    return _with_encoder(networks, encoder, view).exported()


def replay_contrastive(model: Model, batch_at: BatchAt, budget: Budget) -> tuple[Networks, int]:
    """And the number of steps. A second row of targets marks the views of old classes."""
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

    schedule = Schedule(budget.steps, REPLAY_RATE, keeps_norms=True, seconds=budget.seconds)
    steps = fit(encoder, loss_of, batch_at, schedule, None)
    return _with_encoder(model.networks, encoder, view), steps


def train_paper(
    recipe: Recipe, classes: int, batch_at: BatchAt, steps: int, seed: int, checkpoint: Path
) -> Networks:
    """From nothing, by equation 3. A batch's targets are its frames' classes."""
    views = batch_at(0)[0]
    with seeded(seed):
        loss = PaperLoss(ARCHITECTURES[recipe.architecture](*views.shape[1:]), classes)
    fit(loss, PaperLoss.__call__, batch_at, Schedule(steps, PAPER_RATE, annealed=False), checkpoint)
    return _with_paper_encoder(Networks(b"", b"", b"", b""), loss.encoder, views)


def replay_paper(model: Model, batch_at: BatchAt, budget: Budget) -> tuple[Networks, int]:
    """By cross-entropy alone, as section III-D has it. Also returns the number of steps."""
    views = batch_at(0)[0]
    encoder = _restored(model.recipe, model.networks, views[0])
    with seeded(0):
        loss = UpdateLoss(encoder, torch.tensor(model.gate.examples))
    schedule = Schedule(budget.steps, PAPER_RATE, annealed=False, seconds=budget.seconds)
    steps = fit(loss, UpdateLoss.__call__, batch_at, schedule, None)
    return _with_paper_encoder(model.networks, encoder, views), steps


def _restored(recipe: Recipe, networks: Networks, view: np.ndarray) -> Any:
    """`view` is one that it takes."""
    with seeded(0):
        encoder = ARCHITECTURES[recipe.architecture](*view.shape)
    load_weights(encoder, networks.weights)
    return encoder


def _with_encoder(networks: Networks, encoder: Encoder, view: np.ndarray) -> Unexported:
    export = partial(export_encoder, encoder, torch.tensor(view))
    return Unexported.of(networks, encoder, Embedder(encoder), export)


def _with_paper_encoder(networks: Networks, encoder: PaperEncoder, views: np.ndarray) -> Unexported:
    export = partial(to_onnx, encoder, torch.tensor(views[:2]), torch.tensor(views[2:3]))
    return Unexported.of(networks, encoder, encoder, export)
