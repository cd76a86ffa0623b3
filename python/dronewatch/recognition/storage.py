"""A model's folder: written whole, checked when it is read, and brought up to date in memory."""

import hashlib
import io
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError

from dronewatch.core.arrays import pack, unpack
from dronewatch.core.formats import pending_migrations
from dronewatch.core.paths import SITE_DATABASE
from dronewatch.core.validation import first_fault
from dronewatch.errors import DronewatchError
from dronewatch.recognition.manifest import Manifest, Versioned
from dronewatch.recognition.naming import nearest_name
from dronewatch.recognition.starter_bands import is_starter, limited

Files = dict[str, bytes]
Parsed = TypeVar("Parsed", bound=BaseModel)

FORMAT_VERSION = 4
MANIFEST = "manifest.json"
FILES = ("detector.onnx", "grouper.onnx", "encoder.onnx", "weights.npz", "gate.npz", "memory.npz")
DRAFT = ".unfinished-"
# A whole model's files, on their way over the folder's own. Until then they are read from here.
REPLACEMENT = ".replacement"
MAX_MANIFEST_BYTES, MAX_FILE_BYTES = 50 * 10**6, 2 * 10**9
# An .npz may unpack to this, and to so many times its size on top. A model's shrink far less.
UNPACKED_BYTES, UNPACKED_TIMES = 16 * 10**6, 20


def _mend_names(files: Files) -> Files:
    """Any folder's name was taken for a class."""
    manifest, taken = json.loads(files[MANIFEST]), set[str]()
    for link in manifest["classes"]:
        link["label"] = nearest_name(link["label"], taken)
        taken.add(link["label"])
    return files | {MANIFEST: json.dumps(manifest).encode()}


def _add_rivals(files: Files) -> Files:
    """In a gate with one pooled whitening, every class was a rival of every other."""
    gate = unpack(files["gate.npz"])
    if gate["whitening"].ndim == 2:
        gate["rivals"] = np.full(len(gate["counts"]), len(gate["counts"]))
    return files | {"gate.npz": pack(gate)}


def _limit_starter(files: Files) -> Files:
    """A starter's classes were named in any band."""
    try:
        manifest = Manifest.model_validate_json(files[MANIFEST].decode("utf-8-sig"))
    except ValidationError:
        return files  # the reader says what is wrong with it
    if is_starter(manifest.provenance):
        manifest.classes = list(map(limited, manifest.classes))
    return files | {MANIFEST: manifest.model_dump_json().encode()}


def _add_detector(files: Files) -> Files:
    """Bursts were found by rules, and an empty detector stands for those."""
    return files | {"detector.onnx": b""}


# Each takes the files of its format, the manifest among them, and gives those of the next.
MIGRATIONS: dict[int, Callable[[Files], Files]] = {
    3: lambda files: _limit_starter(_add_detector(_add_rivals(_mend_names(files))))
}


def stored_manifest(folder: Path) -> Versioned:
    """In the format that it was written in."""
    return _parse(Versioned, _manifest_bytes(folder), folder)


def read_manifest(folder: Path) -> Manifest:
    stored = _manifest_bytes(folder)
    if _parse(Versioned, stored, folder).format_version == FORMAT_VERSION:
        return _parse(Manifest, stored, folder)
    return read_folder(folder)[0]


def read_folder(folder: Path) -> tuple[Manifest, Files]:
    """In the current format. The folder itself never changes."""
    files = {MANIFEST: _manifest_bytes(folder)}
    stored = _parse(Versioned, files[MANIFEST], folder)
    remedy = "Train it again, or start a new site."
    migrations = pending_migrations(
        f"The model at {folder}", stored.format_version, FORMAT_VERSION, MIGRATIONS, remedy
    )
    names = FILES if stored.format_version > 3 else FILES[1:]
    files |= {name: _read_checked(folder / name, stored.sha256.get(name)) for name in names}
    for migrate in migrations:
        with reading(folder):
            files = migrate(files)
    return _parse(Manifest, files.pop(MANIFEST), folder), files


