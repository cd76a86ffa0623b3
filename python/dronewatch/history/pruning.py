"""Keep the history within its caps."""

import json
import sqlite3
from dataclasses import asdict, dataclass
from pathlib import Path

from dronewatch.core.defaults import HISTORY_DAYS, HISTORY_MB
from dronewatch.core.files import drafted
from dronewatch.core.paths import HISTORY_CAPS
from dronewatch.core.records import EARLIEST_UTC
from dronewatch.errors import DronewatchError

DAY = 86_400
AT_ONCE = 200  # rows, so that no event waits long behind this
KEPT_PICTURES = 20  # the newest, while there are older events to delete
LEAST_MB = 1


@dataclass(frozen=True)
class Caps:
    days: float = HISTORY_DAYS
    mb: float = HISTORY_MB

    def __post_init__(self) -> None:
        if not (self.days > 0 and self.mb >= LEAST_MB):
            raise DronewatchError(
                f"The history needs caps of over 0 days and at least {LEAST_MB} MB, not"
                f" {self.days:g} days and {self.mb:g} MB. For no cap, give inf."
            )

    @classmethod
    def of(cls, site: Path | str, days: float | None = None, mb: float | None = None) -> "Caps":
        """One that is not given stays as it was, or a run without it would delete events."""
        path = Path(site, HISTORY_CAPS)
        try:
            kept = cls(**json.loads(path.read_bytes())) if site and path.exists() else cls()
        except (ValueError, TypeError) as error:
            raise DronewatchError(
                f"{path} is damaged. Delete it, and give the caps again."
            ) from error
        return cls(kept.days if days is None else days, kept.mb if mb is None else mb)

    def store(self, site: Path) -> None:
        if self != Caps.of(site):
            with drafted(site / HISTORY_CAPS) as draft:
                draft.write_text(json.dumps(asdict(self)))


def prune(db: sqlite3.Connection, caps: Caps, now: float) -> bool:
    """Delete a little of what is too old or too much. Returns whether there may be more."""
    return _by_age(db, now - caps.days * DAY) or (_bytes(db) > caps.mb * 1e6 and _by_size(db))


def _by_age(db: sqlite3.Connection, cutoff: float) -> bool:
    """What was stored before the computer's clock was set goes with what came after it."""
    dated = f"SELECT number, stored FROM events WHERE stored > {EARLIEST_UTC} LIMIT {AT_ONCE}"
    last = f"(SELECT max(number) FROM ({dated}) WHERE stored < :cutoff)"
    query = f"DELETE FROM events WHERE number <= {last} AND stored < :cutoff"
    if db.execute(query, {"cutoff": cutoff}).rowcount:
        return True
    _forget_listening(db, cutoff)
    return False


def _by_size(db: sqlite3.Connection) -> bool:
    """Pictures go first, since one weighs as much as a hundred events."""
    newest = f"SELECT number FROM pictures ORDER BY number DESC LIMIT 1 OFFSET {KEPT_PICTURES}"
    oldest = f"SELECT number FROM pictures WHERE number <= ({newest}) LIMIT {KEPT_PICTURES // 4}"
    if db.execute(f"DELETE FROM pictures WHERE number IN ({oldest})").rowcount:
        return True
    spans, events = (_count(db, table) for table in ("spans", "events"))
    if max(spans, events) <= AT_ONCE:  # then those few pictures are what is too much
        query = "DELETE FROM pictures WHERE number = (SELECT min(number) FROM pictures)"
        if db.execute(query).rowcount:
            return True
    table = "spans" if spans > events else "events"
    first = f"SELECT rowid AS number, stored FROM {table} ORDER BY rowid LIMIT {AT_ONCE}"
    last, stored = db.execute(f"SELECT max(number), max(stored) FROM ({first})").fetchone()
    deleted = db.execute(f"DELETE FROM {table} WHERE rowid <= ?", [last]).rowcount
    if deleted:
        _forget_listening(db, stored)
    return bool(deleted)


def _forget_listening(db: sqlite3.Connection, before: float) -> None:
    """Or the timeline would show quiet air where the events have been deleted."""
    for table in "spans", "runs":
        db.execute(f"DELETE FROM {table} WHERE stored > ? AND stored < ?", [EARLIEST_UTC, before])
    db.execute("UPDATE spans SET start = ?1 WHERE live AND start < ?1 AND stop > ?1", [before])


def _count(db: sqlite3.Connection, table: str) -> int:
    """About. Rows go from the oldest on, and counting a million takes long."""
    ends = (db.execute(f"SELECT {end}(rowid) FROM {table}").fetchone()[0] for end in ("min", "max"))
    first, last = ends
    return 0 if first is None else last - first + 1


def _bytes(db: sqlite3.Connection) -> int:
    pages, free, size = (
        db.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
