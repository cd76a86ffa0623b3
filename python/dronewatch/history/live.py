"""A sensor's latest frame, as a file that the console reads.

It is written only while somebody looks, which spares the CPU and an SD card. A console says that
it is looking by a shared lock on the site's folder, so that looking changes no file.
"""

import fcntl
import math
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

from dronewatch.history.pictures import Picture, PicturedRecord

EVERY, STALE_AFTER = 0.25, 3.0  # seconds
PIXELS = 256


class LiveWriter:
    def __init__(self, site: Path) -> None:
        self._site, self._due = site, -math.inf
        self._written: Path | None = None

    def offer(self, run: int, frame: PicturedRecord) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + EVERY
        with suppress(OSError):  # the history tells of a full disk
            if _is_viewed(self._site):
                path = self._written = _path(self._site, run)
                stored = Picture.of(frame, frame.detections, PIXELS).to_bytes(0)
                (draft := path.with_suffix(".part")).write_bytes(stored)
                draft.replace(path)
            else:
                self.close()

    def close(self) -> None:
        if self._written:
            self._written.unlink(missing_ok=True)
        self._written = None


class LiveReader:
    def __init__(self, site: Path) -> None:
        self._site, self._turn = site, threading.Lock()
        self._held: int | None = None
        self._until = 0.0

    def latest(self, run: int) -> Picture | None:
        """None at first, until the sensor has noticed."""
        self._keep_looking()
        with suppress(FileNotFoundError), _path(self._site, run).open("rb") as file:
            if time.time() - os.fstat(file.fileno()).st_mtime < STALE_AFTER:
                return Picture.from_bytes(file.read())
        return None

    def _keep_looking(self) -> None:
        with self._turn:
            self._until = time.monotonic() + STALE_AFTER
            if self._held is None:
                self._held = os.open(self._site, os.O_RDONLY)
                fcntl.flock(self._held, fcntl.LOCK_SH)
                threading.Thread(target=self._let_go, daemon=True).start()

    def _let_go(self) -> None:
        while True:
            time.sleep(STALE_AFTER)
            with self._turn:
                if self._held is not None and time.monotonic() > self._until:
                    os.close(self._held)
                    self._held = None
                    return


def say_unrecorded(site: Path, run: int) -> None:
    """The heartbeat of a sensor that cannot write its history. An empty file needs no room."""
    with suppress(OSError):
        _path(site, run, ".unrecorded").touch()


def is_unrecorded(site: Path, run: int) -> bool:
    with suppress(OSError):
        return abs(time.time() - _path(site, run, ".unrecorded").stat().st_mtime) < STALE_AFTER
    return False


def remove_leftovers(site: Path) -> None:
    """Those of sensors that were killed. One that runs writes its own again at once."""
    for path in site.glob(".live-*"):
        with suppress(OSError):
            path.unlink()


def _path(site: Path, run: int, suffix: str = "") -> Path:
    return site / f".live-{run}{suffix}"


def _is_viewed(site: Path) -> bool:
    folder = os.open(site, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        fcntl.flock(folder, fcntl.LOCK_UN)  # a child that is being started may share the handle
    except BlockingIOError:
        return True
    finally:
        os.close(folder)
    return False
