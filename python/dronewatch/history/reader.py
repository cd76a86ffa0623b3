"""Read a site's history, also while sensors write it."""

import json
import math
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from dronewatch.core.bands import Bands
from dronewatch.core.records import STOPPED, as_text
from dronewatch.core.validation import Names, public
from dronewatch.errors import DronewatchError
from dronewatch.history import database
from dronewatch.history.filters import Filter, Moment
from dronewatch.history.links import Link, chosen, links_of
from dronewatch.history.live import is_unrecorded
from dronewatch.history.pictures import Picture
from dronewatch.history.records import (
    LOST,
    LOST_AFTER,
    UNRECORDED,
    Activity,
    KeptEvent,
    Listening,
    Sensor,
)
from dronewatch.site import Site

AT_ONCE = 1000
# An event's place in the order of time: its start and its id.
Place = tuple[float, int]


class History:
    """The events that a site's sensors have reported, and when they were listening."""

    @public
    def __init__(self, site: Path | str | Site) -> None:
        self.site = site if isinstance(site, Site) else Site(site)

    @public
    def events(
        self,
        since: Moment = None,
        until: Moment = None,
        label: Names = None,
        band: Bands | None = None,
        sensor: Names = None,
    ) -> Iterator[KeptEvent]:
        """Oldest first. The arguments are the options of `dronewatch events`."""
        return self.each(Filter.parse(since, until, label, band, sensor))

    def each(self, wanted: Filter) -> Iterator[KeptEvent]:
        """Checked now, and read lazily. A caller that stalls holds no lock."""

        def pages(page: list[KeptEvent]) -> Iterator[KeptEvent]:
            while page:
                yield from page
                page = self._page(wanted, AT_ONCE, (page[-1].start, page[-1].id), "ASC")

        return pages(self._page(wanted, AT_ONCE, None, "ASC"))

    def latest(self, wanted: Filter, most: int, before: Place | None = None) -> list[KeptEvent]:
        """Newest first."""
        return self._page(wanted, most, before, "DESC")

    def event(self, id: int) -> KeptEvent | None:
        with self._reading() as db:
            return next(iter(self._events(db, f"id = {id:d}")), None)

    def on_air(self) -> list[KeptEvent]:
        with self._reading() as db:
            return self._events(db, f"ending IS NULL AND run IN ({_alive()})", "ORDER BY start")

    def picture(self, id: int) -> Picture | None:
        query = "SELECT picture FROM pictures JOIN events USING (number) WHERE id = ?"
        with self._reading() as db:
            row = db.execute(query, [id]).fetchone()
        return row and Picture.from_bytes(row[0])

    def snapshot(self, id: int) -> Path | None:
        with self._reading() as db:
            row = db.execute("SELECT snapshot FROM events WHERE id = ?", [id]).fetchone()
        return Path(os.fsdecode(row[0])) if row and row[0] else None

    def sensors(self) -> list[Sensor]:
        """Those that run, and those that have ended and that nothing has taken the place of."""
        query = f"SELECT id, sensor, status, stored, id IN ({_alive()}) FROM runs ORDER BY id"
        found = []
        with self._reading() as db:
            for run, sensor, text, stored, is_alive in db.execute(query):
                state = (status := json.loads(text))["state"]
                if not is_alive and state != STOPPED:
                    state = UNRECORDED if is_unrecorded(self.site.folder, run) else LOST
                found.append(Sensor(run, sensor, state, stored, status))
        # A recording that has been played to its end is no sensor that is missing.
        missed = [one for one in found if one.state != STOPPED or one.status.get("live")]
        return sorted(missed or found[-1:], key=lambda one: one.sensor)

    def forget(self, run: int) -> None:
        """Stop listing a sensor that has ended for good. Its events and its coverage stay."""
        if not any(one.run == run and not one.is_running for one in self.sensors()):
            raise DronewatchError(f"No sensor that has ended has the run {run}.")
        folder = self.site.folder
        with database.explained(folder), closing(database.open_for_writing(folder)) as db:
            db.execute("DELETE FROM runs WHERE id = ?", [run])

    def links(self) -> list[Link]:
        with self._reading() as db:
            return list(links_of(db, self.site.classes()).values())

    def extent(self) -> tuple[float, float] | None:
        """From the first moment that it knows of to the last."""
        ends = "min(start) FROM events", "max(start) FROM events"
        ends_of_spans = "min(start) FROM spans", "max(stop) FROM spans"
        with self._reading() as db:
            found = [db.execute(f"SELECT {one}").fetchone()[0] for one in (*ends, *ends_of_spans)]
        times = [one for one in found if one is not None]
        return (min(times), max(times)) if times else None

    def coverage(self, wanted: Filter, resolution: float = 0) -> list[Listening]:
        """Spans of one state that start within so many seconds of each other count as one."""
        stretch = f"CAST(start / {resolution!r} AS INTEGER)" if resolution else "rowid"
        query = (
            "SELECT sensor, iif(live, source, NULL), state, live, min(start), max(stop) FROM spans"
            f" WHERE stop >= ? AND start <= ? AND {_in_bands(wanted)}"
            f" GROUP BY 1, 2, 3, 4, {stretch} ORDER BY 5"
        )
        with self._reading() as db:
            _check_sensors(db, wanted)
            found = db.execute(query, [wanted.since, wanted.until]).fetchall()
        return [
            Listening(sensor, source, state, bool(live), start, end)
            for sensor, source, state, live, start, end in found
            if not wanted.sensors or sensor in wanted.sensors
        ]

    def activity(self, wanted: Filter, stretches: int) -> list[Activity]:
        """The filter's time must have both ends."""
        step, found = (wanted.until - wanted.since) / stretches, []
        with self._reading() as db:
            links, condition = links_of(db, self.site.classes()), self._condition(db, wanted)
            first, last = _starts(db, wanted)
            edges = [first, *(wanted.since + step * n for n in range(1, stretches))]
            query = (
                f"SELECT link, count(*), min(start), max(stop) FROM events WHERE {condition}"
                " AND start >= ? AND start < ? GROUP BY link"
            )
            for ends in zip(edges, [*edges[1:], math.nextafter(last, math.inf)], strict=True):
                for link, *counted in db.execute(query, ends):
                    found.append(Activity(links[link].label, links[link].kind, *counted))
        return found

    def _page(self, wanted: Filter, most: int, past: Place | None, order: str) -> list[KeptEvent]:
        with self._reading() as db:
            first, last = _starts(db, wanted)
            condition = self._condition(db, wanted)
            if past and order == "ASC":
                first, condition = past[0], f"{condition} AND (start > ? OR id > ?)"
            elif past:
                last, condition = min(past[0], last), f"{condition} AND (start < ? OR id < ?)"
            values = [*(past or ()), first, last]
            rest = f"ORDER BY start {order}, id {order} LIMIT {most:d}"
            return self._events(db, f"{condition} AND start BETWEEN ? AND ?", rest, *values)

    def _condition(self, db: sqlite3.Connection, wanted: Filter) -> str:
        """All but the range of starts. It holds only numbers, never a person's text."""
        terms = [f"stop >= {wanted.since!r}" if wanted.since > -math.inf else "1"]
        if wanted.labels or wanted.sensors:
            _check_sensors(db, wanted)
            classes = self.site.classes()
            ids = chosen(links_of(db, classes), classes, wanted)
            terms.append(f"link IN ({', '.join(map(str, ids))})")
        return " AND ".join([*terms, _in_bands(wanted)])

    def _events(
        self, db: sqlite3.Connection, condition: str, rest: str = "", *values: float
    ) -> list[KeptEvent]:
        ending = f"coalesce(ending, iif(run IN ({_alive()}), NULL, '{LOST}'))"
        query = (
            f"SELECT id, link, start, stop, {ending}, low, high, snr, peak, frames, source, live,"
            " first_time, last_time, number IN (SELECT number FROM pictures), snapshot, levels"
            f" FROM events WHERE {condition} {rest}"
        )
        found = db.execute(query, values).fetchall()
        links = links_of(db, self.site.classes()) if found else {}
        return [_event(links, row) for row in found]

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """As of one moment. SQLite does not notice damage inside a row."""
        with database.reading(self.site.folder) as db:
            db.execute("BEGIN")
            try:
                yield db
            except (ValueError, TypeError, LookupError) as error:
                raise database.unusable(self.site.folder, f"a row is damaged ({error})") from error


