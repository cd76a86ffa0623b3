"""What the user says about an input, and how that meets what the input says."""

import math
from dataclasses import dataclass, replace

import numpy as np

from dronewatch.errors import DronewatchError
from dronewatch.recordings.facts import Facts
from dronewatch.recordings.sample_types import FORMATS, USUAL_FORMATS

# Anything lower was meant in MHz or GHz. A centre of 0 is baseband.
LOWEST_RATE, LOWEST_FREQ, HIGHEST = 1e3, 1e4, 1e12


@dataclass(frozen=True)
class Hints:
    """The options --rate, --freq, --format and --channel. They supply what an input omits."""

    rate: float | None = None
    freq: float | None = None
    format: str | None = None
    channel: int | None = None

    def __post_init__(self) -> None:
        if self.rate is not None and not _is_rate(self.rate):
            raise DronewatchError(
                f"--rate {self.rate:g} is no sample rate. Give samples a second, as 20e6 or 20M."
            )
        if self.freq is not None and not _is_freq(self.freq):
            raise DronewatchError(
                f"--freq {self.freq:g} is no centre frequency. Give it in Hz, as 2.44e9 or 2440M."
            )
        if self.format is not None and self.format.lower() not in FORMATS:
            raise DronewatchError(
                f"--format {self.format} is no complex sample type. "
                f"Use {USUAL_FORMATS}, or a complex SigMF type such as ci16_be."
            )
        if self.channel is not None and self.channel < 0:
            raise DronewatchError(f"--channel {self.channel} is negative. Channels count from 0.")

    @property
    def component(self) -> np.dtype | None:
        return FORMATS[self.format.lower()] if self.format else None

    def filled_from(self, likely: Facts) -> "Hints":
        """With a rate and a centre that are too unsure to overrule an option."""
        rate = likely.rate if self.rate is None and _is_rate(likely.rate or 0) else self.rate
        freq = likely.freq if self.freq is None and _is_freq(likely.freq or 0) else self.freq
        return replace(self, rate=rate, freq=freq)

    def settle_rate(self, stated: float | None) -> float:
        """The sample rate of an input that states this one, or none."""
        if stated is not None and not _is_rate(stated):
            if self.rate is None:
                raise DronewatchError(
                    f"it says its sample rate is {stated:g}, which cannot be samples a second. "
                    "Give the rate with --rate, as 20e6 or 20M."
                )
            return self.rate
        if stated is None:
            if self.rate is None:
                raise DronewatchError("it does not say its sample rate. Give it with --rate.")
            return self.rate
        # Headers and file names round the rate to whole hertz.
        if self.rate is not None and not math.isclose(self.rate, stated, rel_tol=1e-6, abs_tol=0.5):
            raise DronewatchError(
                f"it says its sample rate is {stated:.10g}, but --rate says {self.rate:.10g}. "
                "Leave out --rate, or correct the recording."
            )
        return stated

    def settle_freq(self, stated: float | None, rate: float) -> float | None:
        """The centre frequency of a capture that states this one, or none."""
        # A centre whose band would reach below 0 Hz is no tuning: 0, or a number in kHz.
        if self.freq and (stated or 0) < rate / 2:
            return self.freq
        if stated is not None and _is_freq(stated):
            return stated
        if stated is not None and self.freq is None:
            raise DronewatchError(
                f"it says its centre frequency is {stated:g}, which cannot be in Hz. "
                "Give the centre with --freq, as 2.44e9 or 2440M."
            )
        return self.freq

    def settle_channel(self, channels: int) -> int:
        """Which of an input's channels to read."""
        if self.channel is None and channels > 1:
            raise DronewatchError(
                f"it has {channels} channels. Choose one with --channel (0 to {channels - 1})."
            )
        if self.channel is not None and self.channel >= channels:
            raise DronewatchError(
                f"it has no channel {self.channel}. "
                f"Channels count from 0, so --channel can be {channels - 1} at most."
            )
        return self.channel or 0


def _is_rate(rate: float) -> bool:
    return LOWEST_RATE <= rate <= HIGHEST


def _is_freq(freq: float) -> bool:
    return freq == 0 or LOWEST_FREQ <= freq <= HIGHEST
