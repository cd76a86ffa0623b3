"""New examples for each of the networks, from a seed."""

import zlib
from collections.abc import Iterator

import numpy as np

from dronewatch.core.arrays import Batch
from dronewatch.core.defaults import CPU
from dronewatch.core.inference import session_for
from dronewatch.frames.noise import column_floors
from dronewatch.separation.burst_separator import draw
from dronewatch.separation.cells import detector_input
from dronewatch.separation.grouping import group
from dronewatch.separation.views import NOBODY, View
from dronewatch.training.pretraining.casts import Heard, hear_cast
from dronewatch.training.pretraining.settings import TURNS, Stock, draw_canvas, draw_scene

# A view that holds less of its link's cells than this would teach only fragments.
SEEN = 0.25
AMBIENT_KEPT = 0.12  # of its views
LARGEST_CAST = 100


def scenes(stock: Stock, count: int, seed: int) -> list[Batch]:
    """The detector's input and the truth about its cells, for so many scenes of one canvas."""
    rng, setting = np.random.default_rng([0, seed]), TURNS[seed % len(TURNS)]
    canvas = draw_canvas(setting, rng)
    drawn = [draw_scene(setting, rng, canvas, stock) for _ in range(count)]
    planes = [detector_input(one.levels, column_floors(one.levels, one.average)) for one in drawn]
    return [(np.stack(planes, dtype=np.float16), np.stack([one.truth for one in drawn]))]


def trains(stock: Stock, detector: bytes, seed: int) -> list[Batch]:
    """Each scene's trains, with their senders and whether those are ambient."""
    rng = np.random.default_rng([1, seed])
    return [
        (found.trains[None], np.column_stack([senders, senders >= len(links)])[None])
        for found, links, _, senders, _ in hear_cast(TURNS[seed % len(TURNS)], rng, stock, detector)
        if len(senders)
    ]


def views(stock: Stock, detector: bytes, grouper: bytes, seed: int) -> list[Batch]:
    """The views of a cast, so that siblings meet, and a number for each one's link.

    Each family of ambient traffic counts as one link, which gathers its many looks in one place.
    """
    rng, seen = np.random.default_rng([2, seed]), []
    for heard in hear_cast(TURNS[seed % len(TURNS)], rng, stock, detector):
        for sender, view in _best_views(heard, grouper):
            if sender < len(heard.links):
                seen.append((view, seed * LARGEST_CAST + heard.links[sender]))
            elif rng.random() < AMBIENT_KEPT:
                family = heard.families[sender - len(heard.links)]
                seen.append((view, -1 - zlib.crc32(family.encode())))
    return [(np.stack([view for view, _ in seen]), np.array([n for _, n in seen]))] if seen else []


def _best_views(heard: Heard, grouper: bytes) -> Iterator[tuple[int, View]]:
    """Of each sender, with the grouper's own mistakes."""
    found, _, _, senders, shares = heard
    emitters, ambience = group(found.trains, session_for(grouper, CPU))
    drawn = draw(found, emitters, ambience, found.power.shape[1], np.inf).views
    for sender in np.setdiff1d(senders, NOBODY):
        own = (senders == sender) & (emitters != NOBODY)
        held = np.bincount(emitters[own], shares[own], minlength=1)
        if held.max() > SEEN and np.mean(senders[emitters == held.argmax()] == sender) > 0.5:
            yield sender, drawn[held.argmax()]
