"""Read a data set's emitters into the cache, and list them for training."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from dronewatch.core.defaults import Recipe
from dronewatch.core.progress import shown
from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.gates.neighbour import Embeddings, Numbers, sample_evenly
from dronewatch.recognition.model import separate_by
from dronewatch.recognition.networks import Networks
from dronewatch.training.cache import EmitterCache, Heard
from dronewatch.training.dataset import Clip
from dronewatch.training.labels import (
    BACKGROUND,
    WITHHELD,
    in_frame,
    label_emitters,
    label_frame,
    names,
)

FOLDS = 5
# Of a larger class, an even sample is used. This bounds the memory and time of all that follows.
MAX_FRAMES, MAX_AMBIENT_FRAMES = 4000, 8000


class EmitterTable(NamedTuple):
    """One row for each emitter. Background has the number after the last link's."""

    ids: Numbers  # in the cache
    labels: Numbers
    frames: Numbers
    folds: Numbers  # a recording lies in one fold

    def only(self, chosen: np.ndarray) -> "EmitterTable":
        return EmitterTable(*(column[chosen] for column in self))


def listen(
    clips: Iterable[Clip],
    geometry: Geometry,
    networks: Networks,
    recipe: Recipe,
    into: EmitterCache,
) -> set[str]:
    """Returns the clips' labels. Clips that the cache already has are not read again."""

    def emitters_of(clip: Clip) -> Iterator[Heard]:
        for number, (origin, levels) in enumerate(clip.frames):
            present = in_frame(clip.labels, origin)
            if WITHHELD in names(present):
                continue
            emitters = separate_by(recipe, levels, geometry, networks)
            if recipe == Recipe.DEFAULT:
                labels = label_emitters(present, origin, emitters)
            else:
                labels = [label_frame(present)]
            for label, view in zip(labels, emitters.views, strict=True):
                if label is not None:
                    yield Heard(label, number, view)

    found: set[str] = set()
    recordings: dict[str, int] = {}
    for number, clip in enumerate(clips):
        found |= names(clip.labels)
        recording = recordings.setdefault(clip.source, len(recordings))
        if number >= into.clips:
            into.add_clip(recording, emitters_of(clip))
    return found - {WITHHELD}


def list_emitters(cache: EmitterCache, labels: list[str]) -> EmitterTable:
    parts = []
    for number, label in enumerate(labels):
        ids, clips, frames, recordings = cache.emitters(label).T
        if len(ids):
            # Runs of recordings, or stretches of the only one, because neighbours are too alike.
            ranks = np.unique(recordings if np.ptp(recordings) else frames, return_inverse=True)[1]
            folds, keys = ranks * FOLDS // (ranks.max() + 1), clips << 32 | frames
            most = MAX_AMBIENT_FRAMES if label == BACKGROUND else MAX_FRAMES
            table = np.column_stack([ids, np.full(len(ids), number), keys, folds])
            parts.append(table[np.isin(keys, sample_evenly(np.unique(keys), most))])
    ids, numbers, keys, folds = np.concatenate(parts).T
    return EmitterTable(ids, numbers, np.unique(keys, return_inverse=True)[1], folds)


def embed(cache: EmitterCache, ids: Numbers, networks: Networks) -> Embeddings:
    """One at a time, because padding a view would change its embedding."""
    views = (cache.view(one)[None] for one in shown(ids.tolist(), "Embedding"))
    return np.concatenate([networks.embed(view) for view in views])
