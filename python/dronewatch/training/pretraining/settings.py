"""The kinds of air that pretraining sees, and a random scene of each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from numpy.random import Generator

from dronewatch import simulator
from dronewatch.frames.geometry import MIN_COLUMNS
from dronewatch.training.pretraining.designs import (
    AmbientDesign,
    BurstDesign,
    KeyedDesign,
    MadeUp,
    log_uniform,
    maybe,
)
from dronewatch.training.pretraining.emissions import Canvas, Emission, paint
from dronewatch.training.pretraining.recorded import GEOMETRY, Stored
from dronewatch.training.pretraining.scenes import Scene, stage

# Slow keyed links; links alone in noise; among ambient traffic; in a picture of a whole band.
Setting = Literal["narrowband", "plain", "cluttered", "picture"]

TURNS: tuple[Setting, ...] = (
    *("cluttered", "picture", "cluttered", "narrowband"),
    *("cluttered", "plain", "cluttered"),
)
NARROW_RADIOS = 0.15  # of cluttered scenes
LINKS_IN_A_SCENE: dict[Setting, list[int]] = {
    "narrowband": [0, 1, 1, 1, 1, 2, 2, 2, 3],
    "plain": [0, 1, 2, 2, 3, 3, 4, 5],
    "cluttered": [0, 0, 1, 1, 1, 1, 2, 2, 3],
    "picture": [0, 1, 1, 1, 2, 2, 3],
}


class Stock:
    """Recorded emissions, for the cluttered setting."""

    def __init__(self, stored: Iterable[Stored]) -> None:
        self._stored: dict[bool, list[Stored]] = defaultdict(list)
        for one in stored:
            self._stored[one.is_ambient].append(one)

    def draw(self, is_ambient: bool, rng: Generator) -> Stored:
        return self._stored[is_ambient][rng.integers(len(self._stored[is_ambient]))]


def draw_canvas(setting: Setting, rng: Generator) -> Canvas:
    if setting == "cluttered":
        columns = maybe(
            rng, NARROW_RADIOS, log_uniform(rng, MIN_COLUMNS, GEOMETRY.fft), GEOMETRY.fft
        )
        return Canvas(GEOMETRY.rows, round(columns), GEOMETRY.average)
    if setting == "narrowband":
        return Canvas(int(rng.choice([256, 512, 512, 512])), 128, 1)
    if setting == "picture":
        sampled = rng.random() < 0.8
        return Canvas(256, 256, 1 if sampled else int(rng.choice([2, 8, 16])), sampled)
    rows, columns = int(rng.choice([176, 256, 512])), int(rng.choice([168, 256, 256, 512]))
    return Canvas(rows, columns, int(rng.choice([1, 2, 4, 8, 8, 8, 16, 20])))


def draw_design(setting: Setting, rng: Generator, canvas: Canvas) -> MadeUp:
    if setting == "picture":
        return BurstDesign.draw_small(rng, canvas.columns)
    keyed = rng.random() < (0.92 if setting == "narrowband" else 0.02)
    return KeyedDesign.draw(rng) if keyed else BurstDesign.draw(rng, canvas.columns)


def draw_scene(setting: Setting, rng: Generator, canvas: Canvas, stock: Stock) -> Scene:
    links = [
        stock.draw(False, rng).emission(rng, canvas.columns)
        if setting == "cluttered" and rng.random() < 0.6
        else paint(draw_design(setting, rng, canvas), rng, canvas)
        for _ in range(rng.choice(LINKS_IN_A_SCENE[setting]))
    ]
    return scene_of(links, setting, rng, canvas, stock)[0]


def scene_of(
    links: Sequence[Emission], setting: Setting, rng: Generator, canvas: Canvas, stock: Stock
) -> tuple[Scene, list[str]]:
    """These links among the setting's ambient traffic, and the family of each part of that."""
    traffic: list[tuple[str, Emission]] = []
    if setting == "cluttered":
        stored = (stock.draw(True, rng) for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3, 4])))
        traffic = [(one.family, one.emission(rng, canvas.columns)) for one in stored]
    elif setting == "picture":
        traffic = [(one.link.family, paint(one, rng, canvas)) for one in _wide_traffic(rng)]
    emissions = [*links, *(emission for _, emission in traffic)]
    scene = stage(emissions, rng, canvas, is_keyed=setting == "narrowband")
    return scene, [family for family, _ in traffic]


def _wide_traffic(rng: Generator) -> list[AmbientDesign]:
    """Samples of so wide a band would take too long to simulate, so its traffic is painted."""
    freq, rate = rng.uniform(2.42e9, 2.46e9), maybe(rng, 0.6, 100e6, rng.uniform(50e6, 125e6))
    seconds = maybe(rng, 0.5, 0.1, log_uniform(rng, 0.04, 0.14))
    links = simulator.load_links()
    present = (links[one.name].drawn(rng) for one in simulator.clutter(rng, freq, rate))
    return [AmbientDesign(link, freq, rate, seconds) for link in present]
