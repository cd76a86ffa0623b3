"""Training data for both networks, cut from scenes by the same code that a sensor runs."""

from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dronewatch import simulator
from dronewatch.separation.bursts import LEVEL, RMS_WIDTH
from dronewatch.separation.trains import BURST_LENGTH, Trains
from dronewatch.separation.views import NOBODY, cut_view, deflate, owner_map
from dronewatch.training.pretraining.backgrounds import GEOMETRY, draw_background
from dronewatch.training.pretraining.designs import (
    AmbientDesign,
    BurstDesign,
    KeyedDesign,
    MadeUp,
    draw_family,
    log_uniform,
    maybe,
)
from dronewatch.training.pretraining.emissions import Canvas
from dronewatch.training.pretraining.scenes import Scene, stage

# Slow keyed links; links alone in noise; over simulated samples; in a picture of a whole band.
Setting = Literal["narrowband", "plain", "cluttered", "picture"]

FAMILY_SIZE = 3
SCENES_PER_CAST = 18
# Simulated samples cost five times as much as a painted scene.
SCENES_PER_BACKGROUND = 3
LINKS_IN_A_SCENE: dict[Setting, list[int]] = {
    "narrowband": [1, 1, 2, 2, 3],
    "plain": [1, 2, 3, 3, 4, 4, 5],
    "cluttered": [0, 1, 2, 2, 3, 3],
    "picture": [1, 1, 1, 2, 2, 3],
}


class SceneSet(NamedTuple):
    """The scenes of one cast of designs."""

    setting: Setting
    rows: int
    scenes: list[tuple[Trains, NDArray[np.int64]]]  # trains and their senders
    views: list[list[bytes]]  # deflated, for each design that was seen at least twice
    ambient: list[tuple[str, bytes]]  # each with its family


def make_scene_set(setting: Setting, seed: int) -> SceneSet:
    rng = np.random.default_rng([seed, *setting.encode()])
    canvas, counts = _canvas(setting, rng), LINKS_IN_A_SCENE[setting]
    founders = [_founder(setting, rng, canvas) for _ in range(max(counts))]
    cast = [design for one in founders for design in draw_family(rng, FAMILY_SIZE, one)]

    scenes, views, ambient, background = [], defaultdict(list), [], None
    for number in range(SCENES_PER_CAST):
        fresh = number % SCENES_PER_BACKGROUND == 0
        if setting == "cluttered" and fresh:
            background = draw_background(rng)
        chosen = rng.choice(len(cast), rng.choice(counts), replace=False)
        traffic = _traffic(rng) if setting == "picture" else []
        scene = stage([*(cast[index] for index in chosen), *traffic], rng, canvas, background)
        scenes.append((scene.trains, scene.senders))

        families = dict(enumerate((one.link.family for one in traffic), len(chosen)))
        families |= background.families if background else {}
        senders = _with_mistakes(scene, rng)
        pixels = owner_map(canvas[:2], scene.bursts, np.append(senders, NOBODY)[scene.membership])
        for sender in np.unique(senders[(senders == scene.senders) & (senders != NOBODY)]):
            if sender < len(chosen) or fresh:
                trains = scene.trains[senders == sender]
                view = deflate(cut_view(scene.power, pixels, sender, trains))
                if sender < len(chosen):
                    views[chosen[sender]].append(view)
                else:
                    ambient.append((families[sender], view))
    repeated = [seen for seen in views.values() if len(seen) > 1]
    return SceneSet(setting, canvas.rows, scenes, repeated, ambient)


def _canvas(setting: Setting, rng: Generator) -> Canvas:
    if setting == "cluttered":
        return Canvas(GEOMETRY.rows, GEOMETRY.fft, GEOMETRY.average)
    if setting == "narrowband":
        return Canvas(int(rng.choice([256, 512, 512, 512])), 128, 1)
    if setting == "picture":
        sampled = rng.random() < 0.8
        return Canvas(256, 256, 1 if sampled else int(rng.choice([2, 8, 16])), sampled)
    rows, columns = int(rng.choice([256, 512, 512])), int(rng.choice([168, 256, 256]))
    return Canvas(rows, columns, int(rng.choice([1, 2, 4, 8, 8, 8, 16])))


def _founder(setting: Setting, rng: Generator, canvas: Canvas) -> MadeUp:
    if setting == "picture":
        return BurstDesign.draw_small(rng, canvas.columns)
    keyed = rng.random() < (0.92 if setting == "narrowband" else 0.02)
    return KeyedDesign.draw(rng) if keyed else BurstDesign.draw(rng, canvas.columns)


def _traffic(rng: Generator) -> list[AmbientDesign]:
    """Samples of so wide a band would take too long to simulate, so its traffic is painted."""
    freq, rate = rng.uniform(2.42e9, 2.46e9), maybe(rng, 0.6, 100e6, rng.uniform(50e6, 125e6))
    seconds = maybe(rng, 0.5, 0.1, log_uniform(rng, 0.04, 0.14))
    links = simulator.load_links()
    present = (links[one.name] for one in simulator.clutter(rng, freq, rate))
    return [AmbientDesign(link, freq, rate, seconds) for link in present]


def _with_mistakes(scene: Scene, rng: Generator) -> NDArray[np.int64]:
    """The grouper errs, mostly among lookalikes, so the encoder should have met its mistakes."""
    senders = scene.senders.copy()
    if len(senders) == 0:
        return senders
    sizes = np.log1p(scene.trains[:, [RMS_WIDTH, BURST_LENGTH]])
    looks = np.column_stack([3 * sizes, scene.trains[:, LEVEL] / 5])
    hosts = rng.integers(len(senders), size=len(senders))
    chance = 0.01 + rng.choice([0, 0.3, 1]) * np.exp(-np.square(looks - looks[hosts]).sum(axis=1))
    company = (senders[:, None] == senders).sum(axis=1)
    strays = (rng.random(len(senders)) < chance) & (company[hosts] > 3)
    senders[strays] = scene.senders[hosts[strays]]
    senders[rng.random(len(senders)) < rng.choice([0, 0, 0.1, 0.3])] = NOBODY
    return senders
