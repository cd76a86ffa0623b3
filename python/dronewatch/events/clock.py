"""Keep the time of a radio's samples true, whatever its clock and the computer's do."""

import logging
import math
import time

from dronewatch.core.records import EARLIEST_UTC, LATEST_UTC, FrameRecord, is_utc

log = logging.getLogger(__name__)

# In seconds. Times that follow the computer's clock are set again once they have been this far
# from it for so long. Less is the delay in the buffers, or a clock that is only briefly wrong.
SLACK, PATIENCE = 0.5, 2.0
# A clock that gains this much more than has really passed has jumped.
WILD = 60.0


class Clock:
    """UTC for a stream. `counted` is always the time that the count of its samples gives."""

    def __init__(self, live: bool) -> None:
        self._live = live
        self._offset = 0.0  # from the radio's clock to UTC
        self._was_date = False
        self._last_gap = 0.0
        # How far the computer's clock was ahead, if the radio's own date is believed.
        self._disagreement: float | None = None
        self._arrived: float | None = None
        self._off_since = math.inf

    def read(self, stamp: float, counted: float, lost: float | None) -> float:
        """The time of a stamp, by which `lost` seconds are missing since the last, if any."""
        now, is_date = time.time(), is_utc(stamp)
        is_gap = lost is not None and is_date == self._was_date and 0 <= lost <= self._most_lost()
        self._was_date = is_date
        if is_gap and stamp + self._offset < LATEST_UTC:
            self._last_gap = lost or self._last_gap
            return stamp + self._offset
        # It is the first, or the radio's clock has been set, reset or upset.
        has_no_rival = lost is None or not self._live or now < EARLIEST_UTC
        if is_date and (has_no_rival or min(abs(stamp - now), abs(stamp - counted)) < WILD):
            self._offset, self._disagreement = 0.0, now - stamp
            if self._live and lost is None and abs(now - stamp) > WILD:
                log.warning(
                    "The radio's clock is %+.0f s from the computer's, and times follow the"
                    " radio's. Set the one that is wrong.",
                    stamp - now,
                )
        elif lost is None:
            self._offset = now - stamp
        else:
            # A clock that comes back shows that its last gap was none.
            self._offset = (counted if self._live else max(now, counted - self._last_gap)) - stamp
        return stamp + self._offset

    def correction(self, counted: float, is_stamped: bool) -> float:
        """What to add to a live stream's times, as more of it arrives. It is nearly always 0."""
        error, ticks = time.time() - counted, time.monotonic()
        pause, self._arrived = ticks - (self._arrived or ticks), ticks
        if self._disagreement is None:
            is_off = abs(error) > SLACK
        else:  # the radio may have had its date from the computer, before that was put right
            is_off = min(abs(error), abs(error - self._disagreement)) > WILD
        self._off_since = min(self._off_since, ticks) if is_off else math.inf
        # A pause explains the error at once, unless a stamp is about to.
        has_stalled = pause > 2 * SLACK and not is_stamped
        if not (is_off and (has_stalled or ticks - self._off_since >= PATIENCE)):
            return 0.0
        if abs(error) > WILD:
            log.info("Times move by %+.0f s, to the computer's clock.", error)
        self._offset += error
        self._disagreement, self._off_since = None, math.inf
        return error

    def _most_lost(self) -> float:
        if self._live and self._arrived:
            return time.monotonic() - self._arrived + WILD
        return math.inf


class StepFinder:
    """Tells a step of the clock, in a radio's records, from time that has really passed."""

    def __init__(self) -> None:
        self._sample, self._arrived = math.inf, 0.0

    def follows(self, record: FrameRecord) -> bool:
        """Whether it continues the last one, whatever its time says."""
        return record.live and (record.sample_start or 0) > self._sample

    def step_before(self, record: FrameRecord, elapsed: float) -> float:
        """The step in seconds, if the record's time is `elapsed` after the last one's."""
        follows, ticks = self.follows(record), time.monotonic()
        passed, self._arrived, self._sample = ticks - self._arrived, ticks, record.sample_start or 0
        return elapsed - passed if follows and not 0 < elapsed < passed + WILD else 0.0
