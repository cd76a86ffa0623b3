"""Endless batches from a corpus of lessons."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from dronewatch.pretraining.corpus import Lesson
from dronewatch.separation.views import HOP, SPECTRUM_COLUMNS

Batches = Iterator[tuple[Tensor, Tensor]]

PAIRS_PER_BATCH = 16_000
VIEWS_PER_BATCH = 160


def scene_batches(corpus: Sequence[Lesson], rng: Generator) -> Batches:
    """Scenes with as many trains as each other, so that nothing needs padding."""
    by_size = defaultdict(list)
    for lesson in corpus:
        for trains, senders in lesson.scenes:
            by_size[len(trains)].append((trains, senders))
    by_size.pop(0, None)
    sizes = np.array(list(by_size))
    counts = np.clip(PAIRS_PER_BATCH // sizes**2, 3, 64)
    chances = np.array([len(scenes) for scenes in by_size.values()]) / counts
    while True:
        index = rng.choice(len(sizes), p=chances / chances.sum())
        scenes = by_size[sizes[index]]
        trains, senders = zip(
            *(scenes[i] for i in rng.integers(len(scenes), size=counts[index])), strict=True
        )
        yield torch.from_numpy(np.stack(trains)), torch.from_numpy(np.stack(senders))


def view_batches(corpus: Sequence[Lesson], rng: Generator) -> Batches:
    """Whole casts, so that siblings meet, with up to three views of each design."""
    by_rows = defaultdict(list)
    for lesson in corpus:
        if lesson.views:
            by_rows[len(lesson.views[0][0])].append(lesson.views)
    while True:
        casts = by_rows[rng.choice(list(by_rows))]
        views, designs = [], []
        for cast in rng.choice(len(casts), min(len(casts), VIEWS_PER_BATCH), replace=False):
            for seen in casts[cast]:
                design, mirror = len(views), rng.random() < 0.5
                for index in rng.permutation(len(seen))[:3]:
                    views.append(_mirrored(seen[index]) if mirror else seen[index])
                    designs.append(design)
            if len(views) >= VIEWS_PER_BATCH:
                break
        size = VIEWS_PER_BATCH
        yield torch.from_numpy(np.stack(views[:size])), torch.tensor(designs[:size])


def _mirrored(view: np.ndarray) -> np.ndarray:
    return np.hstack([view[:, SPECTRUM_COLUMNS - 1 :: -1], view[:, HOP:]])
