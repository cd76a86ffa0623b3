"""Open a data set's files as clips of frames."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import ValidationError

from dronewatch.core.arrays import sample_evenly
from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import Frame
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.images import guess_average
from dronewatch.frames.reading import (
    is_spectrogram,
    load_image,
    read_frames,
    recording_frames,
    warn_if_short,
)
from dronewatch.recordings import Hints, Recording, open_recording
from dronewatch.training.augmentation import retuned
from dronewatch.training.digests import place_digest
from dronewatch.training.labels import Labelled, Labels

# A class with fewer frames than this is also read at these offsets, in bins.
SCARCE = 100
RETUNINGS = (-1.4, -0.2, 0.8, 1.4)


class Clip(NamedTuple):
    """One reading of a recording."""

    source: str
    frames: Iterable[Frame]
    labels: Labels


def open_clips(
    items: Sequence[Labelled], sizes: dict[str, int], hints: Hints, retune: bool = True
) -> tuple[list[Clip], Geometry]:
    """Every file is checked here, before any work is done on one."""
    sources = [str(item.path) for item in items]
    if is_spectrogram(sources[0]):
        rows, columns = load_image(sources[0]).shape
        if (sizes.get("rows", rows), sizes.get("fft", columns)) != (rows, columns):
            raise DronewatchError("A .npy file has its own size. Drop --fft and --rows.")
        average = guess_average(map(load_image, sample_evenly(np.array(sources), 40).tolist()))
        geometry = _geometry({"average": average, "fft": columns, "rows": rows} | sizes, None)
        return clips_for(items, geometry, hints), geometry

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
    for recording, (_, labels) in zip(recordings, items, strict=True):
        warn_if_short(recording, geometry)
        if isinstance(labels, str):
            frame_counts[labels] += _frame_count(recording, geometry)
    clips = []
    for recording, (_, labels) in zip(recordings, items, strict=True):
        scarce = retune and isinstance(labels, str) and frame_counts[labels] < SCARCE
        others = [retuned(recording, bins / geometry.fft) for bins in RETUNINGS if scarce]
        for one in recording, *others:
            clips.append(Clip(recording.source, recording_frames(one, geometry), labels))
    return clips, geometry


def clips_for(items: Sequence[Labelled], geometry: Geometry, hints: Hints) -> list[Clip]:
    """Each file once, as it is."""
    return [Clip(str(path), read_frames(str(path), geometry, hints), its) for path, its in items]


def fingerprint(items: Sequence[Labelled]) -> str:
    """Changes when a label does, or a recording's files."""
    stems = {item.path.with_suffix("") for item in items}
    files = (file for folder in {stem.parent for stem in stems} for file in folder.iterdir())
    own = (one for one in files if one.with_suffix("") in stems and one.is_file())
    states = sorted(map(place_digest, own))
    return hashlib.sha256(ascii((states, list(items))).encode()).hexdigest()


def _frame_count(recording: Recording, geometry: Geometry) -> int:
    return sum((one.sample_count or 0) // geometry.samples for one in recording.captures)


def _geometry(sizes: dict[str, int], rate: float | None) -> Geometry:
    try:
        return Geometry(**sizes, rate=rate)
    except ValidationError as error:
        fault = error.errors()[0]
        raise DronewatchError(f"--{fault['loc'][0]} {fault['input']}: {fault['msg']}.") from error
