"""The frames that the console has seen of late, each as one row of a scrolling picture."""

import time
from collections import deque
from typing import NamedTuple

import numpy as np

from dronewatch.core.records import FrameRecord
from dronewatch.history.live import EVERY
from dronewatch.history.pictures import Picture

SECONDS = 30
ROWS = round(SECONDS / EVERY)
LONGEST_ROW = 1.0  # seconds that a frame stands for, until the next is seen
MOST_KEPT = 20 * ROWS  # of all sensors


class Row(NamedTuple):
    run: int
    seen_at: float
    frame: FrameRecord
    peaks: np.ndarray


class Waterfall:
    def __init__(self) -> None:
        self._rows = deque[Row](maxlen=MOST_KEPT)

    def after(self, run: int, picture: Picture) -> np.ndarray:
        """With this frame on top. It is blank where nobody looked, or a scan was elsewhere."""
        now, frame = time.monotonic(), picture.record
        rows = [one for one in self._rows.copy() if one.run == run and one.seen_at > now - SECONDS]
        if not rows or rows[-1].frame != frame:
            rows.append(Row(run, now, frame, picture.pixels.max(axis=0)))
            self._rows.append(rows[-1])
        pixels = np.zeros((ROWS, picture.pixels.shape[1]), np.uint8)
        for one in rows:
            age = max(int((now - one.seen_at) / EVERY), 0)
            since = slice(max(age + 1 - round(LONGEST_ROW / EVERY), 0), age + 1)
            pixels[since] = one.peaks if _tuning(one.frame) == _tuning(frame) else 0
        return pixels


def _tuning(frame: FrameRecord) -> tuple[float | None, ...]:
    return frame.freq_hz, frame.rate_hz, frame.columns
