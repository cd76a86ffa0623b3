"""How a running sensor is doing."""

import time

import numpy as np

from dronewatch.core.records import Json

EVERY = 1.0
CLIPPING_STRIDE = 1021  # looking at every sample would cost a fifth of the spectrogram
FULL_SCALES = {"c": 1.0, "i": 32768.0}


class Meter:
    """Frames, drops and samples count from the start. The rest is since the last reading."""

    def __init__(self) -> None:
        self.samples = self.frames = self.drops = 0
        self._restart()

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._began >= EVERY

    def count(self, items: np.ndarray, samples: int) -> None:
        if not self.samples:
            self._restart()
        self.samples += samples
        if full_scale := FULL_SCALES.get(items.dtype.kind):
            some = items[::CLIPPING_STRIDE].copy()
            sizes = np.abs(some.view(some.real.dtype) / full_scale)
            self._looked_at += sizes.size
            # What lies beyond full scale is on a scale of its own, such as unscaled integers.
            self._clipped += int(np.count_nonzero((sizes > 0.99) & (sizes < 1.01)))

    def read(self) -> Json:
        elapsed = max(time.monotonic() - self._began, 1e-6)
        reading = {
            "time": time.time(),
            "rate_hz": (self.samples - self._samples_before) / elapsed,
            "load": (time.process_time() - self._cpu_before) / elapsed,
            "frames": self.frames,
            "drops": self.drops,
            "clipping": self._clipped / max(self._looked_at, 1),
        }
        self._restart()
        return reading

    def _restart(self) -> None:
        self._began, self._cpu_before = time.monotonic(), time.process_time()
        self._samples_before, self._looked_at, self._clipped = self.samples, 0, 0
