"""Batches for each of the networks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from dronewatch.frames.noise import column_floors
from dronewatch.separation.cells import detector_input
from dronewatch.separation.views import HOP, SPECTRUM_COLUMNS, View, inflate
from dronewatch.training.pretraining.corpus import SceneSet
from dronewatch.training.pretraining.settings import TURNS, Stock, draw_canvas, draw_scene

Batch = tuple[np.ndarray, np.ndarray]

PIXELS_PER_BATCH = 1 << 19
PAIRS_PER_BATCH = 16_000
VIEWS_PER_BATCH, AMBIENT_VIEWS = 160, 16


def scene_batch(stock: Stock, step: int) -> Batch:
    rng, setting = np.random.default_rng(step), TURNS[step % len(TURNS)]
    canvas = draw_canvas(setting, rng)
    count = min(PIXELS_PER_BATCH // (canvas.rows * canvas.columns), 6)
    scenes = [draw_scene(setting, rng, canvas, stock) for _ in range(count)]
    planes = [detector_input(one.levels, column_floors(one.levels, one.average)) for one in scenes]
    return np.stack(planes), np.stack([one.truth for one in scenes])


def train_batches(corpus: Sequence[SceneSet], rng: Generator) -> Iterator[Batch]:
    """Scenes with as many trains as each other, so that nothing needs padding."""
    by_size = defaultdict(list)
    for scene_set in corpus:
        for scene in scene_set.scenes:
            by_size[len(scene[0])].append(scene)
    by_size.pop(0, None)
    sizes = np.array(list(by_size))
    counts = np.clip(PAIRS_PER_BATCH // sizes**2, 1, 48)
    chances = np.array([len(scenes) for scenes in by_size.values()]) / counts
    while True:
        index = rng.choice(len(sizes), p=chances / chances.sum())
        scenes = by_size[sizes[index]]
        batch = [scenes[one] for one in rng.integers(len(scenes), size=counts[index])]
        trains, truth = (np.stack(part) for part in zip(*batch, strict=True))
        yield trains, truth


def view_batches(corpus: Sequence[SceneSet], rng: Generator) -> Iterator[Batch]:
    """Whole casts, so that siblings meet, with up to three views of each design.

    Each family of ambient traffic counts as one design, which gathers its many looks in one place.
    """
    casts = defaultdict(list)
    ambient: dict[int, list[tuple[str, bytes]]] = defaultdict(list)
    for scene_set in corpus:
        casts[scene_set.setting, scene_set.rows].append(scene_set.views)
        ambient[scene_set.rows] += scene_set.ambient
    families = sorted({family for scene_set in corpus for family, _ in scene_set.ambient})
    while True:
        scene_set = corpus[int(rng.integers(len(corpus)))]
        alike, traffic = casts[scene_set.setting, scene_set.rows], ambient[scene_set.rows]
        views: list[View] = []
        designs = []
        if traffic and scene_set.setting != "narrowband":
            for family, view in (
                traffic[i] for i in rng.integers(len(traffic), size=AMBIENT_VIEWS)
            ):
                views.append(inflate(view))
                designs.append(-1 - families.index(family))
        for cast in rng.choice(len(alike), min(len(alike), VIEWS_PER_BATCH), replace=False):
            for seen in alike[cast]:
                design, mirror = len(views), rng.random() < 0.5
                for index in rng.permutation(len(seen))[:3]:
                    views.append(
                        _mirrored(inflate(seen[index])) if mirror else inflate(seen[index])
                    )
                    designs.append(design)
            if len(views) >= VIEWS_PER_BATCH:
                break
        size = VIEWS_PER_BATCH
        yield np.stack(views[:size]), np.array(designs[:size])


def _mirrored(view: View) -> View:
    return np.hstack([view[:, SPECTRUM_COLUMNS - 1 :: -1], view[:, HOP:]])
