"""List the recordings in a folder."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dronewatch.errors import DronewatchError
from dronewatch.recordings.gnuradio_header import FIXED_BYTES
from dronewatch.recordings.gnuradio_reader import DETACHED, has_gnuradio_headers
from dronewatch.recordings.recording import errors_naming
from dronewatch.recordings.sample_types import SHORT_TYPES
from dronewatch.recordings.sigmf_archive import ARCHIVE_SUFFIXES
from dronewatch.recordings.sigmf_metadata import parse_metadata
from dronewatch.recordings.sigmf_reader import DATA, META, data_path
from dronewatch.recordings.wav import WAV_SUFFIXES

# These say nothing of the sample type, but asking for --format beats leaving data out unseen.
_UNTYPED_SUFFIXES = (".bin", ".dat", ".data", ".iq", ".raw")
_SUFFIXES = (
    META,
    DATA,
    *ARCHIVE_SUFFIXES,
    *WAV_SUFFIXES,
    *_UNTYPED_SUFFIXES,
    *(f".{name}" for name in SHORT_TYPES),
)


def find_recordings(folder: Path, also: tuple[str, ...] = ()) -> list[Path]:
    """One path for each recording in a folder and below it, and each file that ends in `also`."""
    with errors_naming(str(folder)):
        found = {path for path in _visible_files(folder) if _is_recording(path, also)}
    for meta_path in [path for path in found if path.suffix.lower() == META]:
        found.discard(_samples_of(meta_path))
    return sorted(found)


def _visible_files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # a link that leads back up
        return
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from _visible_files(path, (*above, real))
        elif path.is_file():
            yield path


def _is_recording(path: Path, also: tuple[str, ...]) -> bool:
    if path.name.lower().endswith(_SUFFIXES + also):
        return True
    if path.suffix in (DETACHED, ".npy"):
        return False
    # A File Meta Sink's output has no usual suffix.
    with suppress(PermissionError), path.open("rb") as file:
        return has_gnuradio_headers(path, file.read(FIXED_BYTES))
    return False


def _samples_of(meta_path: Path) -> Path:
    # Bad metadata is reported when its recording is opened, and need not stop a listing.
    with suppress(DronewatchError, OSError):
        return data_path(meta_path, parse_metadata(meta_path.read_bytes()))
    return meta_path.with_suffix(DATA)
