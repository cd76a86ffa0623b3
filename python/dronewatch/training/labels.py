"""Find what a data set holds, and under which labels."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dronewatch.core.defaults import BACKGROUND
from dronewatch.core.names import BadName, printable_name
from dronewatch.core.records import Origin, as_text
from dronewatch.errors import DronewatchError
from dronewatch.frames.reading import is_spectrogram
from dronewatch.recognition.naming import class_name
from dronewatch.recordings import Annotation, Hints, open_recording
from dronewatch.separation.base import Emitters
from dronewatch.training.layout import Part, Place, find_places

# An annotation with this label keeps every frame that it touches out of training.
WITHHELD = ""

# One label for a whole recording, or annotations on its parts.
Labels = str | Sequence[Annotation]


class Labelled(NamedTuple):
    path: Path
    labels: Labels


def find_labelled(dataset: Path, hints: Hints) -> list[Labelled]:
    """All of it, or its part for training if it is divided."""
    return [labelled(place, hints) for place in training_places(dataset)]


def find_held_out(dataset: Path, hints: Hints) -> list[Labelled]:
    """Its part for testing, else that for validation, else nothing."""
    places = find_places(dataset, Part.TEST) or find_places(dataset, Part.VALIDATION)
    return [labelled(place, hints) for place in sorted(places, key=_counting_order)]


def training_places(dataset: Path) -> list[Place]:
    """In the order that a person would count them: 9 before 10."""
    if not (places := find_places(dataset, Part.TRAIN)):
        raise DronewatchError(
            f"{dataset} has parts for testing, but none for training. Add a folder `train`, or"
            " give the folder that holds the classes."
        )
    return sorted(places, key=_counting_order)


def labelled(place: Place, hints: Hints) -> Labelled:
    path = place.path
    if len(place.names) > 1:
        return Labelled(path, label_named(place.names[0], path))
    if is_spectrogram(str(path)) or not (notes := open_recording(str(path), hints).annotations):
        raise DronewatchError(
            f"{path} has no label. Move it into a sub-folder named after its class, or give it"
            " SigMF annotations with labels."
        )
    return Labelled(path, [replace(note, label=label_named(note.label, path)) for note in notes])


def label_named(name: str, source: Path | str) -> str:
    """`source` is the file or the option that names it."""
    with _naming(source):
        name = printable_name(as_text(name))
    return BACKGROUND if name.casefold() == BACKGROUND else name


def check_trainable(items: Sequence[Labelled]) -> None:
    """A test may hold a folder called `unknown`, but a model no such class."""
    for path, labels in items:
        with _naming(path):
            for name in names(labels) - {WITHHELD}:
                class_name(name, is_new=True)


def names(labels: Labels) -> set[str]:
    return {labels} if isinstance(labels, str) else {note.label for note in labels}


def require_classes(items: Sequence[Labelled], wanted: Collection[str], option: str) -> None:
    present = {name for item in items for name in names(item.labels)}
    if missing := [name for name in wanted if name not in present]:
        classes = ", ".join(sorted(present))
        raise DronewatchError(f"{option} {missing[0]}: there is no such class among {classes}.")


def relabelled(items: Sequence[Labelled], old: Collection[str], new: str) -> list[Labelled]:
    def renamed(labels: Labels) -> Labels:
        if isinstance(labels, str):
            return new if labels in old else labels
        return [replace(one, label=new) if one.label in old else one for one in labels]

    return [Labelled(path, renamed(labels)) for path, labels in items]


def in_frame(labels: Labels, origin: Origin) -> Labels:
    """The label, or the annotations that touch this frame."""
    if isinstance(labels, str):
        return labels
    start, count = origin.sample_start, origin.sample_count
    assert start is not None and count is not None
    return [note for note in labels if -note.sample_count < note.sample_start - start < count]


def label_frame(labels: Labels) -> str | None:
    """None if it holds several links, or no annotation."""
    present = names(labels)
    links = present - {BACKGROUND} or present
    return links.pop() if len(links) == 1 else None


def label_emitters(labels: Labels, origin: Origin, emitters: Emitters) -> list[str | None]:
    """Under annotations, an emitter takes the label that covers most of its bursts, or none."""
    if isinstance(labels, str):
        return [labels] * len(emitters.views)
    areas = {name: np.zeros((origin.rows, origin.columns), bool) for name in names(labels)}
    for note in labels:
        areas[note.label][origin.pixels(note)] = True
    found: list[str | None] = []
    for emitter in range(len(emitters.views)):
        boxes = emitters.boxes[emitters.owners == emitter]
        covering = [
            label
            for label, area in areas.items()
            if np.mean([area[a:b, c:d].mean() for a, b, c, d in boxes]) > 0.7
        ]
        found.append(covering[0] if len(covering) == 1 else None)
    return found


def _counting_order(place: Place) -> list[str]:
    return [re.sub(r"[0-9]+", lambda run: run[0].zfill(20), part) for part in place.path.parts]


@contextmanager
def _naming(source: Path | str) -> Iterator[None]:
    try:
        yield
    except BadName as error:
        raise BadName(f"The class of {source}: {error}") from None
