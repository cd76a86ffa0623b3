import logging
import math
import time
from typing import Any

from gnuradio.dronewatch._base import LONGEST_QUEUE, MessageBlock
from gnuradio.dronewatch._messages import unknown_from_pdu

from dronewatch.core.defaults import MIN_CLUSTER, TUNE_SECONDS
from dronewatch.discovery.learner import Learner
from dronewatch.errors import DronewatchError, StorageError
from dronewatch.recognition.pipeline import Unknown
from dronewatch.recognition.sharing import shared_model
from dronewatch.site import Site

log = logging.getLogger("dronewatch")

RETRY_AFTER, WARN_EVERY = 5.0, 60.0  # seconds


class Pooling(MessageBlock):
    """Keeps the unknowns in a site's pool. While its disk fails, the latest wait in memory."""

    def __init__(self, site: Site) -> None:
        super().__init__("unknown", "the gate's `unknown`")
        self._site, self._dimensions = site, shared_model(site.current).gate.dimensions
        self._unsaved: list[Unknown] = []
        self._failed_at = self._warned_at = -math.inf

    def receive(self, message: Any) -> None:
        with self.reading(message):
            self._unsaved.append(unknown_from_pdu(message, self._dimensions))
        # A commit waits for the disk, so what has queued up meanwhile shares one.
        if self.empty_p(self._port) or len(self._unsaved) >= LONGEST_QUEUE:
            self._try_to_save()

    def save(self) -> None:
        self._site.add(self._unsaved)
        self._unsaved = []

    def _try_to_save(self) -> None:
        try:
            if (now := time.monotonic()) - self._failed_at >= RETRY_AFTER:
                self.save()
        except StorageError as error:
            self._failed_at = time.monotonic()
            if now - self._warned_at >= WARN_EVERY:
                self._warned_at = now
                log.warning("%s Trying again, and keeping the latest unknowns.", error)
        del self._unsaved[:-LONGEST_QUEUE]


class discovery(Pooling):
    """Pools the unknowns in a site, and has separate processes learn their clusters.

    Input: the gate's `unknown`.

    Args:
        site: the folder to learn into. It is made if it is missing.
        model: what a new site starts from. Empty is the starter.
        min_size: the fewest frames that can make a class.
        tune_seconds: the CPU time for fine-tuning after a discovery. 0 turns it off.
    """

    def __init__(
        self,
        site: str,
        model: str = "",
        min_size: int = MIN_CLUSTER,
        tune_seconds: float = TUNE_SECONDS,
    ) -> None:
        if not site:
            raise DronewatchError("Discovery has no site. Name a folder for it to learn into.")
        super().__init__(Site.open_or_start(site, model))
        self._settings = min_size, tune_seconds
        self._learner: Learner | None = None

    def on_start(self) -> None:
        if self._learner:  # it was cancelled at lock() or stop(), perhaps with work left
            self._start_learner()

    def finish(self) -> None:
        self.save()
        if self._learner:
            self._learner.finish()

    def on_stop(self) -> None:
        if self._learner:
            self._learner.cancel()

    def save(self) -> None:
        super().save()
        if self._learner is None:
            self._start_learner()

    def _start_learner(self) -> None:
        self._learner = Learner(self._site, *self._settings, self.fail)
        self._learner.start()
