"""A site's SQLite file.

It keeps a rollback journal, because a write-ahead log cannot even be read on a full disk.
"""

import functools
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from dronewatch.core.formats import pending_migrations
from dronewatch.core.validation import first_fault
from dronewatch.errors import StorageError

Row = TypeVar("Row")
Count = Annotated[int, Field(ge=0, lt=10**15)]

FORMAT_VERSION = 2
# Each turns a database of its format into one of the next. It must not commit.
MIGRATIONS: dict[int, Callable[[sqlite3.Connection], object]] = {}
PATIENCE = 60
SCHEMA = f"""
    CREATE TABLE history (id INTEGER PRIMARY KEY, time REAL, version INTEGER UNIQUE, change TEXT);
    CREATE TABLE pool (
        id INTEGER PRIMARY KEY AUTOINCREMENT, digest BLOB UNIQUE, frame INTEGER, encoder INTEGER,
        embedding BLOB, heard TEXT, view BLOB
    );
    CREATE TABLE discoveries (id TEXT PRIMARY KEY, stability REAL, heard TEXT, tuned INTEGER);
    CREATE TABLE examples (discovery TEXT, view BLOB);
    CREATE TABLE counters (examined INTEGER, discovered INTEGER);
    INSERT INTO counters VALUES (0, 0);
    PRAGMA user_version = {FORMAT_VERSION};
"""


def create(path: Path, first_change: tuple[float, str]) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(SCHEMA)
        connection.execute("INSERT INTO history VALUES (NULL, ?, 1, ?)", first_change)


class Database:
    def __init__(self, path: Path) -> None:
        self._path, self._turn = path, threading.RLock()
        with self.explained():
            self._connection = sqlite3.connect(
                path, timeout=PATIENCE, isolation_level=None, check_same_thread=False
            )
        if self._pending_migrations():
            # All or nothing. Another process may have come first, so it looks again inside.
            with self.transaction() as connection:
                for migrate in self._pending_migrations():
                    migrate(connection)
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def rows(self, kind: type[Row], query: str, *values: Any) -> list[Row]:
        """As tuples of this kind. SQLite does not notice damage inside a row."""
        with self.explained():
            return _adapter(kind).validate_python(
                self._connection.execute(query, values).fetchall()
            )

    def count(self, query: str, *values: Any) -> int:
        return self.rows(tuple[Count], f"SELECT ({query})", *values)[0][0]

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Inside another, it is part of that one."""
        with self.explained():
            if self._connection.in_transaction:
                yield self._connection
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            with self._turn:
                yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self.unusable(str(error)) from error
        except ValidationError as error:
            raise self.unusable(f"row {first_fault(error)}") from error

    def unusable(self, cause: str) -> StorageError:
        return StorageError(
            f"Cannot use {self._path}: {cause[:200]}. Check the disk's space and the folder's"
            " permissions. If the file is damaged, restore it, or start a new site from the newest"
            f" model in {self._path.with_name('models')}."
        )

    def _pending_migrations(self) -> list[Callable[[sqlite3.Connection], object]]:
        if (version := self.count("SELECT * FROM pragma_user_version")) == 0:
            raise self.unusable("it is empty")
        site = f"The site at {self._path.parent}"
        return pending_migrations(site, version, FORMAT_VERSION, MIGRATIONS, "Start a new site.")


_adapter: Any = functools.cache(lambda kind: TypeAdapter(list[kind]))  # type: ignore[valid-type]
