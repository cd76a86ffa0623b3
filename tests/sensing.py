"""A sensor that keeps a history, and hears whatever a test says."""

import numpy as np

from dronewatch.core.records import Detection
from dronewatch.events.tracker import Tracker
from dronewatch.history.pictures import PicturedRecord
from dronewatch.history.pruning import Caps
from dronewatch.history.writer import HistoryWriter

EPOCH, FRAME, RATE = 1.75e9, 0.5, 20e6
BOX = [8, 16, 20, 24]


class Sensor:
    def __init__(self, site, name="roof", days=365, mb=1000, time=EPOCH, live=True, source="radio"):
        self.tracker, self.time, self._live = Tracker(name=name), time, live
        self.history = HistoryWriter(site.folder, self.tracker, Caps(days, mb))
        self.history.start()
        self.sent, self._source = [], source
        self._rng = np.random.default_rng(0)

    def hear(self, seconds, *labels, snr_db=20.0, freq=2.44e9, fault=None, side=32):
        band = freq + 2e6, freq + 5e6
        links = [
            Detection(one, 0.1 if one else 3, 3, *band, snr_db, [BOX], one, -9) for one in labels
        ]
        for _ in range(round(seconds / FRAME)):
            levels = self._rng.normal(0, 3, (side, side)).astype(np.float32)
            levels[BOX[0] : BOX[1], BOX[2] : BOX[3]] = snr_db * bool(labels)
            place = side, side, 0, round(FRAME * RATE), self.time, RATE, freq, self._live, fault
            frame = PicturedRecord(self._source, *place, detections=links, levels=levels)
            self._send(self.tracker.update(frame))
            self.history.add_frame(frame)
            self.time += FRAME
        return self

    def fly(self, *labels, **options):
        return self.hear(2, *labels, **options).hear(4, **options)

    def stop(self):
        self._send(self.tracker.finish())
        self.history.stop()
        return self

    def _send(self, events):
        if events:
            self.history.add_events(events)
        self.sent += events
