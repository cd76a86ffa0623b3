"""Make the default recipe's three networks."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dronewatch.core.parallel import in_parallel
from dronewatch.recognition.networks import Networks
from dronewatch.training.pretraining import batches
from dronewatch.training.pretraining.recorded import Form, Recorded, record
from dronewatch.training.pretraining.settings import Stock

log = logging.getLogger(__name__)

AT_ONCE = 10  # in a worker's job
# Of the made-up links in frames: the made-up links, and the ambient ones.
STOCK_SHARES: dict[Form, tuple[float, float]] = {
    "frame": (1, 1.5),
    "sampled": (0.5, 0.5),
    "averaged": (0.15, 0.15),
}
ECHOES = 6  # how often the detector sees a scene


class Stage(NamedTuple):
    steps: int
    batch: int
    every: int = 1  # steps between new examples


class Effort(NamedTuple):
    links: int
    detector: Stage
    grouper: Stage
    encoder: Stage


ON_A_GPU = Effort(1500, Stage(50_000, 96), Stage(20_000, 128, 2), Stage(30_000, 768))
ON_TWO_CORES = Effort(800, Stage(16_000, 12), Stage(12_000, 32, 8), Stage(6000, 160, 2))


def pretrain(checkpoints: Path, effort: Effort | None = None) -> Networks:
    """A second run goes on from the folder of checkpoints."""
    from dronewatch.neural import pretraining
    from dronewatch.neural.echo import Echo
    from dronewatch.neural.fitting import best_device

    effort = effort or (ON_A_GPU if best_device() == "cuda" else ON_TWO_CORES)
    checkpoints.mkdir(parents=True, exist_ok=True)
    log.info("Simulating made-up links and ambient traffic.")
    stock = make_stock(effort.links)
    steps, batch, every = effort.detector
    scenes = partial(batches.scenes, stock, max(batch * every // ECHOES, 1))
    with closing(Echo(scenes, batch, every)) as echo:
        detector = pretraining.train_detector(echo, steps, checkpoints)

    steps, batch, every = effort.grouper
    trains = partial(batches.trains, stock, detector)
    with closing(Echo(trains, batch, every)) as echo:
        grouper = pretraining.train_grouper(echo, steps, checkpoints)

    steps, batch, every = effort.encoder
    views = partial(batches.views, stock, detector, grouper)
    with closing(Echo(views, batch, every)) as echo:
        encoder = pretraining.train_encoder(echo, steps, checkpoints)
    return Networks(detector, grouper, *encoder)


def make_stock(links: int) -> Stock:
    def job(orders: Sequence[tuple[Form, bool, int]]) -> Iterator[Recorded]:
        yield from (record(*one) for one in orders)

    orders = [
        (form, is_ambient, seed)
        for form, shares in STOCK_SHARES.items()
        for is_ambient in (False, True)
        for seed in range(max(round(links * shares[is_ambient]), 1))
    ]
    jobs = [job(orders[first : first + AT_ONCE]) for first in range(0, len(orders), AT_ONCE)]
    return Stock(one for results in in_parallel(jobs) for one in results)
