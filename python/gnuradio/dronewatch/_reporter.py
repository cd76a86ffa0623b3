"""The `status` messages: each second, and at once when the sensor's state changes."""

import itertools
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pmt
from gnuradio.dronewatch._base import Block, MessageBlock
from gnuradio.dronewatch._messages import to_pmt

from dronewatch.core.heap import release_freed_memory
from dronewatch.core.records import STOPPED, Json, Origin
from dronewatch.events.health import Health
from dronewatch.events.status import Meter

STATUS = pmt.intern("status")
TICK, TICKS_A_TRIM = 0.25, 40
OPENING = 5.0  # seconds more, for the first samples of a file or a program


class Reporter:
    """It has a thread of its own, because a block that gets no samples is never called."""

    def __init__(self, block: Block, live: bool, describe: Callable[[], Json]) -> None:
        block.message_port_register_out(STATUS)
        self.meter, self.health = Meter(), Health()
        self.waiting_since: float | None = None  # for samples
        self._block, self._live, self._describe = block, live, describe
        self._lock, self._stopped = threading.Lock(), threading.Event()

    def start(self) -> None:
        self.health, self.waiting_since, self._stopped = Health(), None, threading.Event()
        threading.Thread(target=self._tick, args=[self._stopped], daemon=True).start()

    def stop(self) -> None:
        with self._lock:
            self._stopped.set()
            self.health.stop()
            self._send()

    def add_frame(self, origin: Origin) -> None:
        with self._lock:
            self.meter.frames += 1
            self.health.add_frame(origin)

    def add_drop(self, seconds: float) -> None:
        with self._lock:
            self.meter.drops += 1
            self.health.add_drop(seconds)

    def add_samples(self, items: np.ndarray, count: int, rate: float) -> None:
        with self._lock:
            self.meter.count(items, count)
            if self._live:
                self.health.pace.add(count / rate, time.monotonic())
            self._report(0)

    def _tick(self, stopped: threading.Event) -> None:
        ticks = itertools.count(1)
        while not stopped.wait(TICK):
            # An old model is freed by whichever thread lets go of it last, at any time.
            if next(ticks) % TICKS_A_TRIM == 0:
                release_freed_memory()
            with self._lock, self._block.catching():
                if (since := self.waiting_since) is not None:
                    is_opening = not (self._live or self.meter.samples)
                    self._report(time.monotonic() - since - OPENING * is_opening)

    def _report(self, waited: float) -> None:
        if self.health.state == STOPPED:
            return
        is_news = self.health.update(waited)
        if is_news or (self.meter.is_due and not self._block.is_congested(STATUS)):
            self._send()

    def _send(self) -> None:
        status = self.meter.read() | self._describe()
        status |= {"state": self.health.state, "live": self._live}
        self._block.message_port_pub(STATUS, to_pmt(status))


class LastWord(MessageBlock):
    """Passes the status on. Others' blocks can miss the framer's last, which this waits for."""

    def __init__(self) -> None:
        super().__init__("in", "`status`")
        self.message_port_register_out(STATUS)

    def receive(self, message: Any) -> None:
        self.message_port_pub(STATUS, message)

    def is_swamped(self) -> bool:
        return super().is_swamped() or self.is_congested(STATUS)
