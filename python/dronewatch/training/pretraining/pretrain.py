"""Make both networks from nothing."""

import logging
import multiprocessing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from dronewatch.neural.encoder import Encoder, contrastive_loss, export_encoder
from dronewatch.neural.export import pack_weights, to_onnx
from dronewatch.neural.fitting import Schedule, fit
from dronewatch.neural.grouper import Grouper, grouping_loss
from dronewatch.recognition.networks import Networks
from dronewatch.training.pretraining.batches import scene_batches, view_batches
from dronewatch.training.pretraining.corpus import Setting, make_scene_set

log = logging.getLogger(__name__)

RATE = 3e-3


class Effort(NamedTuple):
    casts: dict[Setting, int]
    grouper_steps: int
    encoder_steps: int


FULL = Effort(
    {"narrowband": 2600, "plain": 2200, "cluttered": 2000, "picture": 3600}, 28_000, 31_000
)


def pretrain(cache: Path, effort: Effort) -> Networks:
    """Checkpoints go in `cache`, and a second run goes on from them."""
    cache.mkdir(parents=True, exist_ok=True)
    log.info("Painting scenes of made-up emitters.")
    casts = [(setting, seed) for setting, count in effort.casts.items() for seed in range(count)]
    with multiprocessing.get_context("spawn").Pool() as workers:
        corpus = workers.starmap(make_scene_set, casts, 20)
    rng = np.random.default_rng(0)
    torch.manual_seed(0)

    grouper, scenes = Grouper(), scene_batches(corpus, rng)
    schedule = Schedule(effort.grouper_steps, RATE, half_precision=False)
    fit(grouper, grouping_loss, lambda _: next(scenes), schedule, cache / "grouper.pt")
    tables = next(tables for tables, _ in scenes if len(tables) > 1 and tables.shape[1] > 5)

    encoder, views = Encoder(), view_batches(corpus, rng)
    schedule = Schedule(effort.encoder_steps, RATE)
    fit(encoder, contrastive_loss, lambda _: next(views), schedule, cache / "encoder.pt")
    return Networks(
        to_onnx(grouper, tables, tables[:1, :3]),
        export_encoder(encoder, next(views)[0][0]),
        pack_weights(encoder),
    )
