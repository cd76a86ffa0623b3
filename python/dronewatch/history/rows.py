"""How an event, a span and a sensor's status go into the history's tables."""

import json
import os
import sqlite3
from dataclasses import asdict, dataclass
from pathlib import Path

from dronewatch.core.records import STOPPED, Event, Json, Levels, is_utc
from dronewatch.history.coverage import Span
from dronewatch.history.records import LOST_AFTER

# An event with more levels than the first keeps the latest whole, and the peaks of so many
# stretches before them.
MOST_LEVELS, LATEST_LEVELS, EARLIER_LEVELS = 300, 60, 120
GONE = "gone"


@dataclass
class EventRow:
    event: Event
    key: str  # of its class. Empty for an unknown.
    heard_at: float  # by the computer's clock
    picture: bytes | None = None


def save_run(db: sqlite3.Connection, run: int | None, status: Json, now: float) -> int:
    values = run, status["sensor"], json.dumps(status), now
    saved = db.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)", values).lastrowid
    assert saved
    if status["state"] == STOPPED:
        db.execute("UPDATE events SET ending = ? WHERE run = ? AND ending IS NULL", [STOPPED, run])
    return saved


def drop_replaced(db: sqlite3.Connection, status: Json, started: float, now: float) -> None:
    """Earlier runs of this sensor that ended before it started. A radio needs the same radio."""
    db.execute(
        "DELETE FROM runs WHERE sensor = ? AND stored < ?"
        " AND (stored < ? OR json_extract(status, '$.state') = ?)"
        " AND (json_extract(status, '$.live') IS NOT 1"
        " OR (? AND json_extract(status, '$.source') IS ?))",
        [
            status["sensor"],
            started,
            now - LOST_AFTER,
            STOPPED,
            status.get("live"),
            status.get("source"),
        ],
    )


def save_span(db: sqlite3.Connection, run: int, sensor: str, span: Span, now: float) -> None:
    db.execute(
        "INSERT INTO spans VALUES (:run, :number, :sensor, :source, :live, :state, :start, :stop,"
        " :low, :high, :now) ON CONFLICT DO UPDATE SET stop = :stop, low = :low, high = :high,"
        " stored = :now",
        asdict(span) | {"run": run, "sensor": sensor, "now": now},
    )


def save_event(db: sqlite3.Connection, run: int, row: EventRow, now: float) -> None:
    """A later message of the same event changes its row. One that comes twice changes nothing."""
    event = row.event
    query = "SELECT start, levels FROM events WHERE id = ?"
    start, levels = db.execute(query, [event.id]).fetchone() or (row.heard_at, "[]")
    # A recording that has no date is placed where it was played.
    start = event.first_time if is_utc(event.first_time) else start
    link = event.sensor, row.key, event.label or ""
    db.execute("INSERT OR IGNORE INTO links (sensor, key, label) VALUES (?, ?, ?)", link)
    query = "SELECT id FROM links WHERE sensor = ? AND key = ? AND label = ?"
    fixed = {
        "id": event.id,
        "link": db.execute(query, link).fetchone()[0],
        "source": event.source,
        "live": event.live,
    }
    changing = {
        "run": run,
        "start": start,
        "stop": start + event.last_time - event.first_time,
        "first_time": event.first_time,
        "last_time": event.last_time,
        "low": event.freq_low_hz,
        "high": event.freq_high_hz,
        "snr": event.snr_db,
        "peak": event.snr_db if event.peak_snr_db is None else event.peak_snr_db,
        "frames": event.frames,
        "levels": json.dumps(joined(json.loads(levels), event.levels), separators=(",", ":")),
        "ending": None if event.event != GONE else STOPPED if event.state == STOPPED else GONE,
        "stored": now,
    }
    values = fixed | changing
    db.execute(
        f"INSERT INTO events ({', '.join(values)}) VALUES (:{', :'.join(values)})"
        f" ON CONFLICT DO UPDATE SET {', '.join(f'{name} = :{name}' for name in changing)}",
        values,
    )
    if row.picture:
        save_picture(db, event.id, row.picture)


def save_picture(db: sqlite3.Connection, id: int, picture: bytes) -> None:
    db.execute(
        "INSERT OR IGNORE INTO pictures SELECT number, ? FROM events WHERE id = ?", [picture, id]
    )


def save_snapshot(db: sqlite3.Connection, id: int, path: Path) -> None:
    db.execute("UPDATE events SET snapshot = ? WHERE id = ?", [os.fsencode(path), id])


def joined(earlier: Levels, later: Levels) -> Levels:
    levels = _peaks([*earlier, *later], 1)
    if len(levels) <= MOST_LEVELS:
        return levels
    older, latest = levels[:-LATEST_LEVELS], levels[-LATEST_LEVELS:]
    return _peaks(older, older[-1][0] // EARLIER_LEVELS + 1) + latest


def _peaks(levels: Levels, seconds: float) -> Levels:
    """The highest of each stretch of so many seconds, in order of time."""
    peaks = {one[0] // seconds: one for one in sorted(levels, key=lambda one: one[1])}
    return sorted(peaks.values())
