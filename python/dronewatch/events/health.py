"""Whether the sensor can hear: one named state, from its frames and the pace of its samples."""

import logging
import math
from collections import deque

from dronewatch.core.records import (
    CLIPPING,
    JAMMED,
    LISTENING,
    MASKED,
    NO_SIGNAL,
    STOPPED,
    STUCK,
    Origin,
)

log = logging.getLogger(__name__)

STALLED, OVERLOADED = "stalled", "overloaded"
FALLING_BEHIND, TOO_FAST = "falling_behind", "too_fast"
FAULTS = {
    STALLED: "No samples arrive. Check the radio, its cable, or the program that writes the pipe.",
    NO_SIGNAL: "The samples are all zero, or not numbers. Check the radio and its driver.",
    STUCK: "The samples repeat, or I or Q never changes. Restart the radio.",
    CLIPPING: "Over a tenth of the samples are clipped. Lower the gain.",
    JAMMED: "The noise floor has jumped, as under a jammer. If you raised the gain, restart.",
    MASKED: "One transmitter has raised the whole floor, as a drone's video can. Raise the rate.",
    FALLING_BEHIND: "Fewer samples arrive than the sample rate says. Check the rate, or lower it.",
    TOO_FAST: "More samples arrive than the sample rate says. Check the rate and the sample type.",
    OVERLOADED: "Most frames are dropped. Lower the sample rate, or free the computer.",
}

# In seconds. A state needs so much of its fault.
STALL, BAD_FRAMES, DROPPED_FRAMES = 1.5, 0.5, 2.0
# A tuning stays jammed for so long after it is found clear, and after a scan has left it.
CLEAR_AFTER, FORGOTTEN_AFTER = 1.0, 15.0
# The pace is compared over three stretches of so many seconds, and may be slower and faster by
# these shares. Samples that were held up come fast for a while.
COARSE, FINE = (0.75, 0.03, 0.15), (10.0, 0.01, 0.01)
MARKS_A_STRETCH = 8


class Latch:
    """Set once the seconds added to it come to `limit`, and clear once all are taken away."""

    def __init__(self, limit: float) -> None:
        self._limit, self._level, self.is_set = limit, 0.0, False

    def add(self, seconds: float) -> None:
        self._level = min(max(self._level + seconds, 0), self._limit)
        self.is_set = self._level > 0 if self.is_set else self._level == self._limit


class Drift:
    """How far the samples lag behind the clock. Buffers only add lag, so the least of it counts."""

    def __init__(self, stretch: float, slower: float, faster: float) -> None:
        self._stretch, self._slower, self._faster = stretch, slower, faster
        self._received = 0.0
        self._lags: deque[float] = deque(maxlen=3 * MARKS_A_STRETCH)
        self._least, self._marked_at = math.inf, -math.inf
        self.fault: str | None = None

    def add(self, seconds: float, now: float) -> None:
        self._received += seconds
        self._least = min(self._least, now - self._received)
        # A mark is left for each interval that has passed, so that they keep to the clock.
        interval = self._stretch / MARKS_A_STRETCH
        marks = int(min((now - self._marked_at) / interval, MARKS_A_STRETCH))
        if marks:
            self._lags.extend([self._least] * marks)
            self._least, self._marked_at = math.inf, now - now % interval
            if len(self._lags) == self._lags.maxlen:
                self._judge(list(self._lags))

    def _judge(self, lags: list[float]) -> None:
        """Samples that are lost once make one step in the lag. A fault makes it grow on and on."""
        first, second, third = (
            min(lags[start : start + MARKS_A_STRETCH]) / self._stretch
            for start in range(0, len(lags), MARKS_A_STRETCH)
        )
        growths = second - first, third - second
        if min(growths) > max(self._slower, max(growths) / 3):
            self.fault = FALLING_BEHIND
        elif max(growths) < -self._faster:
            self.fault = TOO_FAST
        elif min(growths) > -self._faster and max(growths) < self._slower:
            self.fault = None


class Pace:
    """A gross fault shows in seconds, and a slight one in half a minute."""

    def __init__(self) -> None:
        self._coarse, self._fine = Drift(*COARSE), Drift(*FINE)

    @property
    def fault(self) -> str | None:
        return self._coarse.fault or self._fine.fault

    def add(self, seconds: float, now: float) -> None:
        self._coarse.add(seconds, now)
        if self._coarse.fault:  # or the state would outlast it by half a minute
            self._fine = Drift(*FINE)
        self._fine.add(seconds, now)


class Health:
    """Tell it what happens, and `update` it a few times a second. It logs each change of state."""

    def __init__(self) -> None:
        self.state = LISTENING
        self.pace = Pace()  # only a radio's samples have one
        self._bad, self._dropping = Latch(BAD_FRAMES), Latch(DROPPED_FRAMES)
        self._fault: str | None = None
        self._cause = JAMMED  # of the latest risen floor
        self._heard = 0.0  # seconds of frames
        self._jammed_until: dict[float | None, float] = {}

    def add_frame(self, frame: Origin) -> None:
        assert frame.sample_count and frame.rate_hz
        seconds, until = frame.sample_count / frame.rate_hz, self._jammed_until
        self._heard += seconds
        # A fault adds up if it spoils over a quarter of the frames, and drops if three quarters.
        is_bad = frame.fault not in (None, JAMMED, MASKED)
        self._bad.add(seconds if is_bad else -seconds / 3)
        self._dropping.add(-3 * seconds)
        if is_bad:
            self._fault = frame.fault
        elif frame.fault:
            self._cause = frame.fault
            until[frame.freq_hz] = self._heard + FORGOTTEN_AFTER
        elif frame.freq_hz in until:
            until[frame.freq_hz] = min(until[frame.freq_hz], self._heard + CLEAR_AFTER)
        self._jammed_until = {freq: end for freq, end in until.items() if end > self._heard}

    def add_drop(self, seconds: float) -> None:
        self._dropping.add(seconds)

    def update(self, waited: float = 0.0) -> bool:
        """Whether the state has changed, now that it has `waited` for samples."""
        faults = (
            STALLED if waited >= STALL else None,
            self._fault if self._bad.is_set else None,
            self._cause if self._jammed_until else None,
            self.pace.fault,
            OVERLOADED if self._dropping.is_set else None,
        )
        before, self.state = self.state, next(filter(None, faults), LISTENING)
        if self.state == before:
            return False
        if self.state == LISTENING:
            log.warning("The sensor is listening again, after the state %s.", before)
        else:
            log.warning("The sensor's state is %s. %s", self.state, FAULTS[self.state])
        return True

    def stop(self) -> None:
        if self.state != LISTENING:
            log.warning("The sensor has stopped, in the state %s.", self.state)
        self.state = STOPPED
