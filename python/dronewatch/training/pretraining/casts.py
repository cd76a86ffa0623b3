"""Scenes of one cast of links, as the sensor's own code finds them, with the truth."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dronewatch.core.arrays import Numbers
from dronewatch.core.compiled import compiled
from dronewatch.core.defaults import CPU
from dronewatch.core.inference import session_for
from dronewatch.separation import cells as channel
from dronewatch.separation.burst_separator import Found, detect
from dronewatch.separation.bursts import EMBEDDING, FIELDS, HIGH, LOW, START, STOP, Bursts
from dronewatch.separation.cells import APART, CELL, Cells
from dronewatch.training.pretraining.designs import draw_family
from dronewatch.training.pretraining.emissions import Canvas, Emission, paint
from dronewatch.training.pretraining.settings import (
    LINKS_IN_A_SCENE,
    Setting,
    Stock,
    draw_canvas,
    draw_design,
    draws_recorded,
    scene_of,
)

FAMILY_SIZE = 3
SCENES_PER_CAST = 18
# A train narrower than this share of its sender's usual one is better left out than misplaced.
FRAGMENT = 0.35


class Heard(NamedTuple):
    found: Found
    links: Numbers  # the first senders' places in the cast
    families: list[str]  # of the other senders, which are ambient
    senders: Numbers  # of each train, or NOBODY
    shares: NDArray[np.float64]  # of its sender's cells, that each train holds


def hear_cast(setting: Setting, rng: Generator, stock: Stock, detector: bytes) -> Iterator[Heard]:
    canvas, counts = draw_canvas(setting, rng), LINKS_IN_A_SCENE[setting]
    cast = [one for _ in range(max(counts)) for one in _family(setting, rng, canvas, stock)]
    for _ in range(SCENES_PER_CAST):
        links = rng.choice(len(cast), rng.choice(counts), replace=False)
        scene, families = scene_of([cast[one]() for one in links], setting, rng, canvas, stock)
        found = detect(scene.levels, scene.average, session_for(detector, CPU))
        truth = _senders(found, scene.truth[0], len(links) + len(families))
        yield Heard(found, links, families, *truth)


def _family(
    setting: Setting, rng: Generator, canvas: Canvas, stock: Stock
) -> list[Callable[[], Emission]]:
    if draws_recorded(setting, rng):
        links = (stock.draw(canvas, False, rng) for _ in range(FAMILY_SIZE))
        return [partial(one.emission, rng, canvas.columns, rng.random() < 0.5) for one in links]
    designs = draw_family(rng, FAMILY_SIZE, draw_design(setting, rng, canvas))
    return [partial(paint, one, rng, canvas) for one in designs]


def _senders(
    found: Found, truth: NDArray[np.int16], count: int
) -> tuple[Numbers, NDArray[np.float64]]:
    votes = np.zeros((len(found.trains) + 1, count + 1))
    np.add.at(votes, found.membership, _votes(found.bursts, found.cells, truth, count))
    # A box that is a cell too large all round is still the burst's.
    winners = (votes[:-1] * np.r_[0.5, np.ones(count)]).argmax(axis=1)
    widths = found.trains[:, HIGH] - found.trains[:, LOW]
    for winner in np.unique(winners):
        own = winners == winner
        usual = np.average(widths[own], weights=votes[:-1][own, winner] + 1e-9)
        winners[own & (widths < FRAGMENT * usual)] = 0
    cells = np.bincount(truth.ravel() + 1, minlength=count + 1) + 1e-9
    return winners - 1, votes[np.arange(len(winners)), winners] / cells[winners]


@compiled()
def _votes(
    bursts: Bursts, cells: Cells, truth: NDArray[np.int16], count: int
) -> NDArray[np.float64]:
    """Each burst's cells, by their true sender. Nobody's come first."""
    votes = np.zeros((len(bursts), count + 1))
    for index, burst in enumerate(bursts):
        for row in range(int(burst[START]) // CELL, (int(burst[STOP]) - 1) // CELL + 1):
            for column in range(int(burst[LOW]) // CELL, (int(burst[HIGH]) - 1) // CELL + 1):
                apart = 0.0
                for axis in range(FIELDS - EMBEDDING):
                    own = cells[row, column, channel.EMBEDDING + axis]
                    apart += (own - burst[EMBEDDING + axis]) ** 2
                votes[index, truth[row, column] + 1] += apart < APART
    return votes
