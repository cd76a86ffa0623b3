"""Find what a data set holds, and under which labels."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dronewatch.core.defaults import BACKGROUND
from dronewatch.core.paths import SITE_DATABASE
from dronewatch.core.records import Origin, as_text
from dronewatch.errors import DronewatchError
from dronewatch.frames.reading import find_inputs, is_spectrogram
from dronewatch.recognition.storage import MANIFEST
from dronewatch.recordings import Annotation, Hints, open_recording
from dronewatch.separation.base import Emitters
from dronewatch.training.cache import CACHE_FOLDER

# An annotation with this label keeps every frame that it touches out of training.
WITHHELD = ""

# One label for a whole recording, or annotations on its parts.
Labels = str | Sequence[Annotation]


class Labelled(NamedTuple):
    path: Path
    labels: Labels


def find_labelled(dataset: Path, hints: Hints) -> list[Labelled]:
    """In the order that a person would count them: 9 before 10."""
    paths = sorted(_find_files(dataset), key=_counting_order)
    return [Labelled(path, _labels(path, dataset, hints)) for path in paths]


def is_divided(dataset: Path) -> bool:
    return (dataset / "train").is_dir() and (dataset / "test").is_dir()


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


def _find_files(dataset: Path) -> list[Path]:
    if not dataset.is_dir() or not (paths := find_inputs(dataset)):
        raise DronewatchError(
            f"{dataset} is not a folder of recordings or .npy files. Give one with a sub-folder"
            " for each class."
        )
    if len(kinds := {is_spectrogram(path.name): path for path in paths}) > 1:
        raise DronewatchError(
            f"{dataset} mixes recordings and spectrograms, such as {kinds[False]} and"
            f" {kinds[True]}. Use one kind."
        )
    used = {path.relative_to(dataset).parts[0] for path in paths}
    for folder in sorted(dataset.iterdir()):
        ours = any((folder / name).exists() for name in (MANIFEST, CACHE_FOLDER, SITE_DATABASE))
        passed_over = ours or folder.name in used or folder.name.startswith((".", "__"))
        if folder.is_dir() and not passed_over:
            raise DronewatchError(f"{folder} holds no recordings. Add some, or remove the folder.")
    return paths


def _counting_order(path: Path) -> list[str]:
    return [re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def _labels(path: Path, dataset: Path, hints: Hints) -> Labels:
    if path.parent != dataset:
        return _label(path.relative_to(dataset).parts[0])
    if is_spectrogram(path.name) or not (notes := open_recording(str(path), hints).annotations):
        raise DronewatchError(
            f"{path} has no label. Move it into a sub-folder named after its class, or give it"
            " SigMF annotations with labels."
        )
    return [replace(note, label=_label(note.label)) for note in notes]


def _label(name: str) -> str:
    return BACKGROUND if name.casefold() == BACKGROUND else as_text(name)
