"""List the recordings in a folder."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dronewatch.errors import DronewatchError
from dronewatch.recordings.file_names import facts_in_name
from dronewatch.recordings.gnuradio_header import FIXED_BYTES
from dronewatch.recordings.gnuradio_reader import DETACHED, has_gnuradio_headers
from dronewatch.recordings.headerless import REAL_SUFFIXES
from dronewatch.recordings.npy import NPY, read_array
from dronewatch.recordings.recording import errors_naming
from dronewatch.recordings.riff import dialect_of
from dronewatch.recordings.sample_types import SHORT_TYPES
from dronewatch.recordings.sdriq import SDRIQ, is_sdriq
from dronewatch.recordings.side_files import SIDE_SUFFIXES
from dronewatch.recordings.sigmf_archive import ARCHIVE_SUFFIXES
from dronewatch.recordings.sigmf_reader import DATA, META, data_path, load_metadata
from dronewatch.recordings.wav import WAV_SUFFIXES

log = logging.getLogger(__name__)

MOST_NAMED = 12

# These say nothing of the sample type, but asking for --format beats leaving data out unseen.
_UNTYPED_SUFFIXES = (".bin", ".dat", ".data", ".iq", ".raw")
_SUFFIXES = (
    META,
    DATA,
    SDRIQ,
    *ARCHIVE_SUFFIXES,
    *WAV_SUFFIXES,
    *_UNTYPED_SUFFIXES,
    *(f".{name}" for name in SHORT_TYPES),
)


def find_recordings(folder: Path, also: tuple[str, ...] = ()) -> list[Path]:
    """One path for each recording in a folder and below it, and each file that ends in `also`.

    A warning names what else is there.
    """
    with errors_naming(str(folder)):
        files = set(_visible_files(folder))
        found = {path for path in files if _is_recording(path, also)}
    described = {_samples_of(path) for path in found if path.suffix.lower() == META}
    stems = {one for path in found for one in (path, path.with_suffix(""))}
    sides = {
        path
        for path in files
        if path.suffix.lower() in SIDE_SUFFIXES and path.with_suffix("") in stems
    }
    if others := sorted(files - found - described - sides):
        _report(folder, others)
    return sorted(found - described)


def _visible_files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # a link that leads back up
        return
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from _visible_files(path, (*above, real))
        else:
            yield path


def _is_recording(path: Path, also: tuple[str, ...]) -> bool:
    suffix = path.suffix.lower()
    if not path.is_file() or suffix == DETACHED:
        return False
    if path.name.lower().endswith(_SUFFIXES + also):
        return True
    if suffix[1:] in REAL_SUFFIXES and facts_in_name(path.name).rate:
        return True
    # A header outranks a suffix, and a File Meta Sink's output has no usual one.
    with suppress(PermissionError, DronewatchError), path.open("rb") as file:
        if suffix == NPY:
            return read_array(path).is_iq
        head = file.read(FIXED_BYTES)
        return has_gnuradio_headers(path, head) or bool(dialect_of(head)) or is_sdriq(head)
    return False


def _samples_of(meta_path: Path) -> Path:
    # Bad metadata is reported when its recording is opened, and need not stop a listing.
    with suppress(DronewatchError, OSError):
        samples = data_path(meta_path, load_metadata(meta_path))
        if samples != meta_path:
            return samples
    return meta_path.with_suffix(DATA)


def _report(folder: Path, others: list[Path]) -> None:
    # One of each suffix comes first, so that many pictures cannot hide a recording.
    firsts = {path.suffix.lower(): path for path in reversed(others)}
    named = list(dict.fromkeys([*sorted(firsts.values()), *others]))[:MOST_NAMED]
    log.warning(
        "Passed over %d of the files in %s as no known kind of recording: %s%s."
        " To try one, name it.",
        len(others),
        folder,
        ", ".join(str(path.relative_to(folder)) for path in named),
        " and more" * (len(others) > len(named)),
    )
