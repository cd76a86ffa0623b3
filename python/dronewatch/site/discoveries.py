"""What each discovered class was when it was found, for its review."""

import json
from collections.abc import Iterable
from typing import Annotated, NamedTuple

import pydantic

from dronewatch.core.records import Json
from dronewatch.recognition.naming import ADDED, DISCOVERED
from dronewatch.site.database import Database
from dronewatch.site.sightings import Sighting

KEPT = 1000
KEPT_SIGHTINGS, KEPT_VIEWS = 200, 12  # of each
_Heard = Annotated[list[Sighting], pydantic.Json]


class Discovery(NamedTuple):
    id: str
    stability: float | None
    heard: list[Json]
    views: list[bytes]


class Discoveries:
    def __init__(self, database: Database) -> None:
        self._db = database

    def by_id(self) -> dict[str, Discovery]:
        query = "SELECT id, stability, heard FROM discoveries"
        rows = self._db.rows(tuple[str, float | None, _Heard], query)
        found = {row[0]: Discovery(*row, []) for row in rows}
        for id, view in self._db.rows(tuple[str, bytes], "SELECT discovery, view FROM examples"):
            if id in found:  # a learner may have come in between
                found[id].views.append(view)
        return found

    @property
    def last_number(self) -> int:
        """The highest in an id. None is used twice, even after a removal or a rollback."""
        return self._db.count("SELECT discovered FROM counters")

    @property
    def last_added(self) -> int:
        """The same for the links that a person has added."""
        highest = "coalesce(max(CAST(substr(id, ?) AS INTEGER)), 0)"
        query = f"SELECT {highest} FROM discoveries WHERE id LIKE ?"
        return self._db.count(query, len(ADDED) + 1, f"{ADDED}%")

    @property
    def untuned(self) -> set[str]:
        """Those that fine-tuning has not been tried on."""
        query = "SELECT id FROM discoveries WHERE NOT tuned"
        return {one for (one,) in self._db.rows(tuple[str], query)}

    def add(self, found: Discovery, last_number: int = 0) -> None:
        with self._db.transaction() as db:
            values = found.id, found.stability, json.dumps(found.heard)
            db.execute("INSERT INTO discoveries VALUES (?, ?, ?, 0)", values)
            db.execute("DELETE FROM discoveries WHERE rowid <= last_insert_rowid() - ?", [KEPT])
            views = [(found.id, view) for view in found.views]
            db.executemany("INSERT INTO examples VALUES (?, ?)", views)
            db.execute("DELETE FROM examples WHERE discovery NOT IN (SELECT id FROM discoveries)")
            db.execute("UPDATE counters SET discovered = max(discovered, ?)", [last_number])

    def reserve(self, ids: Iterable[str]) -> None:
        """Of classes whose record is lost, so that none is used again."""
        with self._db.transaction() as db:
            for id in ids:
                db.execute("INSERT OR IGNORE INTO discoveries VALUES (?, NULL, '[]', 1)", [id])
                if id.startswith(DISCOVERED):
                    number = int(id.removeprefix(DISCOVERED))
                    db.execute("UPDATE counters SET discovered = max(discovered, ?)", [number])

    def forget(self, ids: Iterable[str]) -> None:
        """These ids now stand for other classes."""
        with self._db.transaction() as db:
            db.executemany("DELETE FROM discoveries WHERE id = ?", [[one] for one in ids])

    def mark_tuned(self, ids: Iterable[str]) -> None:
        with self._db.transaction() as db:
            db.executemany("UPDATE discoveries SET tuned = 1 WHERE id = ?", [[one] for one in ids])
