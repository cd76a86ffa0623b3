"""Make the default recipe's three networks."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from dronewatch.core.parallel import in_parallel
from dronewatch.recognition.networks import Networks
from dronewatch.training.pretraining.batches import scene_batch, train_batches, view_batches
from dronewatch.training.pretraining.corpus import make_scene_set
from dronewatch.training.pretraining.recorded import record
from dronewatch.training.pretraining.settings import TURNS, Stock

log = logging.getLogger(__name__)

Made = TypeVar("Made")
AT_ONCE = 20  # in a worker's job


class Effort(NamedTuple):
    links: int  # recorded ones, and as many again of ambient traffic
    detector_steps: int
    casts: int
    grouper_steps: int
    encoder_steps: int


FULL = Effort(2600, 36_000, 4000, 20_000, 10_000)


def pretrain(checkpoints: Path, effort: Effort) -> Networks:
    """A second run goes on from the folder of checkpoints."""
    from dronewatch.neural import pretraining

    checkpoints.mkdir(parents=True, exist_ok=True)
    log.info("Simulating made-up links and ambient traffic.")
    stock = Stock(_make(lambda seed: record(seed % 2 == 1, seed // 2), range(2 * effort.links)))
    scenes = partial(scene_batch, stock)
    detector = pretraining.train_detector(scenes, effort.detector_steps, checkpoints)

    log.info("Running the detector over scenes of made-up emitters.")
    corpus = _make(
        lambda seed: make_scene_set(TURNS[seed % len(TURNS)], seed, stock, detector),
        range(effort.casts),
    )
    rng = np.random.default_rng(0)
    trains, views = train_batches(corpus, rng), view_batches(corpus, rng)
    return Networks(
        detector,
        pretraining.train_grouper(trains, effort.grouper_steps, checkpoints),
        *pretraining.train_encoder(views, effort.encoder_steps, checkpoints),
    )


def _make(make: Callable[[int], Made], seeds: Sequence[int]) -> list[Made]:
    def job(first: int) -> Iterator[Made]:
        yield from map(make, seeds[first : first + AT_ONCE])

    jobs = [job(first) for first in range(0, len(seeds), AT_ONCE)]
    return [one for results in in_parallel(jobs) for one in results]
