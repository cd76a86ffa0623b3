"""What a sensor still owes its hub. It waits in the site's history and pool, within their caps."""

import base64
import json
import sqlite3
import time
from collections.abc import Callable
from typing import NamedTuple

from dronewatch.core.records import Json
from dronewatch.history import database
from dronewatch.site import Site

BATCH_BYTES = 150_000
# In the order in which they are sent, each with the query for one of its rows.
TABLES = {
    "runs": "SELECT id AS run, status, stored FROM runs WHERE id = ?",
    "events": (
        "SELECT events.id, run, key, label, source, live, start, first_time, last_time, low, high,"
        " snr, peak, frames, levels, ending FROM events JOIN links ON links.id = link"
        " WHERE number = ?"
    ),
    "spans": (
        "SELECT run, number, source, live, state, start, stop, low, high FROM spans WHERE rowid = ?"
    ),
    "pictures": "SELECT id, picture FROM pictures JOIN events USING (number) WHERE number = ?",
}
# Triggers note each change in its own transaction, so no kill can come between the two.
SCHEMA = """
    CREATE TABLE IF NOT EXISTS identity AS SELECT lower(hex(randomblob(8))) AS token;
    CREATE TABLE IF NOT EXISTS unsent (serial INTEGER PRIMARY KEY AUTOINCREMENT, kind, row);
    CREATE INDEX IF NOT EXISTS unsent_rows ON unsent (kind, row);
"""
TRIGGERS = """
    CREATE TRIGGER IF NOT EXISTS {table}_added AFTER INSERT ON {table} BEGIN {note} END;
    CREATE TRIGGER IF NOT EXISTS {table}_changed AFTER UPDATE ON {table} BEGIN {note} END;
    CREATE TRIGGER IF NOT EXISTS {table}_deleted AFTER DELETE ON {table}
        BEGIN DELETE FROM unsent WHERE kind = {kind} AND row = old.rowid; END;
"""
NOTE = """
    DELETE FROM unsent WHERE kind = {kind} AND row = new.rowid;
    INSERT INTO unsent VALUES (NULL, {kind}, new.rowid);
"""


class Owed(NamedTuple):
    rows: list[Json]
    settle: Callable[[], None]  # once the hub has them


class UnsentHistory:
    """From when the site first joined. A row that changes again is sent again."""

    def __init__(
        self, site: Site, hub_version: Callable[[], int | None], is_new: bool = False
    ) -> None:
        self._site, self._hub_version = site, hub_version
        self._file, self._owes_its_past = database.Writing(site.folder, self._follow), not is_new
        with database.explained(site.folder):
            self._file.open()

    def __call__(self, most: int) -> Owed:
        """The newest first, so that a backlog delays no alarm."""
        rows, serials, size = [], list[int](), 0
        with database.explained(self._site.folder), (db := self._file.open()):
            db.execute("BEGIN")
            (history,) = db.execute("SELECT token FROM identity").fetchone()
            query = "SELECT serial, kind, row FROM unsent ORDER BY kind, row DESC LIMIT ?"
            for serial, kind, number in db.execute(query, [most]).fetchall():
                table, serials = [*TABLES][kind], [*serials, serial]
                if found := db.execute(TABLES[table], [number]).fetchone():
                    rows.append(self._as_sent(dict(found) | {"table": table, "history": history}))
                    if (size := size + len(json.dumps(rows[-1]))) > BATCH_BYTES:
                        break
        return Owed(rows, lambda: self._settle(db, serials))

    def _as_sent(self, row: Json) -> Json:
        if row["table"] == "runs":
            row["status"] = json.loads(row["status"]) | {"model_version": self._hub_version()}
            row["age"] = time.time() - row.pop("stored")
        elif row["table"] == "events":
            kinds = (one.kind for one in self._site.classes() if row["key"] in one.keys)
            row["levels"], row["kind"] = json.loads(row["levels"]), next(kinds, "drone")
        elif row["table"] == "pictures":
            row["picture"] = _as_text(row["picture"])
        return row

    def _settle(self, db: sqlite3.Connection, serials: list[int]) -> None:
        if db is self._file.db:
            with database.explained(self._site.folder):
                query = "DELETE FROM unsent WHERE serial IN (SELECT value FROM json_each(?))"
                db.execute(query, [json.dumps(serials)])

    def _follow(self, db: sqlite3.Connection) -> None:
        """A history that has been moved away is started again, and at first has no triggers."""
        triggers = (
            TRIGGERS.format(table=table, kind=kind, note=NOTE.format(kind=kind))
            for kind, table in enumerate(TABLES)
        )
        is_followed = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'unsent'").fetchone()
        past = (
            f"INSERT INTO unsent SELECT NULL, {kind}, rowid FROM {table};"
            for kind, table in enumerate(TABLES)
            if self._owes_its_past and not is_followed
        )
        db.executescript(f"BEGIN IMMEDIATE; {SCHEMA} {''.join([*triggers, *past])} COMMIT;")
        db.row_factory, self._owes_its_past = sqlite3.Row, True


def unsent_unknowns(site: Site, most: int) -> Owed:
    """The whole pool is owed, because a sensor that shares learns nothing by itself."""
    rows, ids, size = [], [], 0
    for id, frame, heard, view in site.pool.newest(most):
        rows.append({"frame": frame, "heard": heard, "view": _as_text(view)})
        ids.append(id)
        if (size := size + len(view)) > BATCH_BYTES:
            break
    return Owed(rows, lambda: site.pool.remove(ids))


def _as_text(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode()
