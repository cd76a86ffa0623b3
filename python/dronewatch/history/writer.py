"""Keep a running sensor's events and states in its site's history."""

import logging
import math
import sqlite3
import time
from dataclasses import replace
from pathlib import Path

from dronewatch.core.bands import Band
from dronewatch.core.records import LISTENING, STOPPED, Event, FrameRecord, Json, is_utc
from dronewatch.errors import StorageError
from dronewatch.events.track import view_of
from dronewatch.events.tracker import Tracker
from dronewatch.history import database, rows
from dronewatch.history.coverage import Coverage, Span
from dronewatch.history.live import LiveWriter, remove_leftovers, say_unrecorded
from dronewatch.history.pictures import Picture, PicturedRecord
from dronewatch.history.pruning import Caps, prune
from dronewatch.history.rows import EventRow
from dronewatch.site import Site

log = logging.getLogger(__name__)

# In seconds.
HEARTBEAT, RETRY_AFTER, WARN_EVERY = 0.9, 5.0, 60.0
PRUNE_EVERY, PRUNE_FOR = 60.0, 0.05
EVIDENCE_PIXELS = 512
MOST_UNSAVED = 1000


class HistoryWriter:
    """For one thread. A disk that fails stops no alarm: what is unsaved waits, and is tried again.

    Give it the tracker's events before they are sent anywhere, so that a kill loses none that were.
    """

    def __init__(self, site: Path | str, tracker: Tracker, caps: Caps) -> None:
        self._folder, self._tracker, self._caps = Path(site).absolute(), tracker, caps
        self._file = database.Writing(self._folder)
        self._run: int | None = None
        self._coverage, self._live = Coverage(), LiveWriter(self._folder)
        self._events: dict[int, EventRow] = {}
        self._snapshots: dict[int, Path] = {}
        self._status: Json = {}
        self._view: Band | None = None
        self._must_flush = False
        self._state, self._ahead = LISTENING, 0.0  # of the frames' clock, over the computer's
        self._beat_at = self._failed_at = self._warned_at = self._pruned_at = -math.inf

    def start(self) -> None:
        self._site, self._state = Site.open_or_start(self._folder), LISTENING
        self._started = time.time()
        self._clock_at_start = self._started - time.monotonic()
        remove_leftovers(self._folder)
        self._caps.store(self._folder)
        self._save()

    def stop(self) -> None:
        self._hold(self._tracker.on_air())
        self._state, self._failed_at = STOPPED, -math.inf
        failure = self._save()
        self._coverage.interrupt()
        self._live.close()
        self._file.close()
        if failure and self._events:
            raise StorageError(
                f"Events that are not in the history: {len(self._events)}. {failure}"
            )

    def add_events(self, events: list[Event]) -> None:
        self._hold(events)
        for event in (one for one in events if one.event == "appeared"):
            self._must_flush |= event.live
            frame, detections = self._tracker.sightings[event.id]
            if isinstance(frame, PicturedRecord) and event.id in self._events:
                picture = Picture.of(frame, detections, EVIDENCE_PIXELS)
                self._events[event.id].picture = picture.to_bytes(1)
        self._save()

    def add_snapshot(self, id: int, path: Path) -> None:
        self._snapshots[id] = path
        self._save()

    def add_frame(self, frame: FrameRecord) -> None:
        assert frame.time is not None and frame.sample_count and frame.rate_hz
        start = stop = time.time()
        if is_utc(frame.time):
            start, stop = frame.time, frame.time + frame.sample_count / frame.rate_hz
        self._ahead = stop - time.time()
        self._status |= {"source": frame.source, "live": frame.live}
        if "drops" not in self._status:  # no status comes
            self._state = frame.fault or LISTENING
        self._view = view_of(frame)
        self._coverage.add(Span(frame.source, frame.live, self._state, start, stop, *self._view))
        self._beat()
        if self._run and isinstance(frame, PicturedRecord):
            self._live.offer(self._run, frame)

    def add_status(self, status: Json) -> None:
        # The framer stops before its last frames are here.
        state = self._state if status["state"] == STOPPED else status["state"]
        is_news, self._state, self._status = state != self._state, state, status
        if self._view and status["live"] and status["state"] != STOPPED:
            now = time.time() + self._ahead
            self._coverage.add(Span(status["source"], True, state, now, now, *self._view))
        self._beat(is_news)

    def _beat(self, at_once: bool = False) -> None:
        if at_once or time.monotonic() - self._beat_at >= HEARTBEAT:
            self._beat_at = time.monotonic()
            self._hold(self._tracker.on_air())
            # Not with the event itself, whose alarm would wait for the disk.
            flush, self._must_flush = self._must_flush, False
            self._save(flush)
            if self._run and not self._file.db:
                say_unrecorded(self._folder, self._run)

    def _hold(self, events: list[Event]) -> None:
        for event in events:
            if row := self._events.get(event.id):
                row.event = replace(event, levels=rows.joined(row.event.levels, event.levels))
            else:
                self._events[event.id] = EventRow(event, self._key(event.label), time.time())
        for unsaved in self._events, self._snapshots, self._coverage.unsaved:
            while len(unsaved) > MOST_UNSAVED:
                del unsaved[next(iter(unsaved))]

    def _key(self, label: str | None) -> str:
        """A class can be renamed or merged while its frame is on its way."""
        classes = self._site.classes() if label else []
        named = [one for one in classes if one.label == label]
        named += [one for one in classes if label in one.former]
        return named[0].keys[0] if named else label or ""

    def _save(self, flush: bool = False) -> StorageError | None:
        now = time.monotonic()
        if now - self._failed_at < RETRY_AFTER:
            return None
        try:
            with database.explained(self._folder):
                db = self._open()
                db.execute(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}")
                if now - self._pruned_at >= PRUNE_EVERY or self._has_grown:
                    self._prune(db)
                self._write(db)
        except StorageError as error:
            self._failed_at = time.monotonic()
            self._file.close()
            if now - self._warned_at >= WARN_EVERY:
                self._warned_at = now
                log.warning("%s Trying again, and keeping the latest events.", error)
            return error
        return None

    def _open(self) -> sqlite3.Connection:
        if self._file.has_moved and self._run:
            # The new one has no events of the time before, and so must not claim to have listened.
            self._run, self._coverage = None, Coverage()
        return self._file.open()

    @property
    def _has_grown(self) -> bool:
        return any(row.picture for row in self._events.values())

    def _write(self, db: sqlite3.Connection) -> None:
        now, sensor = time.time(), self._tracker.name
        status = self._status | {"sensor": sensor, "state": self._state}
        with database.transaction(db):
            run = self._run or rows.save_run(db, None, status, now)
            for row in self._events.values():
                rows.save_event(db, run, row, now)
            for id, path in self._snapshots.items():
                rows.save_snapshot(db, id, path)
            for span in self._coverage.unsaved.values():
                rows.save_span(db, run, sensor, span, now)
            rows.drop_replaced(db, status, self._started, now)
            rows.save_run(db, run, status, now)
        self._run, self._events, self._snapshots, self._coverage.unsaved = run, {}, {}, {}

    def _prune(self, db: sqlite3.Connection) -> None:
        # A clock that jumps ahead must not age the whole history.
        began, more = time.monotonic(), True
        now = min(time.time(), self._clock_at_start + began)
        while more and time.monotonic() - began < PRUNE_FOR:
            with database.transaction(db):
                more = prune(db, self._caps, now)
        self._pruned_at = -math.inf if more else began