def _event(links: dict[int, Link], row: tuple) -> KeptEvent:
    id, link, *heard, live, first_time, last_time, has_picture, snapshot, levels = row
    sensor, label, heard_as, kind, _ = links[link]
    named = id, sensor, label, heard_as, kind, kind == "friendly"
    evidence = bool(has_picture), snapshot and as_text(os.fsdecode(snapshot)), json.loads(levels)
    values: tuple = *named, *heard, bool(live), first_time, last_time, *evidence
    return KeptEvent(*values)


def _check_sensors(db: sqlite3.Connection, wanted: Filter) -> None:
    query = " UNION ".join(f"SELECT sensor FROM {table}" for table in ("links", "runs", "spans"))
    names = [name for (name,) in db.execute(query)] if wanted.sensors else []
    for name in set(wanted.sensors).difference(names):
        known = ", ".join(names) or "none"
        raise DronewatchError(f"The history has no sensor {name!r:.100}. It has: {known}.")


def _in_bands(wanted: Filter) -> str:
    touching = (f"high >= {float(low)!r} AND low <= {float(high)!r}" for low, high in wanted.bands)
    return f"({' OR '.join(touching) or 1})"


def _alive() -> str:
    """The runs that have a heartbeat. One from the future is from before the clock was set back."""
    return (
        f"SELECT id FROM runs WHERE abs(stored - {time.time()!r}) < {LOST_AFTER}"
        f" AND json_extract(status, '$.state') != '{STOPPED}'"
    )


def _starts(db: sqlite3.Connection, wanted: Filter) -> tuple[float, float]:
    """Those of the events that can touch the filter's time."""
    (longest,) = db.execute("SELECT max(stop - start) FROM events").fetchone()
    return wanted.since - (longest or 0), wanted.until
