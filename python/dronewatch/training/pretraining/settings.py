"""The kinds of air that pretraining sees, and a random scene of each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from numpy.random import Generator

from dronewatch.frames.geometry import MIN_COLUMNS
from dronewatch.training.pretraining.designs import (
    BurstDesign,
    KeyedDesign,
    MadeUp,
    log_uniform,
    maybe,
)
from dronewatch.training.pretraining.emissions import Canvas, Emission, paint
from dronewatch.training.pretraining.recorded import GEOMETRY, PICTURE_SIDE, Form, Recorded
from dronewatch.training.pretraining.scenes import Scene, stage

# Slow keyed links; links alone in noise; among ambient traffic; in a picture of a whole band.
Setting = Literal["narrowband", "plain", "cluttered", "picture"]

TURNS: tuple[Setting, ...] = (
    *("cluttered", "picture", "cluttered", "narrowband"),
    *("cluttered", "plain", "cluttered", "picture", "narrowband"),
)
NARROW_RADIOS = 0.15  # of cluttered scenes
LINKS_IN_A_SCENE: dict[Setting, list[int]] = {
    "narrowband": [0, 1, 1, 1, 1, 2, 2, 2, 3],
    "plain": [0, 1, 2, 2, 3, 3, 4, 5],
    "cluttered": [0, 0, 1, 1, 1, 2, 2, 2, 3, 3],
    "picture": [0, 1, 1, 1, 1, 2, 2, 3],
}
AMBIENT_IN_A_SCENE: dict[Setting, list[int]] = {
    "narrowband": [0],
    "plain": [0],
    "cluttered": [0, 1, 1, 1, 2, 2, 3, 4],
    "picture": [0, 1, 2, 2, 3, 3, 4, 5],
}
RECORDED = 0.5  # of the links, where there is ambient traffic


class Stock:
    """Recorded emissions, for the settings that have ambient traffic."""

    def __init__(self, recorded: Iterable[Recorded]) -> None:
        self._recorded: dict[tuple[Form, bool], list[Recorded]] = defaultdict(list)
        for one in recorded:
            self._recorded[one.form, one.is_ambient].append(one)

    def draw(self, canvas: Canvas, is_ambient: bool, rng: Generator) -> Recorded:
        is_frame = canvas.rows == GEOMETRY.rows
        form: Form = "frame" if is_frame else "sampled" if canvas.sampled else "averaged"
        choices = self._recorded[form, is_ambient]
        return choices[rng.integers(len(choices))]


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
        return Canvas(
            PICTURE_SIDE, PICTURE_SIDE, 1 if sampled else int(rng.choice([2, 8, 16])), sampled
        )
    rows, columns = int(rng.choice([176, 256, 512])), int(rng.choice([168, 256, 256, 512]))
    return Canvas(rows, columns, int(rng.choice([1, 2, 4, 8, 8, 8, 16, 20])))


def draw_design(setting: Setting, rng: Generator, canvas: Canvas) -> MadeUp:
    if setting == "picture":
        return BurstDesign.draw_small(rng, canvas.columns)
    keyed = rng.random() < (0.92 if setting == "narrowband" else 0.02)
    return KeyedDesign.draw(rng) if keyed else BurstDesign.draw(rng, canvas.columns)


def draws_recorded(setting: Setting, rng: Generator) -> bool:
    return any(AMBIENT_IN_A_SCENE[setting]) and rng.random() < RECORDED


def draw_scene(setting: Setting, rng: Generator, canvas: Canvas, stock: Stock) -> Scene:
    links = [
        stock.draw(canvas, False, rng).emission(rng, canvas.columns, rng.random() < 0.5)
        if draws_recorded(setting, rng)
        else paint(draw_design(setting, rng, canvas), rng, canvas)
        for _ in range(rng.choice(LINKS_IN_A_SCENE[setting]))
    ]
    return scene_of(links, setting, rng, canvas, stock)[0]


def scene_of(
    links: Sequence[Emission], setting: Setting, rng: Generator, canvas: Canvas, stock: Stock
) -> tuple[Scene, list[str]]:
    """These links among the setting's ambient traffic, and the family of each part of that."""
    count = rng.choice(AMBIENT_IN_A_SCENE[setting])
    ambient = [stock.draw(canvas, True, rng) for _ in range(count)]
    traffic = [one.emission(rng, canvas.columns, rng.random() < 0.5) for one in ambient]
    scene = stage([*links, *traffic], rng, canvas, is_keyed=setting == "narrowband")
    return scene, [one.family for one in ambient]
