"""A bounded queue with a thread of its own, so that no receiver can hold up its sender."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from dronewatch.errors import DronewatchError
from dronewatch.outputs.base import Output

log = logging.getLogger(__name__)

CAPACITY, BATCH = 1000, 20
# In seconds.
PATIENCE = 1.0
IDLE = 1.0
FIRST_RETRY, LONGEST_RETRY = 0.25, 10.0
WARN_EVERY = 60.0


class Refused(DronewatchError):
    """A login or a certificate was not accepted."""


class Outbox:
    """When it is full, the oldest item goes. `fail` hears of what waiting will not mend."""

    def __init__(
        self, output: Output, fail: Callable[[Exception], None], capacity: int = CAPACITY
    ) -> None:
        self.dropped = 0
        self._output, self._fail, self._capacity = output, fail, capacity
        self._changed = threading.Condition()
        self._waiting: deque[Any] = deque()
        self._batch: list[Any] = []
        self._open = self._running = self._tried = self._overflowing = False
        self._trouble = ""
        self._warning, self._warned_at = threading.Thread(), -math.inf

    def open(self) -> None:
        with self._changed:
            self._open = True
            if not self._running:
                self._running = True
                threading.Thread(target=self._work, daemon=True).start()

    def put(self, item: Any, patient: bool = False) -> None:
        """A patient sender waits a moment for room, as long as the receiver keeps making some."""
        with self._changed:
            if patient and not self._overflowing:
                self._changed.wait_for(lambda: len(self._waiting) < self._capacity, PATIENCE)
            self._waiting.append(item)
            self._drop_excess()
            self._changed.notify_all()

    def close(self, seconds: float, patient: bool = False) -> None:
        """Deliver what can be delivered in that time. If patient, each delivery renews it."""
        with self._changed:
            if not self._open:
                return
            deadline, held = time.monotonic() + seconds, self._held
            while (self._held or not self._tried) and time.monotonic() < deadline:
                self._changed.wait(deadline - time.monotonic())
                if patient and self._held < held:
                    deadline, held = time.monotonic() + seconds, self._held
            self._open = False
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._running, deadline - time.monotonic())
            lost = self.dropped + self._held
        if lost:
            log.warning("Messages that never reached %s: %d.", self._output.name, lost)

    @property
    def _held(self) -> int:
        return len(self._waiting) + len(self._batch)

    def _drop_excess(self) -> None:
        while len(self._waiting) > self._capacity:
            self._waiting.popleft()
            self.dropped += 1
            self._overflowing = True
            if time.monotonic() - self._warned_at >= WARN_EVERY and not self._warning.is_alive():
                text = f"Dropping the oldest messages for {self._output.name}"
                text += f", which does not keep up: {self.dropped} so far."
                # From a thread, because the log may go to the very pipe that has stalled.
                self._warning = threading.Thread(target=log.warning, args=[text], daemon=True)
                self._warned_at = time.monotonic()
                self._warning.start()

    def _work(self) -> None:
        retry_in = FIRST_RETRY
        while True:
            done = self._attempt()
            with self._changed:
                self._tried = True
                if done:
                    self._overflowing, retry_in = False, FIRST_RETRY
                else:
                    self._waiting.extendleft(reversed(self._batch))
                    self._drop_excess()
                self._batch = []
                self._changed.notify_all()
                if done:
                    self._changed.wait_for(lambda: self._waiting or not self._open, IDLE)
                else:
                    self._changed.wait_for(lambda: not self._open, retry_in)
                    retry_in = min(2 * retry_in, LONGEST_RETRY)
                if not self._open:
                    self._output.close()
                    self._running = False
                    self._changed.notify_all()
                    return
                count = min(BATCH, len(self._waiting))
                self._batch = [self._waiting.popleft() for _ in range(count)]
                self._changed.notify_all()

    def _attempt(self) -> bool:
        """Whether the batch is done with."""
        name, trouble = self._output.name, ""
        try:
            self._output.send(self._batch)
        except Refused as error:
            trouble = str(error)
            # At the start this is a wrong setting. Later it is no reason to stop watching.
            if not self._tried:
                self._trouble = trouble
                self._fail(error)
        except OSError as error:
            trouble = f"Cannot reach {name}: {error.strerror or error}."
        except Exception as error:
            self._fail(error)
        if trouble:
            self._output.close()
        if trouble and trouble != self._trouble:
            log.warning("%s Trying again, and keeping the latest messages.", trouble)
        elif self._trouble and not trouble:
            log.info("Connected to %s.", name)
        self._trouble = trouble
        return not trouble
