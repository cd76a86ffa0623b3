import time
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pmt
from gnuradio.dronewatch._packets import Packet, PacketWriter

from dronewatch.frames.frame import EARLIEST_UTC
from dronewatch.frames.framer import Framer, Run
from dronewatch.model import read_manifest
from dronewatch.site import model_folder

TAGS = ("dronewatch_run", "rx_time", "rx_rate", "rx_freq")
# Time stamps within this many samples of the count are no gap.
TIME_SLACK = 2


class framer(PacketWriter):
    """I/Q in; spectrogram frames out, in dB above their noise, with the model's geometry."""

    def __init__(
        self,
        samp_rate: float = 20e6,
        center_freq: float = 0.0,
        model: str = "",
        settle_time: float = 0.005,
    ) -> None:
        super().__init__(np.complex64, np.float32)
        geometry = read_manifest(model_folder(model)).geometry
        self._framer = Framer(geometry, Run(None, 0, 0.0, float(samp_rate), center_freq or None))
        self._settle_time = settle_time
        self.samples_seen = 0
        self._unsettled = 0
        self._position = 0  # of the next sample, in its source
        self._stamp: tuple[int, int, float] | None = None  # position, seconds, fraction
        self._clock_offset = 0.0
        self._retune: float | None = None

    def set_center_freq(self, center_freq: float) -> None:
        """For a source that sends no `rx_freq` tag."""
        self._retune = center_freq

    def name_source(self, source: str) -> None:
        """Say what records should call a source that does not name itself, before the start."""
        self._framer.begin(replace(self._framer.run, source=source))

    def take(self, items: np.ndarray) -> Packet | None:
        count = min(len(items), self._unsettled or self._framer.missing)
        here, tags = self.nitems_read(0), {}
        for tag in self.get_tags_in_window(0, 0, count):
            if (key := pmt.write_string(tag.key)) in TAGS:
                if tag.offset == here:
                    tags[key] = pmt.to_python(tag.value)
                else:
                    count = min(count, tag.offset - here)
        if "dronewatch_run" in tags:
            self._framer.begin(Run(**tags["dronewatch_run"]))
            self._position = self._framer.run.sample_start
        elif tags:
            self._follow_radio(tags)
        if self._retune is not None:
            freq, self._retune = self._retune, None
            self._restart(self._now(), freq, self._framer.run.rate_hz, gap=False)

        frames = []
        if self._unsettled:
            count = min(count, self._unsettled)
            self._unsettled -= count
        else:
            frames = list(self._framer.feed(items[:count]))
        self._position += count
        self.samples_seen += count
        self.consume(0, count)
        if not frames:
            return None
        ((origin, levels),) = frames
        header = pmt.to_pmt({**asdict(origin), "rows": len(levels), "columns": levels.shape[1]})
        return Packet(header, levels.ravel())

    def _now(self) -> float:
        return self._framer.run.time_at(self._position)

    def _follow_radio(self, tags: dict[str, Any]) -> None:
        run, now, gap = self._framer.run, self._now(), False
        if "rx_time" in tags:
            seconds, fraction = tags["rx_time"]
            lost = self._samples_lost(seconds, fraction)
            # A clock that goes back was reset, so it is matched to the computer's again.
            if self._stamp is None or lost < -TIME_SLACK:
                earliest = max(time.time(), now) if self._stamp else time.time()
                self._clock_offset = 0 if seconds > EARLIEST_UTC else earliest - seconds - fraction
            now = self._clock_offset + seconds + fraction
            gap = self._stamp is None or abs(lost) > TIME_SLACK
            self._stamp = (self._position, seconds, fraction)
        elif "rx_rate" in tags:
            # A radio without a clock repeats its rate after an overflow.
            now, gap = time.time(), True
        self._restart(now, tags.get("rx_freq", run.freq_hz), tags.get("rx_rate", run.rate_hz), gap)

    def _samples_lost(self, seconds: int, fraction: float) -> float:
        if self._stamp is None:
            return 0
        position, last_seconds, last_fraction = self._stamp
        elapsed = (seconds - last_seconds) + (fraction - last_fraction)
        return elapsed * self._framer.run.rate_hz - (self._position - position)

    def _restart(self, now: float, freq: float | None, rate: float, gap: bool) -> None:
        run = self._framer.run
        retuned = freq != run.freq_hz
        if gap or retuned or rate != run.rate_hz:
            # Samples from the old frequency are still on their way when the tag arrives.
            if retuned and self._position:
                self._unsettled = round(self._settle_time * rate)
            start, now = self._position + self._unsettled, now + self._unsettled / rate
            self._framer.begin(
                replace(run, sample_start=start, time=now, rate_hz=rate, freq_hz=freq)
            )
