"""Lessons for both networks, cut from scenes by the same code that a sensor runs."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dronewatch.pretraining.backdrops import GEOMETRY, draw_backdrop
from dronewatch.pretraining.designs import draw_family
from dronewatch.pretraining.scenes import Scene, stage
from dronewatch.separation.trains import Trains
from dronewatch.separation.views import NOBODY, View, cut_view, owner_map

FAMILY_SIZE = 3
SCENES_PER_CAST = 18
# Simulated samples cost five times as much as a painted scene.
SCENES_PER_BACKDROP = 3


class Lesson(NamedTuple):
    """What one cast of designs teaches."""

    scenes: list[tuple[Trains, NDArray[np.int64]]]  # trains and their senders
    views: list[list[View]]  # for each design that was seen at least twice
    ambient: list[tuple[str, View]]  # each with its family


def make_lesson(seed: int, cluttered: bool) -> Lesson:
    rng = np.random.default_rng([seed, cluttered])
    narrowband = not cluttered and rng.random() < 0.3
    if cluttered:
        shape, average, counts = (GEOMETRY.rows, GEOMETRY.fft), GEOMETRY.average, [0, 1, 1, 2, 2]
    elif narrowband:
        shape, average, counts = (int(rng.choice([256, 512, 512])), 128), 1, [1, 1, 2, 2, 3]
    else:
        shape = int(rng.choice([256, 256, 512])), int(rng.choice([168, 256, 256]))
        average, counts = int(rng.choice([1, 2, 4, 8, 8, 8, 16])), [1, 2, 3, 3, 4, 4, 5]
    keyed = rng.random(max(counts)) < (0.9 if narrowband else 0.02)
    cast = [design for one in keyed for design in draw_family(rng, FAMILY_SIZE, shape[1], one)]

    scenes, views, ambient, backdrop = [], defaultdict(list), [], None
    for number in range(SCENES_PER_CAST):
        fresh = number % SCENES_PER_BACKDROP == 0
        if cluttered and fresh:
            backdrop = draw_backdrop(rng)
        families = rng.choice(len(keyed), rng.choice(counts), replace=False)
        chosen = FAMILY_SIZE * families + rng.integers(FAMILY_SIZE, size=len(families))
        scene = stage([cast[index] for index in chosen], rng, shape, average, backdrop)
        scenes.append((scene.trains, scene.senders))
        senders = _with_mistakes(scene, rng)
        pixels = owner_map(shape, scene.bursts, np.append(senders, NOBODY)[scene.membership])
        for sender in np.intersect1d(senders, scene.senders[scene.senders != NOBODY]):
            if sender < len(chosen) or fresh:
                view = cut_view(scene.power, pixels, sender, scene.trains[senders == sender])
                if sender < len(chosen):
                    views[chosen[sender]].append(view)
                elif backdrop:
                    ambient.append((backdrop.families[sender], view))
    return Lesson(scenes, [seen for seen in views.values() if len(seen) > 1], ambient)


def _with_mistakes(scene: Scene, rng: Generator) -> NDArray[np.int64]:
    """The grouper errs, so the encoder should have met missing and stray bursts."""
    senders = scene.senders.copy()
    chance = rng.random(len(senders))
    senders[chance < rng.choice([0, 0, 0.1, 0.3])] = NOBODY
    for index in np.flatnonzero(chance > 0.985):
        host = rng.choice(scene.senders)
        if (scene.senders == host).sum() > 3:
            senders[index] = host
    return senders
