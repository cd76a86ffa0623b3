"""Put the sensors' events, evidence and states into the hub's history."""

import hashlib
import math
import sqlite3
import time
from collections.abc import Iterable

from dronewatch.core.records import LISTENING, STOPPED, Event
from dronewatch.errors import StorageError
from dronewatch.fleet.messages import inflated
from dronewatch.fleet.rows import EventRow, HistoryRow, OfARun, PictureRow, RunRow, SpanRow
from dronewatch.history import database, rows
from dronewatch.history.coverage import Span
from dronewatch.history.links import SENSORS_OWN
from dronewatch.history.pictures import Picture
from dronewatch.history.pruning import DAY, Caps, prune
from dronewatch.recognition.naming import is_id
from dronewatch.site import Site

PRUNE_EVERY, PRUNE_FOR, TIDY_EVERY = 5.0, 0.2, 10.0  # seconds
MOST_LINKS = 2000  # of one sensor, because they are never pruned
LONGEST = 366 * DAY  # of an event. The longest sets how far back every search must look.


class JointHistory:
    def __init__(self, site: Site, hub: str, caps: Caps) -> None:
        self._site, self._prefix, self._caps = site, f"{hub}/", caps
        # A sensor forgets what the hub has answered for, so a power cut must not undo that.
        self._file = database.Writing(site.folder, lambda db: db.execute("PRAGMA synchronous=FULL"))
        self._pruned_at = -math.inf
        self._tidied_at: dict[str, float] = {}

    def add(self, heard: Iterable[tuple[str, HistoryRow]]) -> list[str]:
        """In one transaction. Returns the sensor of each row that was not taken."""
        with database.explained(self._site.folder), database.transaction(db := self._file.open()):
            refused = [sensor for sensor, row in heard if not self._try(db, sensor, row)]
            began = time.monotonic()
            while began - self._pruned_at > PRUNE_EVERY and time.monotonic() - began < PRUNE_FOR:
                if not prune(db, self._caps, time.time()):
                    self._pruned_at = began
        return refused

    def _try(self, db: sqlite3.Connection, sensor: str, row: HistoryRow) -> bool:
        try:
            return self._save(db, sensor, row)
        except (sqlite3.OperationalError, StorageError):
            raise
        except Exception:  # whatever a row can provoke, it would provoke again after a restart
            return False

    def _save(self, db: sqlite3.Connection, sensor: str, row: HistoryRow) -> bool:
        now = time.time()
        if isinstance(row, RunRow):
            status = row.status.model_dump() | {"sensor": sensor}
            heard_at = min(max(now - row.age, 0), now)
            rows.save_run(db, _run_of(sensor, row), status, heard_at)
            if status["state"] != STOPPED and now - self._tidied_at.get(sensor, 0) > TIDY_EVERY:
                self._tidied_at[sensor] = now
                rows.drop_replaced(db, status, heard_at, now)
            return True
        if isinstance(row, SpanRow):
            span = Span(**row.model_dump(exclude={"table", "history", "run"}))
            rows.save_span(db, _run_of(sensor, row), sensor, span, now)
            return True
        query = "SELECT sensor, frames, ending FROM events JOIN links ON links.id = link"
        stored = db.execute(f"{query} WHERE events.id = ?", [row.id]).fetchone()
        owner, frames, ending = stored or (sensor, 0, None)
        if isinstance(row, PictureRow):
            if is_taken := owner == sensor and _is_picture(row.picture):
                rows.save_picture(db, row.id, row.picture)
            return is_taken
        if owner != sensor or not 0 <= row.last_time - row.first_time < LONGEST:
            return False
        link = sensor, self._key(row), row.label
        query = "SELECT count(*), max(key = ?2 AND label = ?3) FROM links WHERE sensor = ?1"
        links, is_listed = db.execute(query, link).fetchone()
        if links >= MOST_LINKS and not is_listed:
            return False
        if row.frames >= frames and (row.ending or not ending):  # or it has been overtaken
            event = rows.EventRow(_event(sensor, row), link[1], row.start)
            rows.save_event(db, _run_of(sensor, row), event, now)
        return True

    def _key(self, row: EventRow) -> str:
        """Of the hub's class. A sensor that has no model from the hub yet has the starter's."""
        if not row.key or row.key.startswith(self._prefix):
            return row.key.removeprefix(self._prefix)
        is_stock = row.kind == "drone" and not is_id(row.key)
        is_known = is_stock and any(row.key in one.keys for one in self._site.classes())
        return row.key if is_known else SENSORS_OWN + row.kind


def _run_of(sensor: str, row: OfARun) -> int:
    """The same after a restart of the hub, and short enough for JavaScript."""
    digest = hashlib.sha256(f"{row.history} {row.run} {sensor}".encode()).digest()
    return int.from_bytes(digest[:6], "big") + 1


def _event(sensor: str, row: EventRow) -> Event:
    return Event(
        event="gone" if row.ending else "updated",
        id=row.id,
        label=row.label or None,
        source=row.source,
        time=row.last_time,
        first_time=row.first_time,
        last_time=row.last_time,
        freq_low_hz=row.low,
        freq_high_hz=row.high,
        snr_db=row.snr,
        frames=row.frames,
        live=row.live,
        state=STOPPED if row.ending == STOPPED else LISTENING,
        sensor=sensor,
        peak_snr_db=row.peak,
        levels=[[second, level] for second, level in row.levels],
    )


def _is_picture(stored: bytes) -> bool:
    try:
        inflated(stored)
    except ValueError:
        return False
    picture = Picture.from_bytes(stored)
    if not picture or picture.pixels.ndim != 2 or not picture.pixels.size:
        return False
    frame = picture.record
    return min(frame.rows, frame.columns, frame.sample_count or 0, frame.rate_hz or 0) > 0
