"""Frames from files: recordings, or ready spectrograms in `.npy`."""

import logging
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from dronewatch.core.records import Origin, as_text
from dronewatch.errors import DronewatchError
from dronewatch.frames.condition import Condition
from dronewatch.frames.frame import Frame
from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.geometry import MAX_SIDE, MIN_SIDE, Geometry
from dronewatch.frames.images import levels_from_image
from dronewatch.frames.padding import Padded, played
from dronewatch.recordings import Hints, Recording, find_recordings, open_recording
from dronewatch.recordings.npy import NPY, read_array
from dronewatch.recordings.recording import errors_naming

log = logging.getLogger(__name__)

_TOO_SHORT = "a frame takes %d samples, and it has at most %d in a row."
NOTABLE_REMAINDER = 0.1


def is_spectrogram(source: str) -> bool:
    """Whether it is a .npy file that holds no I/Q. A bad one is refused when it is loaded."""
    if not source.lower().endswith(NPY):
        return False
    with suppress(DronewatchError, OSError):
        return not read_array(Path(source)).is_iq
    return True


def find_inputs(folder: Path) -> list[Path]:
    """The recordings and spectrograms in a folder and below it."""
    return find_recordings(folder, also=(NPY,))


def expand_folders(sources: Iterable[str]) -> Iterator[str]:
    for source in sources:
        if source == "-" or not Path(source).is_dir():
            yield source
        elif found := find_inputs(Path(source)):
            yield from map(str, found)
        else:
            raise DronewatchError(f"The folder {source} holds no recordings. Name another input.")


def read_frames(source: str, geometry: Geometry, hints: Hints) -> Iterator[Frame]:
    """The input is checked at once, and its frames are made as they are asked for."""
    if is_spectrogram(source):
        _check_size(source, geometry)
        return _spectrogram_frames(source, geometry)
    return map(Condition().mark, recording_frames(open_checked(source, geometry, hints), geometry))


def read_all(inputs: Iterable[str], geometry: Geometry, hints: Hints) -> list[Iterator[Frame]]:
    """Each file's frames. All are checked before any is read."""
    return [read_frames(source, geometry, hints) for source in expand_folders(inputs)]


def first_seconds(frames: Iterable[Frame], seconds: float | None) -> Iterator[Frame]:
    left = seconds or math.inf
    for frame in frames:
        yield frame
        left -= (frame.origin.sample_count or 0) / (frame.origin.rate_hz or 1)
        if left <= 0:
            return


def open_checked(source: str, geometry: Geometry, hints: Hints) -> Recording:
    """A recording that gives a frame at least, unless it is an empty pipe."""
    recording = open_recording(source, hints)
    geometry = geometry.at(recording.rate, source)
    _warn_of_centre(recording, hints.freq)
    _warn_of_remainders(recording, geometry)
    return padded_if_short(recording, geometry)


def _warn_of_centre(recording: Recording, given: float | None) -> None:
    centres = [one.freq for one in recording.captures if one.freq]
    if given and centres and not any(math.isclose(one, given, abs_tol=1e3) for one in centres):
        reason = "and that outranks --freq"
    elif centres and max(centres) < recording.rate / 2:
        reason = "which may be meant in kHz. If so, give --freq"
    else:
        return
    log.warning(
        "%s says that its centre is %g MHz, %s.", recording.source, centres[0] / 1e6, reason
    )


def _warn_of_remainders(recording: Recording, geometry: Geometry) -> None:
    counts = [one.sample_count or 0 for one in recording.captures]
    left = sum(count % geometry.samples for count in counts)
    if max(counts) >= geometry.samples and left > NOTABLE_REMAINDER * sum(counts):
        log.warning(
            "%.0f%% of %s is in no whole frame of %d samples, and is not looked at.",
            *(100 * left / sum(counts), recording.source, geometry.samples),
        )


def padded_if_short(recording: Recording, geometry: Geometry) -> Recording:
    if (longest := _longest(recording)) >= geometry.samples:
        return recording
    if longest:
        name = recording.source
        log.info(f"%s is padded with noise: {_TOO_SHORT}", name, geometry.samples, longest)
    return Padded(**vars(recording), geometry=geometry)


def warn_if_short(recording: Recording, geometry: Geometry) -> None:
    if 0 < (longest := _longest(recording)) < geometry.samples:
        log.warning(f"%s is left out: {_TOO_SHORT}", recording.source, geometry.samples, longest)


def _longest(recording: Recording) -> int:
    """0 for a pipe."""
    return max(capture.sample_count or 0 for capture in recording.captures)


def recording_frames(recording: Recording, geometry: Geometry) -> Iterator[Frame]:
    framer = Framer(geometry, Run.of(recording, recording.captures[0]))
    for capture in recording.captures:
        framer.begin(Run.of(recording, capture))
        for chunk in played(recording, capture):
            yield from framer.feed(chunk)


def _spectrogram_frames(source: str, geometry: Geometry) -> Iterator[Frame]:
    levels = levels_from_image(load_image(source), geometry.average)
    yield Frame(Origin(as_text(source), len(levels), levels.shape[1]), levels)


def _check_size(source: str, geometry: Geometry) -> None:
    image = load_image(source)
    if image.shape[1] != geometry.fft or not 0.9 <= len(image) / geometry.rows <= 1.1:
        raise DronewatchError(
            f"{source} has {len(image)} rows of {image.shape[1]} columns, but the model's frames"
            f" have {geometry.rows} of {geometry.fft}. Use a model trained on frames of this size."
        )


def load_image(source: str) -> np.ndarray:
    with errors_naming(source):
        read_array(Path(source))  # NumPy has many exceptions for a bad header
    try:
        image = np.lib.format.open_memmap(Path(source), mode="r")
    except (ValueError, OverflowError) as error:
        raise DronewatchError(
            f"{source} is not a whole NumPy array ({error}). Save it again with numpy.save."
        ) from error
    image = image.squeeze()
    sides_fit = all(MIN_SIDE <= side <= MAX_SIDE for side in image.shape)
    if image.ndim != 2 or image.dtype.kind not in "iuf" or not sides_fit:
        raise DronewatchError(
            f"{source} holds {image.dtype} of shape {image.shape}. A .npy file must be one"
            f" spectrogram in dB: real numbers, {MIN_SIDE} to {MAX_SIDE} rows of time by as many"
            " columns of frequency. For I/Q, save complex numbers."
        )
    return np.asarray(image)
