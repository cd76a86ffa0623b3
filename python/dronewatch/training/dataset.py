"""Find what a data set holds, and under which labels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import ValidationError

from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import Frame, Origin, as_text
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.reading import (
    find_inputs,
    is_spectrogram,
    load_image,
    read_frames,
    recording_frames,
    warn_if_short,
)
from dronewatch.recordings import Annotation, Hints, Recording, open_recording
from dronewatch.separation.separator import Emitters
from dronewatch.training.retuning import retuned

BACKGROUND = "background"
# A spectrogram of unknown making is scaled as if its pixels were means of this many FFTs.
IMAGE_AVERAGE = 2
# A class with fewer frames than this is also read at these offsets, in bins.
SCARCE = 100
RETUNINGS = (-1.4, -0.2, 0.8, 1.4)


class Clip(NamedTuple):
    """One recording, with one label for all of it or annotations on its parts."""

    frames: Iterator[Frame]
    labels: str | Sequence[Annotation]

    @property
    def label_names(self) -> set[str]:
        if isinstance(self.labels, str):
            return {self.labels}
        return {_label(note.label) for note in self.labels}


def find_clips(dataset: Path, sizes: dict[str, int], hints: Hints) -> tuple[list[Clip], Geometry]:
    """Every file is checked here, before any work is done on one."""
    paths = _find_files(dataset)
    labels = [_labels(path, dataset, hints) for path in paths]
    sources = list(map(str, paths))
    if is_spectrogram(sources[0]):
        rows, columns = load_image(sources[0]).shape
        geometry = _geometry({"average": IMAGE_AVERAGE, "fft": columns, "rows": rows} | sizes, None)
        frames = (read_frames(source, geometry, hints) for source in sources)
        return list(map(Clip, frames, labels)), geometry

    recordings = [open_recording(source, hints) for source in sources]
    geometry = _geometry(sizes, recordings[0].rate)
    for source, recording in zip(sources, recordings, strict=True):
        if not geometry.suits(rate := recording.rate):
            raise DronewatchError(
                f"{source} has a sample rate of {rate:g}, but {sources[0]} has {geometry.rate:g}."
                " Train on recordings of one rate."
            )
    if all(_frame_count(recording, geometry) == 0 for recording in recordings):
        raise DronewatchError(
            f"No recording is as long as a frame of {geometry.samples} samples. Make the frame"
            " smaller with --fft, --average and --rows."
        )
    frame_counts = Counter[str]()
    for recording, label in zip(recordings, labels, strict=True):
        warn_if_short(recording, geometry)
        if isinstance(label, str):
            frame_counts[label] += _frame_count(recording, geometry)
    clips = []
    for recording, label in zip(recordings, labels, strict=True):
        offsets = RETUNINGS if isinstance(label, str) and frame_counts[label] < SCARCE else ()
        for one in recording, *(retuned(recording, bins / geometry.fft) for bins in offsets):
            clips.append(Clip(recording_frames(one, geometry), label))
    return clips, geometry


def label_emitters(
    labels: str | Sequence[Annotation], origin: Origin, emitters: Emitters, geometry: Geometry
) -> list[str | None]:
    """Under annotations, an emitter takes the label that covers most of its bursts, or none."""
    if isinstance(labels, str):
        return [labels] * len(emitters.views)
    assert origin.sample_start is not None
    areas: dict[str, np.ndarray] = {}
    for note in labels:
        if -note.sample_count < note.sample_start - origin.sample_start < geometry.samples:
            blank = np.zeros((geometry.rows, geometry.fft), bool)
            areas.setdefault(_label(note.label), blank)[origin.pixels(note, geometry)] = True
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
            f" {kinds[True]}. Train on one kind."
        )
    used = {path.relative_to(dataset).parts[0] for path in paths}
    for folder in sorted(dataset.iterdir()):
        if folder.is_dir() and folder.name not in used and not folder.name.startswith((".", "__")):
            raise DronewatchError(f"{folder} holds no recordings. Add some, or remove the folder.")
    return paths


def _frame_count(recording: Recording, geometry: Geometry) -> int:
    return sum((one.sample_count or 0) // geometry.samples for one in recording.captures)


def _geometry(sizes: dict[str, int], rate: float | None) -> Geometry:
    try:
        return Geometry(**sizes, rate=rate)
    except ValidationError as error:
        fault = error.errors()[0]
        raise DronewatchError(f"--{fault['loc'][0]} {fault['input']}: {fault['msg']}.") from error


def _labels(path: Path, dataset: Path, hints: Hints) -> str | Sequence[Annotation]:
    if path.parent != dataset:
        return _label(path.relative_to(dataset).parts[0])
    if is_spectrogram(path.name) or not (notes := open_recording(str(path), hints).annotations):
        raise DronewatchError(
            f"{path} has no label. Move it into a sub-folder named after its class, or give it"
            " SigMF annotations with labels."
        )
    return notes


def _label(name: str) -> str:
    return BACKGROUND if name.casefold() == BACKGROUND else as_text(name)
