"""A sensor on simulated air, for the console to show. It needs no GNU Radio."""

import itertools
import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from dronewatch.cli.demo.scenario import AMBIENT, KNOWN, NEWCOMER
from dronewatch.core.defaults import MIN_CLUSTER
from dronewatch.detector import Detector
from dronewatch.discovery.learner import Learner
from dronewatch.events.health import Health
from dronewatch.events.status import Meter
from dronewatch.events.tracker import Tracker
from dronewatch.frames.condition import Condition
from dronewatch.frames.framer import Framer, Run
from dronewatch.history.pictures import PicturedRecord
from dronewatch.history.pruning import Caps
from dronewatch.history.writer import HistoryWriter
from dronewatch.simulator import Air, Transmitter
from dronewatch.site import Site

log = logging.getLogger(__name__)

SOURCE, RATE, FREQ = "simulated air", 20e6, 2.44e9
# One round, in seconds. Each link comes nearer and leaves again.
FLIGHTS = {KNOWN[0].link: (0, 30), NEWCOMER: (8, 44), KNOWN[1].link: (34, 56)}
FAINTEST_DB, STRONGEST_DB = 14, 26
RADIO_FAILS, SENSOR_STOPS, ROUND = 62, 68, 76
FRAMES_AT_ONE_LEVEL = 8


@contextmanager
def simulated_sensor(folder: Path) -> Iterator[Site]:
    log.info("Loading the starter model. (A first run compiles for a while.)")
    site, stopping = Site.open_or_start(folder), threading.Event()
    learner = Learner(site, 2 * MIN_CLUSTER, 0, lambda error: log.error("%s", error))
    listening = threading.Thread(target=Sensor(site).run, args=[stopping])
    listening.start()
    learner.start()
    try:
        yield site
    finally:
        stopping.set()
        learner.cancel()
        listening.join()


class Sensor:
    def __init__(self, site: Site) -> None:
        self._site, self._detector = site, Detector(site)
        self._tracker = Tracker(gone_after=1, name="demo")
        self._history = HistoryWriter(site.folder, self._tracker, Caps())
        self._seeds = itertools.count()

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            self._history.start()
            self._listen(stopping)
            self._history.add_events(self._tracker.finish())
            self._history.stop()
            stopping.wait(ROUND - SENSOR_STOPS)

    def _listen(self, stopping: threading.Event) -> None:
        """A frame that a slow computer has no time to simulate is left out, as a radio's is."""
        geometry, meter, health = self._detector.model.geometry, Meter(), Health()
        framer, condition = Framer(geometry, Run(SOURCE, 0, 0, RATE, FREQ), True), Condition()
        due = time.time()
        for samples in self._air(geometry.samples):
            if stopping.wait(due - time.time()):
                return
            meter.drops += int((time.time() - due) * RATE / len(samples))
            framer.begin(Run(SOURCE, meter.samples, time.time(), RATE, FREQ))
            due = time.time() + len(samples) / RATE
            meter.count(samples, len(samples))
            for frame in map(condition.mark, framer.feed(samples)):
                record, unknowns, *_ = self._detector.analyse(frame)
                self._site.add(unknowns)
                record = PicturedRecord(**vars(record), levels=frame.levels)
                if events := self._tracker.update(record):
                    self._history.add_events(events)
                self._history.add_frame(record)
                health.add_frame(record)
                meter.frames += 1
            if health.update() or meter.is_due:
                about = {"source": SOURCE, "live": True, "freq_hz": FREQ, "overflows": 0}
                about |= {"state": health.state, "model_version": self._site.version}
                self._history.add_status(meter.read() | about)

    def _air(self, length: int) -> Iterator[np.ndarray]:
        began = time.monotonic()
        while (now := time.monotonic() - began) < SENSOR_STOPS:
            links = [
                Transmitter(link, _level((now - start) / (stop - start)))
                for link, (start, stop) in FLIGHTS.items()
                if start <= now < stop
            ]
            air = Air([*links, *AMBIENT], rate=RATE, freq=FREQ, seed=next(self._seeds))
            for _ in range(FRAMES_AT_ONE_LEVEL):
                yield air.read(length)[0] if now < RADIO_FAILS else np.zeros(length, np.complex64)


def _level(share: float) -> float:
    return FAINTEST_DB + (STRONGEST_DB - FAINTEST_DB) * math.sin(math.pi * share)
