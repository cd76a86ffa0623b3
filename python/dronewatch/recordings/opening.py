"""Choose the reader for an input."""

import sys
from pathlib import Path

from dronewatch.errors import DronewatchError
from dronewatch.recordings.gnuradio_reader import DETACHED, has_gnuradio_headers, open_gnuradio
from dronewatch.recordings.headerless import open_headerless, open_pipe
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.npy import NPY, is_npy, open_npy
from dronewatch.recordings.recording import Recording, errors_naming
from dronewatch.recordings.riff import dialect_of
from dronewatch.recordings.sdriq import SDRIQ, is_sdriq, open_sdriq
from dronewatch.recordings.sigmf_archive import ARCHIVE_SUFFIXES, open_archive
from dronewatch.recordings.sigmf_reader import DATA, META, metadata_beside, open_pair
from dronewatch.recordings.signatures import HEAD_BYTES, refuse_other_kinds
from dronewatch.recordings.wav import WAV_SUFFIXES, open_wav

NO_HINTS = Hints()


def open_recording(source: str, hints: Hints = NO_HINTS) -> Recording:
    """Check an input and describe it, without reading its samples. "-" is standard input."""
    with errors_naming(source):
        if source == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise DronewatchError("nothing is piped in. Pipe samples into it, or name a file.")
            return open_pipe(source, hints)
        path = Path(source)
        if path.is_fifo() or path.is_char_device():
            return open_pipe(source, hints)
        return _open_file(source, _file_meant(source), hints)


def _file_meant(source: str) -> Path:
    path = Path(source)
    if path.is_file():
        return _described_by(path) if path.suffix == DETACHED else path
    stem = source.removesuffix(".sigmf-")  # as far as a shell completes the name of a pair
    for suffix in (META, *ARCHIVE_SUFFIXES):
        if Path(stem + suffix).is_file():
            return Path(stem + suffix)
    if path.is_dir():
        raise DronewatchError("it is a folder. Name the recordings inside it.")
    raise DronewatchError("there is no such file. Check the path.")


def _described_by(headers: Path) -> Path:
    if not (path := headers.parent / headers.stem).is_file():
        raise DronewatchError(f"its samples are missing. Put {path.name} beside it.")
    return path


def _open_file(source: str, path: Path, hints: Hints) -> Recording:
    name = path.name.lower()
    if name.endswith(ARCHIVE_SUFFIXES):
        return open_archive(source, path, hints)
    if meta_path := path if name.endswith(META) else metadata_beside(path):
        return open_pair(source, meta_path, hints)
    if name.endswith(DATA) and hints.format is None:
        raise DronewatchError(
            f"its metadata is missing. Put {path.stem}{META} beside it, "
            "or give --format and --rate."
        )
    if name.endswith(".sigmf-collection"):
        raise DronewatchError("a collection is no I/Q recording. Name its members.")
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    # Headers outrank the suffix: a File Meta Sink's output is often called .cfile.
    if has_gnuradio_headers(path, head):
        return open_gnuradio(source, path, head, hints)
    if dialect_of(head):
        return open_wav(source, path, hints)
    if is_npy(head):
        return open_npy(source, path, hints)
    if is_sdriq(head):
        return open_sdriq(source, path, head, hints)
    refuse_other_kinds(head)
    # These suffixes promise a header, and each reader says what is wrong with it.
    if name.endswith(WAV_SUFFIXES):
        return open_wav(source, path, hints)
    if name.endswith(NPY):
        return open_npy(source, path, hints)
    if name.endswith(SDRIQ):
        return open_sdriq(source, path, head, hints)
    return open_headerless(source, path, hints)
