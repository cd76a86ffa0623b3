"""A training run's work so far, on disk: it need not fit in memory, and can be taken up again."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from dronewatch.core.arrays import Numbers
from dronewatch.errors import DronewatchError
from dronewatch.separation.views import deflate, inflate, stacked

CACHE_FOLDER = ".training"  # its name inside the model's folder
DATABASE, CHECKPOINT, LOCK = "emitters.sqlite", "encoder.pt", "lock"
SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS job (identity TEXT, clips INTEGER);
    CREATE TABLE IF NOT EXISTS emitters (
        label TEXT, clip INTEGER, frame INTEGER, recording INTEGER, ambience REAL,
        columns INTEGER, view BLOB
    );
    CREATE INDEX IF NOT EXISTS by_label ON emitters (label);
"""


class CachedEmitter(NamedTuple):
    label: str
    frame: int  # counted from the clip's first
    view: NDArray[np.uint8]
    features: NDArray[np.int8] | None = None
    ambience: float = 0


class EmitterCache:
    def __init__(self, folder: Path, database: sqlite3.Connection, identity: str) -> None:
        self.checkpoint, self._db = folder / CHECKPOINT, database
        database.executescript(SCHEMA)
        if database.execute("SELECT identity FROM job").fetchone() != (identity,):
            self.checkpoint.unlink(missing_ok=True)
            with database:
                database.execute("DELETE FROM emitters")
                database.execute("DELETE FROM job")
                database.execute("INSERT INTO job VALUES (?, 0)", [identity])

    @property
    def clips(self) -> int:
        """How many have been read."""
        return self._db.execute("SELECT clips FROM job").fetchone()[0]

    def add_clip(self, recording: int, emitters: Iterable[CachedEmitter]) -> None:
        clip = self.clips
        rows = (
            (label, clip, frame, recording, float(ambience), view.shape[1], deflate(view, features))
            for label, frame, view, features, ambience in emitters
        )
        with self._db:
            self._db.executemany("INSERT INTO emitters VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            self._db.execute("UPDATE job SET clips = clips + 1")

    def emitters(self, label: str) -> Numbers:
        """A row for each: its id, clip, frame and recording."""
        query = "SELECT rowid, clip, frame, recording FROM emitters WHERE label = ? ORDER BY rowid"
        return np.array(self._db.execute(query, [label]).fetchall(), np.int64).reshape(-1, 4)

    def ambience(self, numbers: Numbers) -> NDArray[np.float64]:
        stored = dict(self._db.execute("SELECT rowid, ambience FROM emitters"))
        return np.array([stored[number] for number in numbers.tolist()])

    def view(self, number: int) -> NDArray[np.uint8]:
        query = "SELECT view, columns FROM emitters WHERE rowid = ?"
        return inflate(*self._db.execute(query, [int(number)]).fetchone())

    def stored(self, number: int) -> bytes:
        """The view and its features, as a model remembers them."""
        query = "SELECT view FROM emitters WHERE rowid = ?"
        return self._db.execute(query, [int(number)]).fetchone()[0]

    def views(self, numbers: Sequence[int] | Numbers) -> NDArray[np.uint8]:
        return stacked([self.view(number) for number in numbers])


@contextmanager
def open_cache(folder: Path, identity: str) -> Iterator[EmitterCache]:
    """Work of another identity is dropped. The folder stays while it is worth going on from."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / LOCK, timeout=0), closing(sqlite3.connect(folder / DATABASE)) as db:
            yield EmitterCache(folder, db, identity)
    except Timeout as error:
        raise DronewatchError(f"Another training run is using {folder}. Wait for it.") from error
    except sqlite3.DatabaseError as error:
        raise DronewatchError(
            f"Cannot use {folder / DATABASE}: {error}. Check the disk's space. If the file is"
            " damaged, delete it."
        ) from error
    except DronewatchError:
        if not (folder / CHECKPOINT).exists():
            _clear(folder)
        raise
    _clear(folder)


def _clear(folder: Path) -> None:
    unfinished = (folder / CHECKPOINT).with_suffix(".part")
    for path in folder / DATABASE, folder / CHECKPOINT, unfinished, folder / LOCK:
        path.unlink(missing_ok=True)
    with suppress(OSError):  # something of the user's is in it
        folder.rmdir()
