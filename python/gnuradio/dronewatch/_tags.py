"""Follow a source's tags, to know each sample's time, rate and frequency."""

import logging
import math
import time
from dataclasses import replace
from typing import Any

import pmt
from gnuradio.dronewatch._upstream import Upstream

from dronewatch.events.clock import Clock
from dronewatch.frames.framer import Run
from dronewatch.recordings import Hints

log = logging.getLogger("dronewatch")

TAGS = ("dronewatch_run", "rx_time", "rx_rate", "rx_freq")
# Time stamps within this many items of the count are no gap.
TIME_SLACK = 2
RATE_SLACK = 0.01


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

    def __init__(self, run: Run, settle_time: float, samples_per_item: int, live: bool) -> None:
        self.run = run
        self.position = 0  # of the next sample, in its source
        self.overflows = 0
        self.upstream = Upstream()
        self._settle_time, self._samples_per_item = settle_time, samples_per_item
        self._stamp: tuple[int, int, float] | None = None  # position, seconds, fraction
        self._live, self._clock = live, Clock(live)
        # The rate and the centre at the source, and what the blocks since have made of them.
        self._tagged: dict[str, Any] = {}
        self._effect = self.upstream.effect()
        self._has_warned = False

    def follow(self, tags: dict[str, Any]) -> Run | None:
        if self.position and self.upstream.misplaces_tags:
            return None
        if "dronewatch_run" in tags:
            return self._take_over(Run(**tags["dronewatch_run"]))
        run, now, gap = self.run, self.run.time_at(self.position), False
        if "rx_time" in tags:
            now, gap = self._read_clock(*tags["rx_time"])
        elif "rx_rate" in tags:
            # A radio without a clock repeats its rate after an overflow.
            now, gap = max(time.time(), now), True
        is_first = "rx_rate" not in self._tagged
        freq, rate = self._tuning(tags)
        if is_first and not math.isclose(rate, run.rate_hz, rel_tol=RATE_SLACK):
            log.warning(
                "The source's tags give %g MS/s, and outrank samp_rate, which is %g. If they are"
                " stale, as behind a decimator in another flowgraph, put a Tag Gate first.",
                *(rate / 1e6, run.rate_hz / 1e6),
            )
        self.overflows += gap and self.position > 0 and (freq, rate) == (run.freq_hz, run.rate_hz)
        return self._restart(now, freq, rate, gap)

    def change(self, freq: float | None, rate: float) -> Run | None:
        return self._restart(self.run.time_at(self.position), freq, rate, gap=False)

    def follow_upstream(self) -> Run | None:
        """A resampler or a translating filter can be set anew, and sends no tag of ours."""
        if self.upstream.effect() == self._effect:
            return None
        return self.change(*self._tuning(self._tagged))

    def keep_time(self) -> Run | None:
        """For a radio, as its samples come."""
        now = self.run.time_at(self.position)
        error = self._clock.correction(now, is_stamped=self._stamp is not None)
        return self._restart(now + error, self.run.freq_hz, self.run.rate_hz, gap=error != 0)

    def _take_over(self, run: Run) -> Run:
        """One of our sources says all about its samples."""
        freq, rate = self._tuning({"rx_freq": run.freq_hz, "rx_rate": run.rate_hz})
        self.position = round(run.sample_start * rate / run.rate_hz)
        now = self._clock.read(run.time, run.time, None) if self._live else run.time
        self.run = Run(run.source, self.position, now, rate, freq)
        return self.run

    def _tuning(self, tags: dict[str, Any]) -> tuple[float | None, float]:
        """The centre and the rate at this block."""
        self._tagged |= tags
        self._effect = factor, shift = self.upstream.effect()
        freq, rate = self.run.freq_hz, self.run.rate_hz
        if "rx_freq" in tags and not self.upstream.mixer:
            freq = tags["rx_freq"] and tags["rx_freq"] + shift
        elif tags.get("rx_freq") and not (freq or self._has_warned):
            self._has_warned = True
            log.warning(
                "The centre frequency is unknown, because %s may have moved it from the source's."
                " Give it as center_freq.",
                self.upstream.mixer,
            )
        if "rx_rate" in tags and not self.upstream.hides_rate:
            rate = tags["rx_rate"] * factor
            # A resampler's ratio is rounded.
            if factor != 1 and math.isclose(rate, self.run.rate_hz, rel_tol=1e-6):
                rate = self.run.rate_hz
        return freq, rate

    def _read_clock(self, seconds: int, fraction: float) -> tuple[float, bool]:
        """The time in UTC, and whether samples were lost."""
        lost = self._seconds_lost(seconds, fraction)
        self._stamp = self.position, seconds, fraction
        now = self._clock.read(seconds + fraction, self.run.time_at(self.position), lost)
        return now, lost != 0

    def _seconds_lost(self, seconds: int, fraction: float) -> float | None:
        if self._stamp is None:
            return None
        position, last_seconds, last_fraction = self._stamp
        elapsed, rate = (seconds - last_seconds) + (fraction - last_fraction), self.run.rate_hz
        lost = elapsed - (self.position - position) / rate
        return 0 if abs(lost) * rate <= TIME_SLACK * self._samples_per_item else lost

    def _restart(self, now: float, freq: float | None, rate: float, gap: bool) -> Run | None:
        changed = (freq, rate) != (self.run.freq_hz, self.run.rate_hz)
        if not (gap or changed):
            return None
        Hints(rate)  # refuses what is no rate
        unsettled = max(self.run.sample_start - self.position, 0)
        # Samples from the old setting are still on their way when the tag arrives.
        if changed and self.position:
            items = round(self._settle_time * rate / self._samples_per_item)
            unsettled = items * self._samples_per_item
        start, now = self.position + unsettled, now + unsettled / rate
        self.run = replace(self.run, sample_start=start, time=now, rate_hz=rate, freq_hz=freq)
        return self.run
