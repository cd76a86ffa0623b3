import time

import numpy as np

from dronewatch.console.waterfall import ROWS, Waterfall
from dronewatch.core.records import FrameRecord
from dronewatch.history.pictures import Picture


def test_rows_scroll_down_and_keep_to_their_sensor_and_tuning(monkeypatch):
    def seen(second, level, run=1, freq=2.44e9):
        monkeypatch.setattr(time, "monotonic", lambda: second)
        frame = FrameRecord("radio", 2, 1, time=level, freq_hz=freq, detections=[])
        picture = Picture(frame, np.array([[0], [level]], np.uint8))
        return waterfall.after(run, picture)[:, 0].tolist()

    waterfall = Waterfall()
    seen(0, 10)
    seen(0.5, 20, freq=5.8e9)
    seen(0.5, 30, run=2)
    seen(2.5, 40)
    assert seen(3, 40)[:14] == [40] * 3 + [0] * 8 + [10, 10, 0]
    assert seen(40, 50) == [50] + [0] * (ROWS - 1)
