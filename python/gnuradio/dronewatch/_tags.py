"""Follow a source's tags, to know each sample's time, rate and frequency."""

import time
from dataclasses import replace
from typing import Any

import pmt

from dronewatch.core.records import EARLIEST_UTC
from dronewatch.frames.framer import Run

TAGS = ("dronewatch_run", "rx_time", "rx_rate", "rx_freq")
# Time stamps within this many items of the count are no gap.
TIME_SLACK = 2


def read_tags(block: Any, count: int) -> tuple[dict[str, Any], int]:
    """The tags on a block's next item, and how many of `count` items come before any others."""
    here, tags = block.nitems_read(0), {}
    for tag in block.get_tags_in_window(0, 0, count):
        if (key := pmt.write_string(tag.key)) in TAGS:
            if tag.offset == here:
                tags[key] = pmt.to_python(tag.value)
            else:
                count = min(count, tag.offset - here)
    return tags, count


class TagFollower:
    """Each method returns the run that now begins, or None if the last one goes on."""

    def __init__(self, run: Run, settle_time: float, samples_per_item: int) -> None:
        self.run = run
        self.position = 0  # of the next sample, in its source
        self.overflows = 0
        self._settle_time, self._samples_per_item = settle_time, samples_per_item
        self._stamp: tuple[int, int, float] | None = None  # position, seconds, fraction
        self._clock_offset = 0.0

    def follow(self, tags: dict[str, Any]) -> Run | None:
        if "dronewatch_run" in tags:
            self.run = Run(**tags["dronewatch_run"])
            self.position = self.run.sample_start
            return self.run
        run, now, gap = self.run, self.run.time_at(self.position), False
        if "rx_time" in tags:
            now, gap = self._read_clock(*tags["rx_time"])
        elif "rx_rate" in tags:
            # A radio without a clock repeats its rate after an overflow.
            now, gap = max(time.time(), now), True
        freq, rate = tags.get("rx_freq", run.freq_hz), tags.get("rx_rate", run.rate_hz)
        self.overflows += gap and self.position > 0 and (freq, rate) == (run.freq_hz, run.rate_hz)
        return self._restart(now, freq, rate, gap)

    def retune(self, freq: float) -> Run | None:
        return self._restart(self.run.time_at(self.position), freq, self.run.rate_hz, gap=False)

    def _read_clock(self, seconds: int, fraction: float) -> tuple[float, bool]:
        """The time in UTC, and whether samples were lost."""
        lost, slack = self._samples_lost(seconds, fraction), TIME_SLACK * self._samples_per_item
        first, self._stamp = self._stamp is None, (self.position, seconds, fraction)
        # A clock that goes back was reset, so it is matched to the computer's again.
        if first or lost < -slack:
            earliest = time.time() if first else max(time.time(), self.run.time_at(self.position))
            self._clock_offset = 0 if seconds > EARLIEST_UTC else earliest - seconds - fraction
        return self._clock_offset + seconds + fraction, first or abs(lost) > slack

    def _samples_lost(self, seconds: int, fraction: float) -> float:
        if self._stamp is None:
            return 0
        position, last_seconds, last_fraction = self._stamp
        elapsed = (seconds - last_seconds) + (fraction - last_fraction)
        return elapsed * self.run.rate_hz - (self.position - position)

    def _restart(self, now: float, freq: float | None, rate: float, gap: bool) -> Run | None:
        retuned = freq != self.run.freq_hz
        if not (gap or retuned or rate != self.run.rate_hz):
            return None
        unsettled = max(self.run.sample_start - self.position, 0)
        # Samples from the old frequency are still on their way when the tag arrives.
        if retuned and self.position:
            items = round(self._settle_time * rate / self._samples_per_item)
            unsettled = items * self._samples_per_item
        start, now = self.position + unsettled, now + unsettled / rate
        self.run = replace(self.run, sample_start=start, time=now, rate_hz=rate, freq_hz=freq)
        return self.run
