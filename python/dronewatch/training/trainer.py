"""From labelled clips to a model."""

import zlib
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dronewatch.errors import DronewatchError
from dronewatch.frames.geometry import Geometry
from dronewatch.gate import Embeddings, Numbers, thin
from dronewatch.model import MEMORY_PER_CLASS, LinkClass, Model, pack
from dronewatch.networks import Networks
from dronewatch.separation.separator import separate
from dronewatch.separation.views import VIEW_COLUMNS
from dronewatch.training.attribution import Sightings, attribute
from dronewatch.training.calibration import fit_gate
from dronewatch.training.dataset import BACKGROUND, Clip, label_emitters

FOLDS = 5
# Views are large, so only a label's first are candidates for the model's memory.
VIEWS_PER_LABEL = 2000


class Sighting(NamedTuple):
    embedding: Embeddings
    label: str
    recording: str
    sample_start: int
    frame: int
    view: bytes | None  # compressed


def train_model(
    clips: Iterable[Clip], geometry: Geometry, networks: Networks, accept: float, data: str
) -> Model:
    sightings, labels = _listen(clips, geometry, networks)
    links = sorted(labels - {BACKGROUND})
    if not links:
        raise DronewatchError("The data set has no class but background. Add a link's recordings.")
    _require_all(links, {one.label for one in sightings}, "No signal was found in a whole frame of")
    names, background = [*links, BACKGROUND], len(links)
    numbers = np.array([names.index(one.label) for one in sightings])
    embeddings = np.array([one.embedding for one in sightings])
    frames = np.array([one.frame for one in sightings])
    seen = Sightings(embeddings, numbers, frames, _folds(sightings, numbers))

    classes = attribute(seen, background)
    present = [number for number in range(len(names)) if (classes == number).any()]
    _require_all(
        links, {names[n] for n in present}, "Only what other classes hold too was found in"
    )
    memory = {}
    for number in present:
        views = [
            one.view
            for one, its in zip(sightings, classes, strict=True)
            if its == number and one.view
        ]
        for index in thin(np.arange(len(views)), MEMORY_PER_CLASS):
            view = np.frombuffer(zlib.decompress(views[index]), np.uint8)
            memory[f"{number}_{index}"] = view.reshape(-1, VIEW_COLUMNS)
    return Model(
        geometry,
        [
            LinkClass(label=names[n], kind="ambient" if n == background else "drone")
            for n in present
        ],
        networks,
        fit_gate(seen, classes, background, accept),
        pack(memory),
        [f"Fitted to {data}, to accept {accept:.1%}, on networks pretrained on made-up emitters."],
    )


def _listen(
    clips: Iterable[Clip], geometry: Geometry, networks: Networks
) -> tuple[list[Sighting], set[str]]:
    sightings: list[Sighting] = []
    labels, counts, number = set(), Counter[str](), 0
    for clip in clips:
        labels |= clip.label_names
        for origin, levels in clip.frames:
            emitters = separate(levels, geometry.average, networks)
            its_labels = label_emitters(clip.labels, origin, emitters, geometry)
            embeddings = networks.embed(emitters.views)
            for embedding, view, label in zip(embeddings, emitters.views, its_labels, strict=True):
                if label is not None:
                    counts[label] += 1
                    kept = (
                        zlib.compress(view.tobytes(), 1)
                        if counts[label] <= VIEWS_PER_LABEL
                        else None
                    )
                    place = str(origin.source), origin.sample_start or 0
                    sightings.append(Sighting(embedding, label, *place, number, kept))
            number += 1
    return sightings, labels


def _folds(sightings: list[Sighting], numbers: Numbers) -> Numbers:
    """Runs of each label's recordings, or stretches of its only one: neighbours are too alike."""
    recordings = np.unique([one.recording for one in sightings], return_inverse=True)[1]
    starts = np.array([one.sample_start for one in sightings])
    folds = np.zeros(len(sightings), np.int64)
    for number in np.unique(numbers):
        own = numbers == number
        parts = recordings[own] if np.ptp(recordings[own]) else starts[own]
        ranks = np.unique(parts, return_inverse=True)[1]
        folds[own] = ranks * FOLDS // (ranks.max() + 1)
    return folds


def _require_all(links: list[str], found: set[str], complaint: str) -> None:
    if missing := [link for link in links if link not in found]:
        raise DronewatchError(
            f"{complaint} {', '.join(missing)}. Record that link again, nearer or for longer, or"
            " leave it out."
        )
