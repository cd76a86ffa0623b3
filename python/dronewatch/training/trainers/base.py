"""The training step of Algorithm 2, for each recipe: a new encoder, and a gate that suits it."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from dronewatch.core.defaults import Recipe
from dronewatch.discovery.replay import Candidate, Embed, ReplaySet, snapped
from dronewatch.neural.contrastive import varied_view
from dronewatch.neural.encoder import Embedder, Encoder, contrast, export_encoder
from dronewatch.neural.export import load_weights, pack_weights, to_onnx
from dronewatch.neural.fitting import Schedule, fit
from dronewatch.neural.paper_encoder import PaperEncoder, PaperLoss
from dronewatch.recognition.gates.gaussian import GaussianGate
from dronewatch.recognition.gates.neighbour import Embeddings, Gate
from dronewatch.recognition.model import Model
from dronewatch.separation.views import stacked
from dronewatch.training.trainers import paper

STEPS, RATE = 200, 2e-4
CLASSES_PER_SIDE, VIEWS_PER_CLASS = 8, 3
# How hard replayed views are held where the old encoder put them.
ANCHOR = 5.0
RIDGE = 30.0


def update(model: Model, lessons: ReplaySet, new: list[int], seconds: float) -> Candidate:
    torch.manual_seed(0)
    train = _update_default if model.recipe == Recipe.DEFAULT else _update_paper
    return train(model, lessons, new, seconds)


def _balanced(lessons: ReplaySet, new: list[int], step: int, per_class: int) -> np.ndarray:
    """Half of a batch is of new classes and half of old, and each class counts alike."""
    rng, present, chosen = np.random.default_rng(step), np.unique(lessons.classes), []
    for side in np.intersect1d(present, new), np.setdiff1d(present, new):
        for number in np.resize(rng.permutation(side), CLASSES_PER_SIDE if len(side) else 0):
            chosen += list(rng.choice(np.flatnonzero(lessons.classes == number), per_class))
    return np.array(chosen)


def _update_default(model: Model, lessons: ReplaySet, new: list[int], seconds: float) -> Candidate:
    encoder = Encoder()
    load_weights(encoder, model.networks.weights)
    views, is_old = list(map(model.stored_view, lessons.views)), ~np.isin(lessons.classes, new)
    is_ambient = np.array([link.kind == "ambient" for link in model.classes])[lessons.classes]
    frozen = copy.deepcopy(encoder)

    def batch_at(step: int) -> tuple[Tensor, Tensor]:
        rng, chosen = np.random.default_rng(step), _balanced(lessons, new, step, VIEWS_PER_CLASS)
        # Ambient traffic is of many kinds, so nothing draws it together.
        kin = np.where(is_ambient[chosen], -1 - np.arange(len(chosen)), lessons.classes[chosen])
        batch = stacked([varied_view(views[one], rng) for one in chosen])
        return torch.from_numpy(batch), torch.from_numpy(np.stack([kin, is_old[chosen]]))

    def loss_of(network: Encoder, batch: Tensor, targets: Tensor) -> Tensor:
        embeddings, kin, old = network(batch), targets[0], targets[1].bool()
        if not old.any():
            return contrast(embeddings, kin)
        with torch.no_grad():
            before = frozen.to(batch.device)(batch[old])
        return contrast(embeddings, kin) + ANCHOR * (embeddings[old] - before).square().mean()

    schedule = Schedule(STEPS, RATE, keeps_norms=True, seconds=seconds)
    steps = fit(encoder, loss_of, batch_at, schedule, None)
    embed = _embedding_by(Embedder(encoder).eval(), model)
    gate = _carried(model.gate, model.embed_stored(lessons.views), embed(lessons.views))

    def export() -> Model:
        exported = export_encoder(encoder, torch.from_numpy(views[0].copy()))
        networks = replace(model.networks, encoder=exported, weights=pack_weights(encoder))
        return replace(model, networks=networks, gate=gate)

    return Candidate(embed, gate, export, steps)


def _carried(gate: Gate, before: Embeddings, after: Embeddings) -> Gate:
    """Statistics from the few replayed views would shut most frames out. So all the examples stay,
    and move as the replayed views around them moved."""
    places = np.column_stack([before, np.ones(len(before))])
    ridge = RIDGE * np.eye(places.shape[1])
    drift = np.linalg.solve(places.T @ places + ridge, places.T @ (after - before))
    examples = (gate.examples + gate.examples @ drift[:-1] + drift[-1]).astype(np.float32)
    return snapped(replace(gate, examples=examples), gate, before, after)


def _update_paper(model: Model, lessons: ReplaySet, new: list[int], seconds: float) -> Candidate:
    """As published: equation 3 on the mixed set, and statistics from that set alone."""
    rows, columns = model.geometry.rows, model.geometry.fft
    encoder = PaperEncoder(rows, columns, model.recipe == Recipe.PAPER_COMPACT)
    load_weights(encoder, model.networks.weights)
    loss = PaperLoss(encoder, len(model.classes))
    loss.centres.data = torch.from_numpy(model.gate.examples.copy())
    views = torch.from_numpy(stacked(list(map(model.stored_view, lessons.views))))

    def batch_at(step: int) -> tuple[Tensor, Tensor]:
        chosen = _balanced(lessons, new, step, paper.BATCH // CLASSES_PER_SIDE // 2)
        return views[chosen], torch.from_numpy(lessons.classes[chosen])

    schedule = Schedule(STEPS, paper.RATE, annealed=False, seconds=seconds)
    steps = fit(loss, PaperLoss.__call__, batch_at, schedule, None)
    embed = _embedding_by(encoder, model)
    embeddings = embed(lessons.views)
    # A class with nothing to replay has only its old mean left.
    classes = [
        embeddings[lessons.classes == number] if number in lessons.classes else mean[None]
        for number, mean in enumerate(model.gate.examples)
    ]
    gate = GaussianGate.fit(classes)

    def export() -> Model:
        exported = to_onnx(encoder, views[[0, 0]], views[:1])
        networks = replace(model.networks, encoder=exported, weights=pack_weights(encoder))
        return replace(model, networks=networks, gate=gate)

    return Candidate(embed, gate, export, steps)


def _embedding_by(network: nn.Module, model: Model) -> Embed:
    @torch.no_grad()
    def embed(views: Sequence[bytes]) -> Embeddings:
        found = [network(torch.tensor(model.stored_view(one))[None]).numpy() for one in views]
        return np.array(found, np.float32).reshape(-1, model.gate.dimensions)

    return embed
