"""What a link file says: channels, hopping, and the rhythms of its packets."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from dronewatch.simulator.base import Section
from dronewatch.simulator.modulators import Modulation

BAND_GAP_HZ = 100e6
"""Channels further apart than this belong to different bands."""


def _as_pair(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _in_order(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("write a range as [least, most]")
    return pair


# A range is written as [least, most], or as one number.
_PAIR, _ORDERED = BeforeValidator(_as_pair), AfterValidator(_in_order)
_Duration = Annotated[float, Field(ge=1e-6, le=0.2)]
_Chance = Annotated[float, Field(ge=1e-3, le=1)]
_Count = Annotated[int, Field(ge=1, le=10_000)]
Durations = Annotated[tuple[_Duration, _Duration], _PAIR, _ORDERED]
Chances = Annotated[tuple[_Chance, _Chance], _PAIR, _ORDERED]
Intervals = Annotated[tuple[PositiveFloat, PositiveFloat], _PAIR, _ORDERED]
Counts = Annotated[tuple[_Count, _Count], _PAIR, _ORDERED]


class Grid(Section):
    """Evenly spaced channel centres."""

    first_hz: PositiveFloat
    step_hz: PositiveFloat
    count: int = Field(ge=1, le=10_000)


class Hopping(Section):
    every: PositiveInt = 1
    channels: PositiveInt | None = None
    order: Literal["repeating", "random", "rising"] = "repeating"


class Packet(Section):
    modulation: Modulation
    duration_s: Durations
    gap_s: NonNegativeFloat = 0
    shift_hz: float = 0
    far_end: bool = False


class Rhythm(Section):
    """An exchange of packets that comes again after a period, or after an idle time."""

    packets: tuple[Packet, ...] = Field(min_length=1)
    period_s: Intervals | None = None
    idle_s: Intervals | None = None
    repeats: Counts = (1, 1)
    chance: Chances = (1, 1)
    far_end_every: PositiveInt | None = None

    @property
    def longest_s(self) -> float:
        return self.repeats[1] * sum(packet.gap_s + packet.duration_s[1] for packet in self.packets)

    @model_validator(mode="after")
    def _check_timing(self) -> "Rhythm":
        if (self.period_s is None) == (self.idle_s is None):
            raise ValueError("give either period_s or idle_s")
        if self.period_s and self.longest_s > self.period_s[0]:
            raise ValueError(f"the packets take up to {self.longest_s:g} s, more than period_s")
        return self


class Link(Section):
    """One mode of one radio link. docs/simulator.md describes every field."""

    name: str
    family: str = Field(min_length=1)
    kind: Literal["drone", "ambient"]
    description: str = ""
    channels: tuple[Grid | PositiveFloat, ...] = Field(min_length=1)
    hopping: Hopping | None = None
    rhythms: tuple[Rhythm, ...] = Field(min_length=1)
    partly_seen: bool = False
    prevalence: float = Field(default=0, ge=0, le=1)

    @model_validator(mode="after")
    def _check_hop_set(self) -> "Link":
        if self.hopping and (self.hopping.channels or 0) > len(self.centres_hz):
            raise ValueError(f"hopping asks for more than the {len(self.centres_hz)} channels")
        return self

    @cached_property
    def centres_hz(self) -> tuple[float, ...]:
        """The centre of every channel, in rising order."""
        centres: set[float] = set()
        for entry in self.channels:
            if isinstance(entry, Grid):
                centres.update(entry.first_hz + entry.step_hz * k for k in range(entry.count))
            else:
                centres.add(entry)
        return tuple(sorted(centres))

    @property
    def packets(self) -> list[Packet]:
        return [packet for rhythm in self.rhythms for packet in rhythm.packets]

    @cached_property
    def bandwidth_hz(self) -> float:
        """The bandwidth of the widest packet."""
        return max(packet.modulation.bandwidth for packet in self.packets)

    @property
    def bands(self) -> list[tuple[float, float]]:
        """The lower and upper edge of each band that the link uses, in Hz."""
        shifts = [packet.shift_hz for packet in self.packets]
        centres = np.unique(np.add.outer(self.centres_hz, shifts))
        groups = np.split(centres, np.flatnonzero(np.diff(centres) > BAND_GAP_HZ) + 1)
        half = self.bandwidth_hz / 2
        return [(float(group[0] - half), float(group[-1] + half)) for group in groups]

    @property
    def suggested_freq(self) -> float:
        """Where to tune: the middle channel of the lowest band."""
        top = self.bands[0][1]
        centres = [centre for centre in self.centres_hz if centre < top] or self.centres_hz
        return centres[len(centres) // 2]

    def channels_in_view(self, freq: float, rate: float) -> NDArray[np.float64]:
        """The channels that a view holds whole, or failing that, those that it overlaps."""
        centres = np.array(self.centres_hz)
        distance = np.abs(centres - freq)
        whole = distance <= (rate - self.bandwidth_hz) / 2
        overlapping = distance < (rate + self.bandwidth_hz) / 2
        return centres[whole if whole.any() and not self.partly_seen else overlapping]

    def fits(self, freq: float, rate: float) -> bool:
        """Whether a receiver at `freq` that takes `rate` samples a second can see the link."""
        return self.channels_in_view(freq, rate).size > 0

    def describe_bands(self) -> str:
        return ", ".join(f"{low / 1e6:.0f}-{high / 1e6:.0f}" for low, high in self.bands)
