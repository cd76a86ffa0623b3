"""Step a radio across bands that are wider than it is."""

import itertools
import logging
import math
from collections.abc import Sequence

import numpy as np

from dronewatch.core.bands import Band
from dronewatch.core.records import FrameRecord
from dronewatch.errors import DronewatchError

log = logging.getLogger(__name__)

USABLE = 0.9  # of the span; the rest is the filter's roll-off
MAX_STEPS = 10_000
MISTUNING = 0.01  # of the span: a radio that is further off is not where it was sent
# In frames at one step.
DWELL, LONGEST_DWELL = 2, 8
PATIENCE = 3.0  # seconds for the radio to report a new frequency


def plan(bands: Sequence[Band], rate: float) -> list[float]:
    """Two sweeps. The second lies between the steps of the first, which cut some links in two."""
    span, first, second = USABLE * rate, [], []
    if not bands or any(band.low <= 0 for band in bands):
        raise DronewatchError("Scanning needs a band above 0 Hz, such as 2.4 or 2400-2440MHz.")
    if sum(high - low for low, high in bands) > MAX_STEPS * span:
        raise DronewatchError(f"That is over {MAX_STEPS} steps. Scan less, or at a higher rate.")
    for low, high in bands:
        width, middle = high - low, (low + high) / 2
        if width > span:
            steps = np.linspace(low + span / 2, high - span / 2, math.ceil(width / span))
            first += list(steps)
            second += list((steps[:-1] + steps[1:]) / 2)
        else:
            # The DC spike hides what is under it, so it goes beside the band, or else takes turns.
            aside = min((span - width) / 2, width / 2 + span / 10)
            first.append(middle + aside)
            second.append(middle + aside if aside > width / 2 else middle - aside)
    return [float(round(freq, -3)) for freq in first + second]


class Scan:
    """It moves on only when frames show that the radio has got there."""

    def __init__(self, bands: Sequence[Band], rate: float) -> None:
        self.plan = plan(bands, rate)
        self._steps = itertools.cycle(self.plan)
        self._tolerance = MISTUNING * rate
        self.freq = next(self._steps)
        self._asked_at: float | None = None
        self._frames = self._quiet = 0
        self._refused: set[float] = set()

    def update(self, record: FrameRecord) -> float | None:
        """The frequency to tune to, if it is time."""
        time = record.time or 0.0
        if abs((record.freq_hz or 0) - self.freq) <= self._tolerance:
            self._frames += 1
            self._quiet = 0 if record.detections else self._quiet + 1
            if self._quiet < DWELL and self._frames < LONGEST_DWELL:
                return None
        elif self._asked_at is None:
            self._asked_at = time
            return self.freq
        elif time - self._asked_at < PATIENCE:
            return None
        elif self.freq not in self._refused:
            self._refused.add(self.freq)
            log.warning("The radio did not report %g MHz. Check its range.", self.freq / 1e6)
        before, self.freq = self.freq, next(self._steps)
        self._asked_at, self._frames, self._quiet = time, 0, 0
        return None if self.freq == before else self.freq
