"""Lessons for both networks, cut from scenes by the same code that a sensor runs."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dronewatch.pretraining.designs import draw_family
from dronewatch.pretraining.scenes import Scene, stage
from dronewatch.separation.trains import Trains
from dronewatch.separation.views import NOBODY, View, cut_view, owner_map

FAMILIES, FAMILY_SIZE = 5, 3
SCENES_PER_CAST = 18


class Lesson(NamedTuple):
    """What one cast of designs teaches."""

    scenes: list[tuple[Trains, NDArray[np.int64]]]  # trains and their senders
    views: list[list[View]]  # for each design that was seen at least twice


def make_lesson(seed: tuple[int, int]) -> Lesson:
    rng = np.random.default_rng(seed)
    narrowband = rng.random() < 0.3
    shape = (
        int(rng.choice([256, 512, 512] if narrowband else [256, 256, 512])),
        128 if narrowband else int(rng.choice([168, 256, 256])),
    )
    average = 1 if narrowband else int(rng.choice([1, 2, 4, 8, 8, 8, 16]))
    keyed = rng.random(3 if narrowband else FAMILIES) < (0.9 if narrowband else 0.02)
    cast = [design for one in keyed for design in draw_family(rng, FAMILY_SIZE, shape[1], one)]
    scenes, views = [], defaultdict(list)
    for _ in range(SCENES_PER_CAST):
        count = rng.choice([1, 1, 2, 2, 3] if narrowband else [1, 2, 3, 3, 4, 4, 5])
        families = rng.choice(len(keyed), count, replace=False)
        chosen = FAMILY_SIZE * families + rng.integers(FAMILY_SIZE, size=count)
        scene = stage([cast[index] for index in chosen], rng, shape, average)
        scenes.append((scene.trains, scene.senders))
        senders = _with_mistakes(scene, rng)
        pixels = owner_map(shape, scene.bursts, np.append(senders, NOBODY)[scene.membership])
        for sender in np.intersect1d(senders, scene.senders[scene.senders != NOBODY]):
            view = cut_view(scene.power, pixels, sender, scene.trains[senders == sender])
            views[chosen[sender]].append(view)
    return Lesson(scenes, [seen for seen in views.values() if len(seen) > 1])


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
