"""What a link file says: channels, hopping, and the rhythms of its packets."""

import math
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ModelWrapValidatorHandler,
    PrivateAttr,
    model_validator,
)

from dronewatch.simulator.base import Section
from dronewatch.simulator.draws import draw, has_draws
from dronewatch.simulator.modulators import FmVideo, Fsk, Modulation

BAND_GAP_HZ = 100e6
"""Channels further apart than this belong to different bands."""

DRAWN_FIELDS = ("hopping", "rhythms", "uplink")
MOST_CHANNELS, MOST_PACKETS = 20_000, 10_000  # the second is of one exchange
MOST_SAMPLES = 50_000_000  # that a modulator makes for one packet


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
_Interval = Annotated[float, Field(ge=1e-9, le=3600)]
_Delay = Annotated[float, Field(ge=0, le=3600)]
_Frequency = Annotated[float, Field(gt=0, le=1e12)]
Durations = Annotated[tuple[_Duration, _Duration], _PAIR, _ORDERED]
Chances = Annotated[tuple[_Chance, _Chance], _PAIR, _ORDERED]
Intervals = Annotated[tuple[_Interval, _Interval], _PAIR, _ORDERED]
Counts = Annotated[tuple[_Count, _Count], _PAIR, _ORDERED]


class Grid(Section):
    """Evenly spaced channel centres."""

    first_hz: _Frequency
    step_hz: _Frequency
    count: int = Field(ge=1, le=10_000)

    @property
    def centres_hz(self) -> tuple[float, ...]:
        return tuple(self.first_hz + self.step_hz * k for k in range(self.count))


class Hopping(Section):
    every: _Count = 1
    channels: _Count | None = None
    order: Literal["repeating", "random", "rising"] = "repeating"
    plans: bool = False  # each grid is a region's or a band's, and a transmitter keeps to one


class Packet(Section):
    modulation: Modulation
    duration_s: Durations
    gap_s: _Delay = 0
    at_s: _Delay = 0  # its earliest start, from the start of the exchange
    slot_s: _Duration | None = None  # it fills whole slots, anywhere within its longest duration
    shift_hz: float = Field(default=0, ge=-1e12, le=1e12)
    far_end: bool = False

    @model_validator(mode="after")
    def _check_slots(self) -> "Packet":
        if self.slot_s and any(
            length < self.slot_s or abs(math.remainder(length, self.slot_s)) > 1e-9
            for length in self.duration_s
        ):
            raise ValueError("duration_s must be whole slots")
        return self

    @model_validator(mode="after")
    def _check_size(self) -> "Packet":
        """Of the arrays that it takes to make it."""
        modulation = self.modulation
        for name, value in modulation:
            for number in np.array(value, object).flat:
                most = 10**6 if isinstance(number, int) else 10**10
                if isinstance(number, int | float) and number and not 1e-9 <= abs(number) <= most:
                    raise ValueError(f"{name} is far out of range")
        if isinstance(modulation, Fsk) and modulation.deviation_hz > 1000 * modulation.baud:
            raise ValueError("deviation_hz is over 1000 times the baud")
        if isinstance(modulation, FmVideo) and not 10e-6 <= modulation.line_s <= 1e-3:
            raise ValueError("line_s is outside 10e-6 to 1e-3")
        if self.duration_s[1] * modulation.rate > MOST_SAMPLES:
            raise ValueError("duration_s is too long for so wide a packet")
        return self


class Rhythm(Section):
    """An exchange of packets that comes again after a period, or after an idle time."""

    packets: tuple[Packet, ...] = Field(min_length=1)
    period_s: Intervals | None = None
    idle_s: Intervals | None = None
    repeats: Counts = (1, 1)
    chance: Chances = (1, 1)
    far_end_every: _Count | None = None

    @property
    def longest_s(self) -> float:
        time = 0.0
        for packet in self.packets * self.repeats[1]:
            time = max(time + packet.gap_s, packet.at_s) + packet.duration_s[1]
        return time

    @model_validator(mode="after")
    def _check_timing(self) -> "Rhythm":
        if (self.period_s is None) == (self.idle_s is None):
            raise ValueError("give either period_s or idle_s")
        if len(self.packets) * self.repeats[1] > MOST_PACKETS:
            raise ValueError(f"an exchange has over {MOST_PACKETS:,} packets")
        if self.period_s and self.longest_s > self.period_s[0]:
            raise ValueError(f"the packets take up to {self.longest_s:g} s, more than period_s")
        return self


class Link(Section):
    """One mode of one radio link. docs/simulator.md describes every field.

    Where its file leaves values to be drawn, the fields hold the typical ones.
    """

    name: str
    family: str = Field(min_length=1)
    kind: Literal["drone", "ambient"]
    description: Annotated[str, BeforeValidator(lambda text: text or "")] = ""
    channels: tuple[Grid | _Frequency, ...] = Field(min_length=1)
    hopping: Hopping | None = None
    rhythms: tuple[Rhythm, ...] = Field(min_length=1)
    partly_seen: bool = False
    prevalence: float = Field(default=0, ge=0, le=1)
    uplink: str | None = None  # the link of its controller

    _to_draw: dict[str, Any] = PrivateAttr(default_factory=dict)

    @model_validator(mode="wrap")
    @classmethod
    def _keep_draws(cls, written: Any, validate: ModelWrapValidatorHandler["Link"]) -> "Link":
        if not isinstance(written, dict):
            return validate(written)
        to_draw = {key: written[key] for key in DRAWN_FIELDS if has_draws(written.get(key))}
        link = validate(written | draw(to_draw, None))
        link._to_draw = to_draw
        return link

    @model_validator(mode="after")
    def _check_hop_set(self) -> "Link":
        if sum(one.count if isinstance(one, Grid) else 1 for one in self.channels) > MOST_CHANNELS:
            raise ValueError(f"it has over {MOST_CHANNELS:,} channels")
        fewest = min(map(len, self.plans))
        if self.hopping and (self.hopping.channels or 0) > fewest:
            raise ValueError(f"hopping asks for more than the {fewest} channels")
        return self

    def drawn(self, rng: Generator) -> "Link":
        """The link as one transmitter sends it, with nothing left to draw."""
        if not self._to_draw:
            return self
        fields = {name: getattr(self, name) for name in Link.model_fields}
        return Link.model_validate(fields | draw(self._to_draw, rng))

    @cached_property
    def centres_hz(self) -> tuple[float, ...]:
        """The centre of every channel, in rising order."""
        return tuple(sorted({centre for entry in self.channels for centre in _centres(entry)}))

    @property
    def plans(self) -> list[tuple[float, ...]]:
        """The sets of channels, of which a hopper uses one."""
        if self.hopping and self.hopping.plans:
            return [_centres(entry) for entry in self.channels]
        return [self.centres_hz]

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


def _centres(entry: Grid | float) -> tuple[float, ...]:
    return entry.centres_hz if isinstance(entry, Grid) else (entry,)
