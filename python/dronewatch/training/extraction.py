"""Read a data set's emitters into the cache, and list them for training."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from dronewatch.core.arrays import Embeddings, Numbers, sample_evenly
from dronewatch.core.defaults import BACKGROUND
from dronewatch.core.progress import shown
from dronewatch.frames.frame import Frame
from dronewatch.recognition.gates.calibration import folds_of
from dronewatch.recognition.iq_features import with_features
from dronewatch.recognition.networks import Networks
from dronewatch.separation.base import Emitters, Separator
from dronewatch.separation.views import stored_features
from dronewatch.training.cache import CachedEmitter, EmitterCache
from dronewatch.training.dataset import Clip
from dronewatch.training.labels import WITHHELD, Labels, in_frame, names

Labeller = Callable[[Labels, Frame, Emitters], list[str | None]]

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


def extract_emitters(
    clips: Iterable[Clip], separator: Separator, label: Labeller, cache: EmitterCache
) -> set[str]:
    """Separate each frame and store its labelled views in `cache`.

    Skip cached clips. Return the labels found.
    """

    def emitters_of(clip: Clip) -> Iterator[CachedEmitter]:
        for number, frame in enumerate(clip.frames):
            present = in_frame(clip.labels, frame.origin)
            if WITHHELD in names(present):
                continue
            emitters = with_features(separator.separate(frame), frame, separator.geometry.fft)
            labels = label(present, frame, emitters)
            parts = labels, emitters.views, emitters.features, emitters.ambience
            for own, view, features, ambience in zip(*parts, strict=True):
                if own is not None:
                    yield CachedEmitter(own, number, view, features, ambience)

    found: set[str] = set()
    recordings: dict[str, int] = {}
    for number, clip in enumerate(clips):
        found |= names(clip.labels)
        recording = recordings.setdefault(clip.source, len(recordings))
        if number >= cache.clips:
            cache.add_clip(recording, emitters_of(clip))
    return found - {WITHHELD}


def list_emitters(cache: EmitterCache, labels: list[str]) -> EmitterTable:
    parts = []
    for number, label in enumerate(labels):
        ids, clips, frames, recordings = cache.emitters(label).T
        if len(ids):
            # Whole recordings, or stretches of the only one.
            groups = recordings if np.ptp(recordings) else frames
            folds, keys = folds_of(groups, np.zeros_like(groups)), clips << 32 | frames
            most = MAX_AMBIENT_FRAMES if label == BACKGROUND else MAX_FRAMES
            table = np.column_stack([ids, np.full(len(ids), number), keys, folds])
            parts.append(table[np.isin(keys, sample_evenly(np.unique(keys), most))])
    ids, numbers, keys, folds = np.concatenate(parts).T
    return EmitterTable(ids, numbers, np.unique(keys, return_inverse=True)[1], folds)


def embed_cached(cache: EmitterCache, ids: Numbers, networks: Networks) -> Embeddings:
    """One at a time, because padding a view would change its embedding."""
    return np.concatenate(
        [
            networks.embed(cache.view(one)[None], stored_features(cache.stored(one))[None])
            for one in shown(ids.tolist(), "Embedding")
        ]
    )