def write_folder(folder: Path, files: Files, replace: bool) -> None:
    """The folder appears whole or not at all. `replace` swaps a model's files for these."""
    check_not_a_version(folder)
    if not replace and folder.is_dir() and any(folder.iterdir()):
        raise DronewatchError(f"{folder} is not empty. Name another, or add replace=True.")
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    if not (replace and folder.exists()):
        _write_new(folder, files)
        return
    # From inside and file by file: it may be a mount point, or hold something of the user's.
    _finish_replacing(folder)
    for draft in folder.glob(f"{DRAFT}*"):
        shutil.rmtree(draft)
    _write_new(folder / REPLACEMENT, files)
    _finish_replacing(folder)


def holds_model(folder: Path) -> bool:
    return _newest(folder / "gate.npz").is_file()


def check_not_a_version(folder: Path) -> None:
    if folder.exists() and (folder.resolve().parent.parent / SITE_DATABASE).exists():
        raise DronewatchError(f"{folder} is a site's version, which never changes. Name another.")


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def check_packing(npz: bytes) -> None:
    """Raises ValueError, or whatever else is made of a file that is no archive."""
    members = zipfile.ZipFile(io.BytesIO(npz)).infolist()
    if any(one.compress_type > zipfile.ZIP_DEFLATED for one in members):
        raise ValueError("it is not packed as NumPy packs")
    if sum(one.file_size for one in members) > UNPACKED_BYTES + UNPACKED_TIMES * len(npz):
        raise ValueError("it unpacks to far more than a model of its size")


def damaged(path: Path, cause: str) -> DronewatchError:
    return DronewatchError(
        f"The model's {path} is damaged: {' '.join(cause.split())[:300].rstrip('.')}. Restore the"
        " model from a copy, or train it again."
    )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Checksums do not vouch for what a file says, and libraries fail on that in many ways."""
    try:
        yield
    except DronewatchError:
        raise
    except KeyError as error:
        raise damaged(path, f"{error} is missing, or does not belong") from error
    except Exception as error:
        raise damaged(path, str(error) or type(error).__name__) from error


def _write_new(folder: Path, files: Files) -> None:
    with tempfile.TemporaryDirectory(prefix=DRAFT, dir=folder.parent) as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        for name, data in files.items():
            with (draft / name).open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        _flush_folder(draft)
        draft.rename(folder)
    _flush_folder(folder.parent)


def _finish_replacing(folder: Path) -> None:
    if (replacement := folder / REPLACEMENT).is_symlink():
        raise damaged(replacement, "it is a link")
    if replacement.exists():
        for path in list(replacement.iterdir()):
            path.replace(folder / path.name)
        _flush_folder(folder)
        replacement.rmdir()


def _newest(path: Path) -> Path:
    newer = path.parent / REPLACEMENT / path.name
    return newer if newer.exists() else path


def _manifest_bytes(folder: Path) -> bytes:
    if (folder / SITE_DATABASE).exists():
        raise DronewatchError(f"{folder} is a site. Its model is `Site(folder).model()`.")
    if not _newest(path := folder / MANIFEST).is_file():
        raise DronewatchError(
            f"There is no model at {folder}: {path} is missing. Give a model's or a site's folder,"
            " or make a model with `dronewatch train`."
        )
    return _read(path, MAX_MANIFEST_BYTES)


def _parse(kind: type[Parsed], manifest: bytes, folder: Path) -> Parsed:
    try:
        return kind.model_validate_json(manifest.decode("utf-8-sig"))
    except ValidationError as error:
        raise damaged(folder / MANIFEST, first_fault(error)) from error
    except UnicodeDecodeError as error:
        raise damaged(folder / MANIFEST, "it is not UTF-8 text") from error


def _read(path: Path, most: int) -> bytes:
    if not (source := _newest(path)).is_file():
        raise damaged(path, "it is missing")
    if not source.resolve().is_relative_to(path.parent.resolve()):
        raise DronewatchError(
            f"{path} is a link that leads out of the model's folder. Put the file itself there."
        )
    if source.stat().st_size > most:
        raise damaged(path, f"it is over {most // 10**6} MB")
    return source.read_bytes()


def _read_checked(path: Path, expected: str | None) -> bytes:
    if checksum(data := _read(path, MAX_FILE_BYTES)) != expected:
        raise damaged(path, "its checksum is not the one in the manifest")
    if path.suffix == ".npz":
        with reading(path):
            check_packing(data)
    return data


def _flush_folder(folder: Path) -> None:
    """Or a power cut could undo a rename that the site has already recorded."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
