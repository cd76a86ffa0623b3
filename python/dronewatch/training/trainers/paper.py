"""The paper's training: an encoder from nothing, on whole frames, by equation 3."""

import math

import numpy as np
import torch
from torch import Tensor

from dronewatch.core.defaults import Recipe
from dronewatch.frames.geometry import Geometry
from dronewatch.neural.export import pack_weights, to_onnx
from dronewatch.neural.fitting import Schedule, fit
from dronewatch.neural.paper_encoder import PaperEncoder, PaperLoss
from dronewatch.recognition.networks import Networks
from dronewatch.training.cache import EmitterCache
from dronewatch.training.extraction import EmitterTable
from dronewatch.training.settings import Settings

BATCH, RATE = 64, 1e-4
EPOCHS = 250  # the paper does not say, so this is S3R's


def train_paper_encoder(
    cache: EmitterCache, seen: EmitterTable, geometry: Geometry, settings: Settings
) -> tuple[Networks, int]:
    """The networks, and the number of steps that they were trained for."""
    torch.manual_seed(settings.seed)
    encoder = PaperEncoder(geometry.rows, geometry.fft, settings.recipe == Recipe.PAPER_COMPACT)
    loss = PaperLoss(encoder, int(seen.labels.max()) + 1)
    loss.to(memory_format=torch.channels_last)  # type: ignore[call-overload,unused-ignore]
    per_epoch = math.ceil(len(seen.ids) / BATCH)

    def batch_at(step: int) -> tuple[Tensor, Tensor]:
        epoch, place = divmod(step, per_epoch)
        order = np.random.default_rng([settings.seed, epoch]).permutation(len(seen.ids))
        chosen = order.take(range(place * BATCH, (place + 1) * BATCH), mode="wrap")
        return torch.from_numpy(cache.views(seen.ids[chosen])), torch.tensor(seen.labels[chosen])

    schedule = Schedule(settings.steps or EPOCHS * per_epoch, RATE, annealed=False)
    fit(loss, PaperLoss.__call__, batch_at, schedule, cache.checkpoint)
    views = batch_at(0)[0]
    return Networks(
        b"", to_onnx(encoder, views[:2], views[2:3]), pack_weights(encoder)
    ), schedule.steps
