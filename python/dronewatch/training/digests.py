"""Tell a file that a model has learned from, without keeping its path."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from dronewatch.core.progress import shown
from dronewatch.frames.reading import is_spectrogram, load_image
from dronewatch.recordings import Hints, open_recording

LENGTH = 16


def content_digests(paths: Iterable[Path], hints: Hints) -> list[str]:
    """Of the samples or levels alone, so that no other name, metadata or container hides them."""
    return [_content_digest(str(path), hints) for path in shown(list(paths), "Fingerprinting")]


def digests_of_files(sources: Iterable[str], hints: Hints) -> list[str]:
    """A pipe cannot be read again."""
    files = (Path(one) for one in sources if one != "-" and Path(one).is_file())
    return content_digests(files, hints)


def place_digest(path: Path) -> str:
    """Of its place, size and time, which is quick. Models of format 3 kept these."""
    state = str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns
    return hashlib.sha256(ascii(state).encode()).hexdigest()[:LENGTH]


def _content_digest(source: str, hints: Hints) -> str:
    digest = hashlib.sha256()
    if is_spectrogram(source):
        digest.update(np.ascontiguousarray(load_image(source), np.float32).data)
    else:
        recording = open_recording(source, hints)
        for capture in recording.captures:
            for chunk in recording.chunks(capture):
                digest.update(np.ascontiguousarray(chunk).data)
    return digest.hexdigest()[:LENGTH]
