"""Training data for the grouper and the encoder, cut from scenes by the code that a sensor runs."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dronewatch.core.compiled import compiled
from dronewatch.core.defaults import CPU
from dronewatch.core.inference import session_for
from dronewatch.separation import cells as channel
from dronewatch.separation.burst_separator import Found, detect
from dronewatch.separation.bursts import EMBEDDING, FIELDS, HIGH, LOW, START, STOP, Bursts
from dronewatch.separation.cells import APART, CELL, Cells
from dronewatch.separation.trains import Trains
from dronewatch.separation.views import NOBODY, cut_view, deflate, owner_map
from dronewatch.training.pretraining.designs import draw_family
from dronewatch.training.pretraining.emissions import paint
from dronewatch.training.pretraining.settings import (
    LINKS_IN_A_SCENE,
    Setting,
    Stock,
    draw_canvas,
    draw_design,
    scene_of,
)

FAMILY_SIZE = 3
SCENES_PER_CAST = 18
# A view that holds less of its link's cells than this would teach only fragments.
SEEN = 0.3
# A train narrower than this share of its sender's usual one is better left out than misplaced.
FRAGMENT = 0.35


class SceneSet(NamedTuple):
    """The scenes of one cast of designs."""

    setting: Setting
    rows: int
    scenes: list[tuple[Trains, NDArray[np.int64]]]  # trains, with their senders and kinds
    views: list[list[bytes]]  # deflated, for each design that was seen at least twice
    ambient: list[tuple[str, bytes]]  # each with its family


def make_scene_set(setting: Setting, seed: int, stock: Stock, detector: bytes) -> SceneSet:
    rng = np.random.default_rng([seed, *setting.encode()])
    canvas, counts = draw_canvas(setting, rng), LINKS_IN_A_SCENE[setting]
    founders = [draw_design(setting, rng, canvas) for _ in range(max(counts))]
    cast = [design for one in founders for design in draw_family(rng, FAMILY_SIZE, one)]

    scenes, views, ambient = [], defaultdict(list), []
    for number in range(SCENES_PER_CAST):
        chosen = rng.choice(len(cast), rng.choice(counts), replace=False)
        links = [paint(cast[index], rng, canvas) for index in chosen]
        if setting == "cluttered" and len(links) < 2 and rng.random() < 0.5:
            links.append(stock.draw(False, rng).emission(rng, canvas.columns))
        scene, families = scene_of(links, setting, rng, canvas, stock)
        found = detect(scene.levels, scene.average, session_for(detector, CPU))
        truth, shares = _senders(found, scene.truth[0], len(links) + len(families))
        scenes.append((found.trains, np.column_stack([truth, truth >= len(links)])))

        senders = _with_mistakes(found.trains, truth, rng)
        owners = np.append(senders, NOBODY)[found.membership]
        pixels = owner_map(canvas[:2], found.bursts, owners)
        for sender in np.unique(senders[(senders == truth) & (senders != NOBODY)]):
            is_ambient = sender >= len(links) and number % 3 == 0
            if is_ambient or (sender < len(chosen) and shares[sender] > SEEN):
                view = cut_view(found.power, pixels, sender, found.trains[senders == sender])
                if is_ambient:
                    ambient.append((families[sender - len(links)], deflate(view)))
                else:
                    views[chosen[sender]].append(deflate(view))
    repeated = [seen for seen in views.values() if len(seen) > 1]
    return SceneSet(setting, canvas.rows, scenes, repeated, ambient)


def _senders(
    found: Found, truth: NDArray[np.int16], count: int
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each train's sender or NOBODY, and the share of each sender's cells that its trains hold."""
    votes = np.zeros((len(found.trains) + 1, count + 1))
    np.add.at(votes, found.membership, _votes(found.bursts, found.cells, truth, count))
    # A box that is a cell too large all round is still the burst's.
    winners = (votes[:-1] * np.r_[0.5, np.ones(count)]).argmax(axis=1)
    widths = found.trains[:, HIGH] - found.trains[:, LOW]
    for winner in np.unique(winners):
        own = winners == winner
        usual = np.average(widths[own], weights=votes[:-1][own, winner] + 1e-9)
        winners[own & (widths < FRAGMENT * usual)] = 0
    held = np.bincount(winners, votes[np.arange(len(winners)), winners], count + 1)
    return winners - 1, (held / (np.bincount(truth.ravel() + 1, minlength=count + 1) + 1e-9))[1:]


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


def _with_mistakes(trains: Trains, truth: NDArray[np.int64], rng: Generator) -> NDArray[np.int64]:
    """The grouper errs, mostly among lookalikes, so the encoder should have met its mistakes."""
    senders = truth.copy()
    if len(senders) == 0:
        return senders
    looks, hosts = trains[:, EMBEDDING:FIELDS], rng.integers(len(senders), size=len(senders))
    alike = np.exp(-np.square(looks - looks[hosts]).sum(axis=1) / APART)
    company = (senders[:, None] == senders).sum(axis=1)
    strays = rng.random(len(senders)) < 0.003 + rng.choice([0, 0.3, 1]) * alike
    strays &= company[hosts] > 3
    senders[strays] = truth[hosts[strays]]
    senders[rng.random(len(senders)) < rng.choice([0, 0, 0.1, 0.3])] = NOBODY
    return senders
