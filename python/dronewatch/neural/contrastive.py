"""Fine-tune the pretrained encoder on a data set's links."""

from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from dronewatch.neural.encoder import Encoder, contrastive_loss, export_encoder
from dronewatch.neural.export import load_weights, pack_weights
from dronewatch.neural.fitting import Schedule, fit
from dronewatch.recognition.networks import Networks
from dronewatch.separation.views import HOP, RHYTHM, SPECTRUM_COLUMNS, STEPS_PER_DB, View
from dronewatch.training.cache import EmitterCache
from dronewatch.training.extraction import EmitterTable

RATE = 4e-4
LINKS, VIEWS_PER_LINK, STRANGERS = 18, 3, 24
FAINTEST, DEEPEST_FADE = 12 * STEPS_PER_DB, 15 * STEPS_PER_DB


def fine_tune(
    networks: Networks,
    cache: EmitterCache,
    members: EmitterTable,
    background: int,
    steps: int,
    seed: int,
) -> Networks:
    """Each link's views are drawn together, and away from other links and from the background."""
    encoder = Encoder()
    load_weights(encoder, networks.weights)
    links = [members.ids[members.labels == one] for one in np.setdiff1d(members.labels, background)]
    strangers = members.ids[members.labels == background]

    def batch_at(step: int) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng([seed, step])
        chosen = np.repeat(np.resize(rng.permutation(len(links)), LINKS), VIEWS_PER_LINK)
        ids = [rng.choice(links[one]) for one in chosen]
        ids += list(rng.choice(strangers, STRANGERS)) if len(strangers) else []
        views = np.stack([varied_view(view, rng) for view in cache.views(ids)])
        # Strangers are no one's kin, so nothing draws them together.
        kin = np.concatenate([chosen, -1 - np.arange(len(ids) - len(chosen))])
        return torch.from_numpy(views), torch.from_numpy(kin)

    schedule = Schedule(steps, RATE, keeps_norms=True)
    fit(encoder, contrastive_loss, batch_at, schedule, cache.checkpoint)
    exported = export_encoder(encoder, batch_at(0)[0][0])
    return replace(networks, encoder=exported, weights=pack_weights(encoder))


def varied_view(view: View, rng: Generator) -> View:
    """At another moment, and perhaps fainter, mirrored, or partly hidden."""
    varied, rows, lit = view.copy(), len(view), np.flatnonzero(view[:, HOP])
    varied[:, :RHYTHM] = np.roll(view[:, :RHYTHM], rng.integers(-lit[0], rows - lit[-1]), axis=0)
    spectrum = varied[:, :SPECTRUM_COLUMNS]
    if rng.random() < 0.5:
        fade = int(rng.random() * np.clip(int(spectrum.max()) - FAINTEST, 0, DEEPEST_FADE))
        spectrum -= np.minimum(spectrum, fade)
    if rng.random() < 0.5:
        spectrum[:] = spectrum[:, ::-1]
    if rng.random() < 0.4:
        start, left = rng.integers(rows), varied.copy()
        left[start : start + rng.integers(rows // 2), :RHYTHM] = 0
        return left if left[:, HOP].any() else varied
    return varied
