"""Fetch the hub's model, check it whole, and make it the site's next version."""

import logging
import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from dronewatch.core.files import drafted
from dronewatch.core.heap import release_freed_memory
from dronewatch.core.paths import FROM_HUB
from dronewatch.errors import DronewatchError
from dronewatch.fleet import joining, pieces
from dronewatch.fleet.connection import Connection, Received
from dronewatch.fleet.messages import MODEL, PIECES, decode, inflated
from dronewatch.fleet.pieces import Index
from dronewatch.recognition import storage
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import warm_up
from dronewatch.site import Site

log = logging.getLogger(__name__)

RETRY = 30.0  # seconds
REFUSED = "The hub's model is refused, and the last good one stays: %s"


class Downloads:
    """Pieces are kept in the site, so a new class costs only its own."""

    def __init__(self, site: Site, connection: Connection, hub_topic: str) -> None:
        self._site, self._connection, self._topic = site, connection, hub_topic
        self._folder = site.folder / FROM_HUB
        self._folder.mkdir(exist_ok=True)
        self._announced: Index | None = None
        self._is_due, self._missing = False, set[str]()  # it is yet to be tried, and lacks these
        self._site_version, self._retry_at = 0, math.inf  # as the last attempt left them
        # Apart from the connection's thread, or the hub would miss the sensor's heartbeat.
        self._worker = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None
        self.version: int | None = None  # the hub's, that the site has
        self.may_change_frames, self._cause = True, ""

    @property
    def is_fetching(self) -> bool:
        return bool(self._missing)

    @property
    def is_installing(self) -> bool:
        return self._job is not None or (self._is_due and not self._missing)

    def subscribe(self) -> None:
        self._connection.subscribe([f"{self._topic}/{MODEL}"])

    def take(self, message: Received) -> None:
        name = message.topic.removeprefix(f"{self._topic}/")
        checksum = name.removeprefix(f"{PIECES}/")
        try:
            if name == MODEL and message.payload:
                self._want(decode(Index, message.payload))
            elif checksum in self._missing and message.payload:
                if storage.checksum(piece := inflated(message.payload)) != checksum:
                    raise ValueError("a piece does not match its checksum")
                self._keep(checksum, piece)
                self._connection.unsubscribe(message.topic)
        except ValueError as error:
            self._refuse(f"it is damaged ({' '.join(str(error).split())[:100]}).")

    def step(self) -> None:
        if self._job and self._job.done():
            job, self._job = self._job, None
            job.result()
        if self._job or not (index := self._announced):
            return
        # An attempt has failed, or somebody has changed the site, perhaps by a rollback.
        if time.monotonic() > self._retry_at or self._site_version not in (0, self._site.version):
            self._fetch(index)
        if self._is_due and not self._missing:
            self._is_due = False
            for path in self._folder.glob("[0-9a-f]*"):
                if path.name not in index.checksums:
                    path.unlink()
            self._job = self._worker.submit(self._install, index)

    def _refuse(self, cause: str) -> None:
        if cause != self._cause:
            log.warning(REFUSED, cause)
        self._cause = cause

    def _want(self, index: Index) -> None:
        if index.format_version != storage.FORMAT_VERSION:
            raise ValueError("it is of another release")
        if self._is_due or index != self._announced:
            self._announced = index
            self._fetch(index)

    def _fetch(self, index: Index) -> None:
        self._is_due, self._site_version, self._retry_at = True, 0, time.monotonic() + RETRY
        self._missing = {one for one in index.checksums if not self._has(one)}
        if self._missing and not self.version:  # most are usually in the site's own model
            own = pieces.split(Model.load(self._site.current), index.hub, 0)[1]
            for checksum in self._missing.intersection(own):
                self._keep(checksum, own[checksum])
        self._connection.subscribe([f"{self._topic}/{PIECES}/{one}" for one in self._missing])

    def _has(self, checksum: str) -> bool:
        with suppress(FileNotFoundError):
            return storage.checksum(self._piece(checksum)) == checksum
        return False

    def _piece(self, checksum: str) -> bytes:
        return (self._folder / checksum).read_bytes()

    def _keep(self, checksum: str, piece: bytes) -> None:
        with drafted(self._folder / checksum) as draft:
            draft.write_bytes(piece)
        self._missing.discard(checksum)

    def _install(self, index: Index) -> None:
        try:
            shared = pieces.assemble(index, self._piece)
            with self._site.locked():
                own = Model.load(self._site.current)
                is_new = self._site.version == 1 and self.may_change_frames
                join = joining.for_a_new_site if is_new else joining.joined
                if (model := join(own, shared, index.hub)) != own:
                    with storage.reading(self._folder):
                        warm_up(model)
                    with self._site.publishing(
                        model, f"Took up the hub's version {index.version}."
                    ):
                        shared_ids = (id for one in model.classes if one.hub for id in one.ids)
                        self._site.discoveries.forget(shared_ids)
                self._site_version = self._site.version
            self.version, self._cause = index.version, ""
            if index == self._announced:
                self._retry_at = math.inf
        except (DronewatchError, OSError) as error:
            self.version = None if isinstance(error, joining.Unfit) else self.version
            self._refuse(str(error))
        release_freed_memory()
