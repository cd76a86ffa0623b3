"""The paper's way: the frame is not separated, but min-max scaled and taken as one emitter."""

import numpy as np

from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import Frame
from dronewatch.separation.base import Emitters, Separator


class WholeFrameSeparator(Separator):
    finds_bursts = False

    @property
    def view_columns(self) -> int:
        return self.geometry.fft

    def separate(self, frame: Frame) -> Emitters:
        """Of a frame that is wider than the model's, the middle."""
        levels, geometry = frame.levels, self.geometry
        if levels.shape[1] < geometry.fft:
            raise DronewatchError(
                "A model of the paper's recipe takes whole frames, so it cannot listen at a lower"
                " rate than it was trained at. Train one at this rate."
            )
        rows, low = geometry.rows, (levels.shape[1] - geometry.fft) // 2
        levels = levels[:, low : low + geometry.fft]
        scaled = (levels - levels.min()) * (255 / max(float(np.ptp(levels)), 1e-6))
        # Its encoder takes one size, and a data set's pictures can differ by a few rows.
        view = scaled[np.arange(rows) % len(levels)].round().astype(np.uint8)
        snr_db = 10 * np.log10(max(float(np.mean(10 ** (levels / 10))) - 1, 0.01))
        box = np.array([[0, len(levels), low, low + geometry.fft]], np.int32)
        measures = np.array([snr_db], np.float32), np.zeros(1, np.float32)
        return Emitters(view[None], *measures, box, np.zeros(1, np.int64))
