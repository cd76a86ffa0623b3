"""A recording's samples as a SigMF data file of a kind that viewers open."""

from collections.abc import Iterator
from contextlib import suppress
from io import FileIO
from itertools import chain
from pathlib import Path

import numpy as np

from dronewatch.outputs.appending import append_whole
from dronewatch.recordings import Recording
from dronewatch.recordings.sample_types import SIGMF_TYPES
from dronewatch.recordings.stored import StoredSamples

VIEWABLE = {SIGMF_TYPES[name]: name for name in ("cf32_le", "ci16_le", "ci8", "cu8")}


class ViewableSamples:
    """A link to the recording where that will do. Else a copy, made as far as it is needed."""

    def __init__(self, recording: Recording, path: Path) -> None:
        self._path, self._count = path, 0
        self._uncopied: Iterator[np.ndarray] = iter(())
        if (bare := _bare_file(recording)) and _link(path, to=bare[0]):
            self.datatype = bare[1]
            return
        self.datatype = "cf32_le"
        path.touch(exist_ok=False)
        self._uncopied = (chunk for one in recording.captures for chunk in recording.chunks(one))

    def reach(self, sample: int) -> None:
        while self._count < sample and (chunk := next(self._uncopied, None)) is not None:
            try:
                with FileIO(self._path, "a") as file:
                    append_whole(file, chunk.astype("<c8", copy=False).tobytes())
            except OSError:
                self._uncopied = chain([chunk], self._uncopied)  # or the rest would be shifted
                raise
            self._count += len(chunk)


def _bare_file(recording: Recording) -> tuple[Path, str] | None:
    """The file and its datatype, if it holds one channel of viewable samples and nothing else."""
    stored = getattr(recording.reader, "__self__", None)
    if not isinstance(stored, StoredSamples) or stored.layout.channels > 1:
        return None
    with stored.open() as file:
        # A member of an archive has a name too, but is no plain file.
        plain = isinstance(getattr(file, "raw", None), FileIO)
        path = Path(file.name) if plain else None
    size = sum(one.sample_count for one in stored.extents) * stored.layout.stride
    datatype = VIEWABLE.get(stored.layout.component)
    return (path, datatype) if path and datatype and path.stat().st_size == size else None


def _link(path: Path, to: Path) -> bool:
    # A hard link first, because it survives when either folder is moved.
    for make in path.hardlink_to, path.symlink_to:
        with suppress(OSError):
            make(to.resolve())
            return True
    return False
