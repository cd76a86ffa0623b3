"""Make both networks from nothing."""

import logging
import multiprocessing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dronewatch.recognition.networks import Networks
from dronewatch.training.pretraining.batches import scene_batches, view_batches
from dronewatch.training.pretraining.corpus import Setting, make_scene_set

log = logging.getLogger(__name__)


class Effort(NamedTuple):
    casts: dict[Setting, int]
    grouper_steps: int
    encoder_steps: int


FULL = Effort(
    {"narrowband": 2600, "plain": 2200, "cluttered": 2000, "picture": 3600}, 28_000, 31_000
)


def pretrain(checkpoints: Path, effort: Effort) -> Networks:
    """A second run goes on from the folder of checkpoints."""
    from dronewatch.neural.pretraining import pretrain_networks

    checkpoints.mkdir(parents=True, exist_ok=True)
    log.info("Painting scenes of made-up emitters.")
    casts = [(setting, seed) for setting, count in effort.casts.items() for seed in range(count)]
    with multiprocessing.get_context("spawn").Pool() as workers:
        corpus = workers.starmap(make_scene_set, casts, 20)
    rng = np.random.default_rng(0)
    scenes, views = scene_batches(corpus, rng), view_batches(corpus, rng)
    return pretrain_networks(scenes, views, effort.grouper_steps, effort.encoder_steps, checkpoints)
