"""SigMF archives, read in place: nothing is unpacked to disk."""

import gzip
import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from dronewatch.errors import DronewatchError
from dronewatch.recordings.hints import Hints
from dronewatch.recordings.recording import Recording
from dronewatch.recordings.sigmf_metadata import read_metadata
from dronewatch.recordings.sigmf_reader import DATA, META, assemble

ARCHIVE_SUFFIXES = (".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip")
MOST_MEMBERS = 10_000

_DAMAGE = (
    EOFError,
    gzip.BadGzipFile,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    RuntimeError,  # a password, or an unknown method
    # A name, a place or a size that cannot be.
    ValueError,
    OverflowError,
    MemoryError,
    struct.error,
)


def open_archive(source: str, path: Path, hints: Hints) -> Recording:
    with _unpacker(path) as (list_files, extract):
        files = {Path(name.lower()): (member, size) for name, member, size in list_files()}
        # macOS adds a "._" twin of every file that it packs.
        metas = [name for name in files if name.suffix == META and name.name[0] != "."]
        if not metas:
            raise DronewatchError(f"it holds no {META} file, or is damaged. Pack or copy it again.")
        if len(metas) > 1:
            raise DronewatchError(
                f"the archive holds {len(metas)} SigMF recordings, where one is expected. "
                "Unpack it and name the files inside."
            )
        metadata = read_metadata(extract(files[metas[0]][0]))
    data, usual = (
        metas[0].parent / (metadata.info.dataset or "").lower(),
        metas[0].with_suffix(DATA),
    )
    if not metadata.info.dataset or (data not in files and usual in files):
        data = usual
    if data not in files:
        raise DronewatchError(f"its samples are missing. Pack it again with {data.name}.")
    member, size = files[data]
    return assemble(source, metadata, partial(_open_member, path, member), size, hints)


@contextmanager
def _open_member(path: Path, member: Any) -> Iterator[IO[bytes]]:
    with _unpacker(path) as (_, extract), extract(member) as file:
        yield file


@contextmanager
def _unpacker(path: Path) -> Iterator[tuple[Callable[[], list], Callable]]:
    """Two functions: one lists each file's name, member and size, the other opens a member."""
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zip_:
                yield lambda: [(m.filename, m, m.file_size) for m in zip_.infolist()], zip_.open
        else:
            with tarfile.open(path) as tar:
                members = islice(tar, MOST_MEMBERS)
                yield lambda: [(m.name, m, m.size) for m in members if m.isfile()], tar.extractfile
    except _DAMAGE as error:
        raise DronewatchError(
            "it is no SigMF archive, or is damaged or locked. Copy it again, or unpack it."
        ) from error
