"""A t-SNE map of classes, clusters and the pool, laid out for the page to draw."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dronewatch.core.arrays import Embeddings, sample_evenly
from dronewatch.recognition.model import Model
from dronewatch.reports.review.entries import Entry, class_sample, is_listed
from dronewatch.reports.tsne import tsne
from dronewatch.site.pool import Pooled

POINTS, MOST_OF_ONE, FROM_POOL, MOST_KNOWN = 450, 20, 100, 30
# All in the units of the drawing.
WIDTH, HEIGHT, MARGIN = 640, 420, 24
LETTER, LINE = 7, 13
LONGEST_NAME = 22


class Group(NamedTuple):
    label: str
    kind: str
    points: np.ndarray
    entry: Entry | None = None


class Caption(NamedTuple):
    group: Group
    text: str
    x: float
    y: float


def mapped(entries: Sequence[Entry], pool: Pooled, model: Model) -> list[Group]:
    """The entries first. `pool` is what is in none of them."""
    known = [n for n, link in enumerate(model.classes) if not is_listed(link)][:MOST_KNOWN]
    each = min(POINTS // (len(entries) + len(known)), MOST_OF_ONE)
    groups = [Group(one.label, one.kind, _sample(one, model, each), one) for one in entries]
    groups += [Group(model.classes[n].label, "known", class_sample(model, n, each)) for n in known]
    groups.append(Group("", "stray", sample_evenly(pool.embeddings, FROM_POOL)))
    groups = [one for one in groups if len(one.points)]
    sizes = [len(one.points) for one in groups]
    if sum(sizes) < 4:
        return []
    points = model.gate.project(np.concatenate([one.points for one in groups]))
    places = MARGIN + tsne(points) * (np.array([WIDTH, HEIGHT]) - 2 * MARGIN)
    parts = np.split(places.round(1), np.cumsum(sizes)[:-1])
    return [one._replace(points=part) for one, part in zip(groups, parts, strict=True)]


def captions(groups: Sequence[Group]) -> list[Caption]:
    """Each beside its group's most central point. One that finds no room is left out."""
    placed: list[Caption] = []
    for group in (one for one in groups if one.label):
        text = group.label[: LONGEST_NAME - 1] + "…" * (len(group.label) >= LONGEST_NAME)
        apart = np.linalg.norm(group.points[:, None] - group.points, axis=2)
        x, y = group.points[apart.sum(axis=1).argmin()]
        half = LETTER * len(text) / 2
        x = round(float(np.clip(x, half, WIDTH - half)))
        tries = (Caption(group, text, x, round(y + lines * LINE)) for lines in (-1, 1.7, -2, 2.7))
        free = [one for one in tries if not any(_overlap(one, other) for other in placed)]
        placed += free[:1]
    return placed


def _sample(entry: Entry, model: Model, most: int) -> Embeddings:
    if entry.number is None:
        return sample_evenly(entry.embeddings, most)
    return class_sample(model, entry.number, most)


def _overlap(one: Caption, other: Caption) -> bool:
    room = LETTER * (len(one.text) + len(other.text)) / 2
    return abs(one.x - other.x) < room and abs(one.y - other.y) < LINE
