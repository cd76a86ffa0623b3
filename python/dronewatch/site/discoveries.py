"""What each discovered class was when it was found, for its review."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from dronewatch.core.records import Json
from dronewatch.recognition.manifest import ADDED
from dronewatch.site.database import Database

KEPT = 1000
KEPT_SIGHTINGS, KEPT_VIEWS = 200, 12  # of each


class Discovery(NamedTuple):
    id: str
    stability: float | None
    heard: list[Json]
    views: list[bytes]


class Discoveries:
    def __init__(self, database: Database) -> None:
        self._db = database

    def by_id(self) -> dict[str, Discovery]:
        rows = self._db.rows("SELECT id, stability, heard FROM discoveries")
        found = {id: Discovery(id, share, json.loads(heard), []) for id, share, heard in rows}
        for id, view in self._db.rows("SELECT discovery, view FROM examples"):
            if id in found:  # a learner may have come in between
                found[id].views.append(view)
        return found

    @property
    def last_number(self) -> int:
        """The highest in an id. None is used twice, even after a removal or a rollback."""
        return self._db.value("SELECT discovered FROM counters")

    @property
    def last_added(self) -> int:
        """The same for the links that a person has added."""
        query = "SELECT max(CAST(substr(id, ?) AS INTEGER)) FROM discoveries WHERE id LIKE ?"
        return self._db.value(query, len(ADDED) + 1, f"{ADDED}%") or 0

    @property
    def untuned(self) -> set[str]:
        """Those that fine-tuning has not been tried on."""
        return {one for (one,) in self._db.rows("SELECT id FROM discoveries WHERE NOT tuned")}

    def add(self, found: Discovery, last_number: int = 0) -> None:
        with self._db.transaction() as db:
            values = found.id, found.stability, json.dumps(found.heard)
            db.execute("INSERT INTO discoveries VALUES (?, ?, ?, 0)", values)
            db.execute("DELETE FROM discoveries WHERE rowid <= last_insert_rowid() - ?", [KEPT])
            views = [(found.id, view) for view in found.views]
            db.executemany("INSERT INTO examples VALUES (?, ?)", views)
            db.execute("DELETE FROM examples WHERE discovery NOT IN (SELECT id FROM discoveries)")
            db.execute("UPDATE counters SET discovered = max(discovered, ?)", [last_number])

    def mark_tuned(self, ids: Iterable[str]) -> None:
        with self._db.transaction() as db:
            db.executemany("UPDATE discoveries SET tuned = 1 WHERE id = ?", [[one] for one in ids])
