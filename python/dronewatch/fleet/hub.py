"""A site with no radio: it gathers what its sensors hear, learns, and publishes each model."""

import json
import logging
import secrets
import threading
import zlib
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from filelock import FileLock, Timeout

from dronewatch.core.files import drafted
from dronewatch.core.names import printable_name
from dronewatch.core.paths import FROM_HUB, HUB_ID
from dronewatch.core.records import Json
from dronewatch.discovery.learner import Learner
from dronewatch.errors import DronewatchError, StorageError
from dronewatch.fleet import pieces
from dronewatch.fleet.admission import Admission
from dronewatch.fleet.connection import Connection, Received
from dronewatch.fleet.joint_history import JointHistory
from dronewatch.fleet.joint_pool import JointPool
from dronewatch.fleet.messages import ANSWERS, HUB, MODEL, PIECES, Batch, decode, encode
from dronewatch.fleet.pieces import Index
from dronewatch.fleet.rows import HISTORY_ROW, HistoryRow
from dronewatch.history.pruning import Caps
from dronewatch.outputs.mqtt_login import Login, topic_level
from dronewatch.recognition.sharing import shared_model
from dronewatch.site import Site

log = logging.getLogger(__name__)

POLL = 0.05
LOCK = "hub.lock"
MOST_WAITING, POOLED_TOGETHER = 200, 200  # batches of unknowns, and their rows


class Release(NamedTuple):
    contents: Index
    pieces: dict[str, bytes]  # deflated


class Pooled(NamedTuple):
    taken: dict[str, Batch]  # by sensor
    refused: list[str]
    release: Release


class Hub:
    """One thread keeps the history and talks to the broker. Another embeds, and cuts up models."""

    def __init__(
        self, site: Site, login: Login, caps: Caps, min_size: int, tune_seconds: float
    ) -> None:
        if (site.folder / FROM_HUB).exists():
            raise DronewatchError(f"{site.folder} is a sensor's site. Give the hub one of its own.")
        self._lock = FileLock(site.folder / LOCK, thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise DronewatchError(f"A hub runs on {site.folder} already. Stop it first.") from None
        self._site, self._id, self._topic = site, _identity(site), login.topic_of(HUB)
        self._connection, self._admission = Connection(login), Admission(site.folder)
        caps.store(site.folder)
        self._history, self._pool = JointHistory(site, self._id, caps), JointPool(site)
        # A hub's input never ends, so the last few unknowns of a link must not wait for more.
        self._learner = Learner(site, min_size, tune_seconds, log.warning, every=1)
        self._waiting: dict[str, Batch] = {}  # of unknowns, one for each sensor
        self._job: Future[Pooled] | None = None
        self._release = self._cut_up(None)
        self._retained: set[str] = set()  # the pieces that the broker holds
        self._trouble = ""

    def run(self, stopping: threading.Event) -> None:
        self._learner.start()
        try:
            with ThreadPoolExecutor(1) as worker:
                while not stopping.is_set():
                    self._connect()
                    try:
                        self._take(self._connection.receive(POLL))
                        self._pool_unknowns(worker)
                    except StorageError as error:
                        if str(error) != self._trouble:
                            log.warning("%s The sensors keep what they hear meanwhile.", error)
                        self._trouble = str(error)
                    self._admission.report()
        finally:
            self._learner.cancel()
            self._connection.close()
            self._lock.release()

    def _connect(self) -> None:
        if self._connection.open():
            root = self._topic.removesuffix(HUB)
            topics = [f"{root}+/history", f"{root}+/unknowns", f"{self._topic}/{MODEL}"]
            self._connection.subscribe(topics)
            # Every time, because a broker that has restarted may have lost what it retained.
            self._retained = set()
            self._publish()

    def _publish(self) -> None:
        index, pieces = self._release
        for checksum in pieces.keys() - self._retained:
            self._connection.publish(f"{self._topic}/{PIECES}/{checksum}", pieces[checksum], True)
        self._connection.publish(f"{self._topic}/{MODEL}", encode(index), True)
        self._clear(self._retained)
        self._retained = set(pieces)

    def _clear(self, checksums: set[str]) -> None:
        for checksum in checksums.difference(self._release.pieces):
            self._connection.publish(f"{self._topic}/{PIECES}/{checksum}", b"", True)

    def _take(self, messages: list[Received]) -> None:
        batches = []
        for topic, payload, is_retained in messages:
            level, channel = topic.split("/")[-2:]
            if channel == MODEL:
                with suppress(ValueError):  # what an earlier run left
                    self._clear(decode(Index, payload).checksums if is_retained else set())
            elif is_retained or not _is_name(level):
                self._admission.drop(level, "repeated" if is_retained else "malformed")
            elif batch := self._admission.admit(sensor := unquote(level), channel, payload):
                if channel == "history":
                    batches.append((sensor, batch))
                elif sensor in self._waiting or len(self._waiting) >= MOST_WAITING:
                    self._admission.drop(sensor, "flooding")
                else:
                    self._waiting[sensor] = batch
        if batches:
            heard = [(sensor, _parsed(row)) for sensor, batch in batches for row in batch.rows]
            refused = self._history.add((sensor, row) for sensor, row in heard if row)
            self._answer(batches, refused + [sensor for sensor, row in heard if not row])

    def _answer(self, batches: list[tuple[str, Batch]], refused: list[str]) -> None:
        for sensor in refused:
            self._admission.drop(sensor, "malformed")
        for sensor, batch in batches:
            topic = f"{self._topic}/{ANSWERS}/{topic_level(sensor)}"
            self._connection.publish(topic, batch.token.encode())

    def _pool_unknowns(self, worker: ThreadPoolExecutor) -> None:
        if self._job and self._job.done():
            job, self._job = self._job, None
            taken, refused, release = job.result()
            self._answer([*taken.items()], refused)
            if release is not self._release:
                self._release = release
                self._publish()
        if not self._job and (
            self._waiting or self._site.version != self._release.contents.version
        ):
            taken, count = {}, 0
            while self._waiting and count < POOLED_TOGETHER:
                sensor = next(iter(self._waiting))
                taken[sensor] = self._waiting.pop(sensor)
                count += len(taken[sensor].rows)
            self._job = worker.submit(self._work, taken, self._release)

    def _work(self, taken: dict[str, Batch], release: Release) -> Pooled:
        heard = ((sensor, row) for sensor, batch in taken.items() for row in batch.rows)
        refused = self._pool.add(heard, shared_model(self._site.current))
        is_current = release.contents.version == self._site.version
        return Pooled(taken, refused, release if is_current else self._cut_up(release))

    def _cut_up(self, last: Release | None) -> Release:
        version, known = self._site.version, last.pieces if last else {}
        model = shared_model(self._site.version_folder(version))
        index, cut = pieces.split(model, self._id, version)
        return Release(index, {one: known.get(one) or zlib.compress(cut[one], 1) for one in cut})


def _identity(site: Site) -> str:
    """By which its sensors tell its classes from those of another hub."""
    if not (path := site.folder / HUB_ID).exists():
        with drafted(path) as draft:
            draft.write_text(secrets.token_hex(4))
    return path.read_text().strip()


def _is_name(level: str) -> bool:
    """Each name has one spelling, or an access list could not keep it to one login."""
    with suppress(ValueError):
        return topic_level(printable_name(unquote(level))) == level
    return False


def _parsed(row: Json) -> HistoryRow | None:
    with suppress(ValueError):
        parsed: HistoryRow = HISTORY_ROW.validate_json(json.dumps(row))
        return parsed
    return None
