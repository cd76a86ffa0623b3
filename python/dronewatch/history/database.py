"""The history's SQLite file. It is apart from the site's, so that restoring one spares the other.

It has a write-ahead log, so that no reader ever holds up the sensor.
"""

import fcntl
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from dronewatch.core.formats import pending_migrations
from dronewatch.core.paths import SITE_HISTORY
from dronewatch.errors import StorageError

FORMAT_VERSION = 1
# Each turns a database of its format into one of the next. It must not commit.
MIGRATIONS: dict[int, Callable[[sqlite3.Connection], object]] = {}
PATIENCE = 1.0  # seconds that a writer waits for another
LOG_BYTES = 4 << 20
# A run is one start of a sensor, a span a stretch of one state, and a link a class as one sensor
# named it. `start` and `stop` place a row on the timeline, and `stored` is when it last changed.
SCHEMA = f"""
    CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, sensor TEXT, status TEXT, stored REAL);
    CREATE TABLE spans (
        run INTEGER, number INTEGER, sensor TEXT, source TEXT, live INTEGER, state TEXT,
        start REAL, stop REAL, low REAL, high REAL, stored REAL, UNIQUE (run, number)
    );
    CREATE INDEX spans_by_time ON spans (stop);
    CREATE TABLE links (
        id INTEGER PRIMARY KEY, sensor TEXT, key TEXT, label TEXT, events INTEGER DEFAULT 0,
        UNIQUE (sensor, key, label)
    );
    CREATE TABLE events (
        number INTEGER PRIMARY KEY, id INTEGER UNIQUE, run INTEGER, link INTEGER, source TEXT,
        live INTEGER, start REAL, stop REAL, first_time REAL, last_time REAL, low REAL, high REAL,
        snr REAL, peak REAL, frames INTEGER, levels TEXT, ending TEXT, snapshot BLOB, stored REAL
    );
    CREATE INDEX events_by_time ON events (start, id, stop, link, low, high);
    CREATE INDEX events_by_length ON events (stop - start);
    CREATE INDEX events_on_air ON events (run) WHERE ending IS NULL;
    CREATE TRIGGER counting AFTER INSERT ON events
        BEGIN UPDATE links SET events = events + 1 WHERE id = new.link; END;
    CREATE TABLE pictures (
        number INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE, picture BLOB
    );
    PRAGMA user_version = {FORMAT_VERSION};
"""


def open_for_writing(site: Path) -> sqlite3.Connection:
    """The file is made if it is missing."""
    with explained(site):
        _start_if_missing(site)
        db = _connect(site, "mode=rwc", PATIENCE)
        try:
            # A kill loses nothing. A power cut can lose the last seconds, but spoils nothing.
            db.executescript(
                "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                f" PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = {LOG_BYTES};"
            )
            with transaction(db):
                _bring_up_to_date(db, site)
        except BaseException:
            db.close()
            raise
        return db


def _start_if_missing(site: Path) -> None:
    """A writer of a file that was moved away may still hold its log, which the new one must not
    share. Any failure shows when the file is opened."""
    with suppress(OSError), ExitStack() as stack:
        stack.callback(os.close, folder := os.open(site, os.O_RDONLY))
        fcntl.flock(folder, fcntl.LOCK_EX)
        if not (path := site / SITE_HISTORY).exists():
            for part in "wal", "shm":
                Path(f"{path}-{part}").unlink(missing_ok=True)
            # Not by Python, whose closing of it would release SQLite's locks in this process.
            _connect(site, "mode=rwc", PATIENCE).close()


class Writing:
    """A connection that stays open. A file that is moved away or deleted is started again."""

    def __init__(
        self, site: Path, prepare: Callable[[sqlite3.Connection], object] = lambda _: None
    ) -> None:
        self._site, self._prepare = site, prepare
        self.db: sqlite3.Connection | None = None
        self._inode: int | None = None

    @property
    def has_moved(self) -> bool:
        return self._inode != self._inode_now()

    def open(self) -> sqlite3.Connection:
        if self.db and self.has_moved:
            # Its log stayed behind, with the last changes.
            with suppress(sqlite3.DatabaseError):
                self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            self.close()
        if not self.db:
            self._prepare(db := open_for_writing(self._site))
            self.db, self._inode = db, self._inode_now()
        return self.db

    def close(self) -> None:
        if self.db:
            self.db.close()
        self.db = None

    def _inode_now(self) -> int | None:
        with suppress(OSError):
            return (self._site / SITE_HISTORY).stat().st_ino
        return None


@contextmanager
def reading(site: Path) -> Iterator[sqlite3.Connection]:
    """A site that has no history yet has an empty one."""
    with explained(site), closing(_open_for_reading(site)) as db:
        if _version(db) not in (0, FORMAT_VERSION):
            open_for_writing(site).close()
        if _version(db):
            yield db
            return
        with closing(sqlite3.connect(":memory:")) as empty:
            empty.executescript(SCHEMA)
            yield empty


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def explained(site: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        raise unusable(site, str(error)) from error


def unusable(site: Path, cause: str) -> StorageError:
    return StorageError(
        f"Cannot use {site / SITE_HISTORY}: {cause[:200]}. Check the disk's space and the folder's"
        " permissions. If the file is damaged, move it away with its -wal file, and a new history"
        " starts."
    )


def _open_for_reading(site: Path) -> sqlite3.Connection:
    if not (site / SITE_HISTORY).exists():
        return sqlite3.connect(":memory:")
    db = _connect(site, "mode=rw", 10 * PATIENCE)
    try:
        _version(db)
    except sqlite3.OperationalError:
        db.close()
        # On a full disk or in another's folder, no log can be started. Then nobody has one either.
        if (log := site / f"{SITE_HISTORY}-wal").exists() and log.stat().st_size:
            raise
        return _connect(site, "immutable=1", 0)
    return db


def _connect(site: Path, mode: str, patience: float) -> sqlite3.Connection:
    address = f"{(site / SITE_HISTORY).absolute().as_uri()}?{mode}"
    return sqlite3.connect(
        address, patience, isolation_level=None, check_same_thread=False, uri=True
    )


def _version(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def _bring_up_to_date(db: sqlite3.Connection, site: Path) -> None:
    if not (version := _version(db)):
        # Not as a script, which would end the transaction.
        for statement in SCHEMA.split(";\n"):
            db.execute(statement)
    elif version != FORMAT_VERSION:
        what = f"The history of {site}"
        for migrate in pending_migrations(what, version, FORMAT_VERSION, MIGRATIONS, "Move it."):
            migrate(db)
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
