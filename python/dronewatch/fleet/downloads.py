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
        self._wanted: Index | None = None
        self._latest: Index | None = None  # that was taken up, or is being
        self._missing: set[str] = set()
        self._announced: Index | None = None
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
        return self._job is not None or (self._wanted is not None and not self._missing)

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
        # An attempt has failed, or somebody has changed the site, perhaps by a rollback.
        is_changed = self._site_version and self._site_version != self._site.version
        if self._announced and not self._job and (is_changed or time.monotonic() > self._retry_at):
            self._latest, self._site_version = None, 0
            self._want(self._announced)
        if self._wanted and not self._missing and not self._job:
            # The last model's pieces were cleared away meanwhile, and this one may need them.
            self._fetch(self._wanted)
            if not self._missing:
                self._latest, self._wanted = self._wanted, None
                for path in self._folder.glob("[0-9a-f]*"):
                    if path.name not in self._latest.checksums:
                        path.unlink()
                self._job = self._worker.submit(self._install, self._latest)

    def _refuse(self, cause: str) -> None:
        if cause != self._cause:
            log.warning(REFUSED, cause)
        self._cause = cause

    def _want(self, index: Index) -> None:
        if index.format_version != storage.FORMAT_VERSION:
            raise ValueError("it is of another release")
        self._wanted, self._missing = None if index == self._latest else index, set()
        self._announced = index
        if self._wanted:
            self._retry_at = time.monotonic() + RETRY
            self._fetch(index)

    def _fetch(self, index: Index) -> None:
        self._missing = {one for one in index.checksums if not self._has(one)}
        if self._missing and not self._latest:  # most are usually in the site's own model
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
                if (model := self._joined(own, shared, index.hub)) != own:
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

    def _joined(self, own: Model, shared: Model, hub: str) -> Model:
        is_new = self._site.version == 1 and joining.is_starter(own) and self.may_change_frames
        if is_new and not (joining.fits(own, shared) and joining.is_starter(shared)):
            return joining.marked(shared, hub)
        return joining.joined(own, shared, hub)
