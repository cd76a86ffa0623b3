"""Open a radio from the text that a command was given, and hold it to what was asked.

Drivers coerce a setting that they cannot meet, or repeat it back and do something else. So each
one is checked against the radio's range, and then read back.
"""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gnuradio.dronewatch._soapy import Soapy
from gnuradio.dronewatch._usrp import Usrp

from dronewatch.errors import DronewatchError
from dronewatch.events.scanning import MISTUNING

log = logging.getLogger(__name__)

# Of the buffer after a radio, which rides out the chain's slow moments.
BUFFER_SECONDS, BUFFER_SAMPLES = 0.25, (1 << 16, 1 << 26)
RATE_SLACK = 0.05
NARROW_FILTER = 0.75  # of the rate
DRIVERS: dict[str, type[Usrp | Soapy]] = {"uhd": Usrp, "soapy": Soapy}


def buffer_for(rate: float) -> int:
    return min(max(round(BUFFER_SECONDS * rate), BUFFER_SAMPLES[0]), BUFFER_SAMPLES[1])


class Radio:
    """`rate` and `freq` are what it really does, once `set_rate` and `tune` have been called."""

    def __init__(self, source: str, device: Usrp | Soapy, lo_offset: float) -> None:
        self.source, self._device, self._lo_offset = source, device, lo_offset
        self.block = device.block
        self.input_type, self.command_port = device.input_type, device.command_port
        self.rate = self.freq = self._tuning_seconds = 0.0

    @classmethod
    def open(cls, source: str, lo_offset: float = 0) -> "Radio":
        if not math.isfinite(lo_offset):
            raise DronewatchError(f"--lo-offset {lo_offset:g} is no frequency. Give it in Hz.")
        driver, _, text = source.partition(":")
        pairs = (pair.partition("=") for pair in text.split(",") if pair.strip())
        arguments = {key.strip(): value.strip() for key, _, value in pairs}
        with _explained(
            f"Cannot open {source}",
            "Check the cable and the arguments. `dronewatch doctor` checks drivers and permissions,"
            f" and `{DRIVERS[driver].finder}` lists the radios.",
        ):
            return cls(source, DRIVERS[driver](arguments, lo_offset), lo_offset)

    @property
    def buffer_samples(self) -> int:
        return buffer_for(self.rate)

    @property
    def bandwidth(self) -> float:
        """Of its analogue filter, or 0 if it does not say."""
        return self._device.bandwidth

    @property
    def latency(self) -> float:
        """Seconds of the old frequency that can still be in the driver after a retune."""
        # Samples queue while it tunes. USB holds only so many, but a network socket holds them all.
        return self._device.in_transit / self.rate or self._tuning_seconds

    def set_rate(self, asked: float | None, wanted: float) -> None:
        """If none is asked for, it takes the best that it can deliver near the wanted one."""
        with _explained(f"Cannot set the rate of {self.source}", "Change --rate, or drop it."):
            self.rate = self._device.set_rate(asked or self._device.rate_near(wanted))
        if asked and not math.isclose(self.rate, asked, rel_tol=RATE_SLACK):
            raise DronewatchError(
                f"{self.source} cannot run at {asked / 1e6:g} MS/s. The nearest is --rate"
                f" {self.rate / 1e6:g}e6; without --rate it chooses one that suits."
            )
        if self.rate > (1 + RATE_SLACK) * (sustained := self._device.sustained_rate):
            log.warning("Such a radio usually loses samples above %g MS/s.", sustained / 1e6)
        if 0 < self.bandwidth < NARROW_FILTER * self.rate:
            log.warning("The radio's filter passes only the middle %g MHz.", self.bandwidth / 1e6)
        self._check_lo_offset()
        self.block.set_min_output_buffer(0, self.buffer_samples)

    def _check_lo_offset(self) -> None:
        """Beyond the clock the band wraps round to its other edge, with no error."""
        clock, bandwidth = self._device.clock, self.bandwidth or math.inf
        room = max(min(clock, bandwidth) - self.rate, 0) / 2
        if abs(self._lo_offset) > room + 1:
            limit = (
                f"clock of {clock / 1e6:g}"
                if clock < bandwidth
                else f"filter of {bandwidth / 1e6:g}"
            )
            raise DronewatchError(
                f"At {self.rate / 1e6:g} MS/s, the radio's {limit} MHz leaves room for an offset of"
                f" {room / 1e6:g} MHz. Lower --lo-offset or --rate."
            )

    def check_reach(self, freq: float) -> None:
        low, high = self._device.freq_range
        # A HackRF says that it starts at 0 Hz, and so would take MHz for Hz.
        low = max(low, self.rate / 2)
        if not low <= freq <= high:
            meant = [f"{freq:g}e{power}" for power in (6, 9) if low <= freq * 10**power <= high]
            raise DronewatchError(
                f"{self.source} tunes from {low / 1e6:g} to {high / 1e6:g} MHz, and so not to "
                + (
                    f"{freq:g} Hz. Give the frequency in Hz, as in --freq {meant[0]}."
                    if meant
                    else f"{freq / 1e6:g} MHz. Choose another band, or another radio."
                )
            )

    def tune(self, freq: float, gain: float, antenna: str | None) -> None:
        self.check_reach(freq)
        with _explained(f"Cannot tune {self.source}", "Check --freq, --gain and --antenna."):
            started = time.monotonic()
            self.freq = self._device.tune(freq)
            self._tuning_seconds = time.monotonic() - started
            if antenna:
                self._device.set_antenna(antenna)
            self._set_gain(gain)
        if abs(self.freq - freq) > MISTUNING * self.rate:
            raise DronewatchError(
                f"{self.source} was asked for {freq / 1e6:g} MHz, and went to {self.freq / 1e6:g}."
                " Choose a frequency in its range, and drop any --lo-offset."
            )

    def _set_gain(self, gain: float) -> None:
        low, high = self._device.gain_range
        if low == high:  # it has no gain to set
            return
        if not low <= gain <= high:
            raise DronewatchError(
                f"{self.source} has no gain of {gain:g} dB. Give --gain from {low:g} to {high:g}."
            )
        self._device.set_gain(gain)


@contextmanager
def _explained(failure: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except (ImportError, LookupError, RuntimeError, ValueError) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise DronewatchError(f"{failure}: {cause}. {remedy}") from error
