"""Made-up kinds of emitter. Time is in rows and frequency in bins, so no radio is implied."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import Generator


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * math.exp(rng.random() * math.log(high / low))


def maybe(rng: Generator, chance: float, value: float, otherwise: float = 0.0) -> float:
    return value if rng.random() < chance else otherwise


@dataclass(frozen=True)
class BurstDesign:
    """A link whose symbols are too fast to see: bursts of one spectral shape."""

    width: float
    squareness: float  # 2 is Gaussian; large is a brick wall
    ears: float  # where two tones stand, as a share of the half width
    ear_gain: float
    notch: float  # how deep the empty centre of an OFDM signal looks
    speckle: float  # 1 for OFDM, less for a constant envelope
    sweep: float  # the share of the width that a chirp or FM carrier crosses visibly
    sweep_period: float
    head: float  # the share of a burst that is a narrower preamble
    mottle: float  # how much its spectrum changes from moment to moment, as analogue video's does
    sidebands: float  # their level, and their place in half widths
    sideband_at: float
    rhythm: Literal["periodic", "traffic", "continuous"]
    period: float
    slots: tuple[tuple[float, float], ...]  # (start, length), as shares of the period
    reply_db: float  # how much weaker the later slots can be, if the other end sends them
    jitter: float
    skip: float
    channels: int
    hop_span: float  # in widths of the frame
    dwell: int
    steps: bool  # to the next channel, and not at random

    @classmethod
    def draw(cls, rng: Generator, columns: int) -> "BurstDesign":
        hops = rng.random() < 0.55
        width = (
            log_uniform(rng, 0.9, 0.35 * columns) if hops else log_uniform(rng, 3, 0.93 * columns)
        )
        width = maybe(rng, 0.0 if hops else 0.45, rng.uniform(0.15, 1.0) * columns, width)
        chance = rng.random() * (0.92 if hops or not 10 < width < 0.9 * columns else 1.0)
        period = log_uniform(rng, 5, 220 if hops else maybe(rng, 0.25, 1500, 200))
        shares = rng.dirichlet(np.full(rng.choice([1, 1, 1, 1, 2, 2, 3]), 3.0))
        duty = log_uniform(rng, min(0.8 * len(shares) / period, 0.3), 0.92)
        duty = maybe(rng, 0.5, rng.uniform(0.1, 0.9), duty) * min(1.0, 250 / period)
        starts = np.cumsum(shares) - shares
        return cls(
            width=width,
            squareness=log_uniform(rng, 2, 6) if rng.random() < 0.45 else log_uniform(rng, 8, 100),
            ears=rng.uniform(0, 0.9),
            ear_gain=maybe(rng, 0.3, log_uniform(rng, 0.7, 20)),
            notch=maybe(rng, 0.4 * (width > 12), rng.uniform(0.3, 1)),
            speckle=maybe(rng, 0.5, 1.0, rng.uniform(0.1, 1)),
            sweep=maybe(rng, 0.18, rng.uniform(0.3, 0.95)),
            sweep_period=log_uniform(rng, 1.3, 10 + width),
            head=maybe(rng, 0.15, rng.uniform(0.1, 0.35)),
            mottle=maybe(rng, 0.12, rng.uniform(0.2, 1.2)),
            sidebands=maybe(rng, 0.12, log_uniform(rng, 0.002, 0.1)),
            sideband_at=rng.uniform(1.4, 4),
            rhythm="periodic" if chance < 0.7 else "traffic" if chance < 0.92 else "continuous",
            period=period,
            slots=tuple(zip(starts, shares * duty * rng.uniform(0.5, 1, len(shares)), strict=True)),
            reply_db=maybe(rng, 0.5, 12),
            jitter=maybe(rng, 0.2, rng.uniform(0.02, 0.2)),
            skip=maybe(rng, 0.25, rng.uniform(0, 0.4)),
            channels=int(log_uniform(rng, 2, 100)) if hops else 1,
            hop_span=maybe(rng, 0.5, rng.uniform(2, 4.5), rng.uniform(0.3, 1.2)),
            dwell=int(rng.choice([1, 1, 1, 1, 2, 4])),
            steps=rng.random() < 0.12,
        )

    @classmethod
    def draw_small(cls, rng: Generator, columns: int) -> "BurstDesign":
        """As a link looks in a picture of a whole band: mostly hops of a few pixels."""
        design = cls.draw(rng, columns)
        if design.rhythm != "periodic" or (design.channels == 1 and rng.random() < 0.5):
            return replace(design, width=min(design.width, rng.uniform(0.05, 0.45) * columns))
        period = log_uniform(rng, 3.5, 60)
        shortest = min(length for _, length in design.slots) * period
        return replace(
            design,
            width=log_uniform(rng, 0.5, maybe(rng, 0.6, 5, 28)),
            period=period * min(max(0.8 / shortest, 1), 3),
            channels=int(log_uniform(rng, 8, 100)),
            hop_span=rng.uniform(0.3, 0.9),
            sweep=maybe(rng, 0.5, design.sweep),
            skip=maybe(rng, 0.5, design.skip),
        )

    def sibling(self, rng: Generator) -> "BurstDesign":
        """Another maker's link, which differs in one respect."""
        shrink = 1 / log_uniform(rng, 1.07, 1.6)
        shorter = tuple((start, length * shrink) for start, length in self.slots)
        look = BurstDesign.draw(rng, 256)
        siblings = [
            replace(self, width=max(0.5, (self.width + 2) * shrink - 2)),
            replace(self, squareness=look.squareness, ears=look.ears, ear_gain=look.ear_gain),
            replace(self, slots=shorter),
            replace(self, period=self.period * shrink),
            replace(self, period=self.period / shrink, slots=shorter),
            replace(self, slots=look.slots, dwell=look.dwell),
        ]
        return siblings[rng.integers(len(siblings) if self.rhythm == "periodic" else 2)]


@dataclass(frozen=True)
class KeyedDesign:
    """A link whose symbols can be seen: packets that key a carrier's amplitude or frequency."""

    coding: Literal["width", "position", "manchester", "plain"]
    unit: float  # the shortest pulse
    short: float  # the other two durations of the code, in units
    long: float
    shift: float  # between the two tones; 0 for on-off keying
    bits: int
    identity: int  # seeds the bits that every packet shares
    rise: float  # of a pulse, in rows
    preamble: int
    sync: float
    repeats: int
    pause: float

    @classmethod
    def draw(cls, rng: Generator) -> "KeyedDesign":
        shift = maybe(rng, 0.4, maybe(rng, 0.4, rng.uniform(15, 60), log_uniform(rng, 3, 60)))
        unit = log_uniform(rng, 0.05, 4) if shift else log_uniform(rng, 0.2, 4)
        short = log_uniform(rng, 1, 6)
        codings = (
            ["manchester", "plain"]
            if shift
            else ["width", "position"] * 2 + ["manchester", "plain"]
        )
        return cls(
            coding=rng.choice(codings),
            unit=unit,
            short=short,
            long=short * rng.uniform(1.6, 3),
            shift=shift,
            bits=int(log_uniform(rng, 16, 100) * max(1, 0.4 / unit)),
            identity=int(rng.integers(1 << 30)),
            rise=log_uniform(rng, 0.01, 0.3),
            preamble=int(maybe(rng, 0.5, log_uniform(rng, 4, 60))),
            sync=maybe(rng, 0.5, log_uniform(rng, 2, 20)),
            repeats=int(rng.choice([1, 1, 1, 2, 3, 6, 20])),
            pause=log_uniform(rng, 4, 200),
        )

    def sibling(self, rng: Generator) -> "KeyedDesign":
        factor = log_uniform(rng, 1.03, 1.5) ** rng.choice([-1, 1])
        look = KeyedDesign.draw(rng)
        other = replace(self, identity=look.identity, rise=look.rise)
        siblings = [
            replace(other, unit=self.unit * factor),
            replace(other, bits=int(self.bits * factor**2), sync=look.sync, preamble=look.preamble),
            replace(other, pause=look.pause, repeats=look.repeats, bits=int(self.bits * factor)),
        ]
        if self.coding == "position":
            siblings.append(other.with_longer_pulses(factor**2))
        if self.shift:
            siblings += [replace(other, shift=self.shift * min(factor, 1 / factor))] * 2
        if self.coding in ("width", "position"):
            siblings.append(replace(other, long=self.long * factor))
            siblings.append(replace(other, short=self.short * factor, long=self.long * factor))
        return siblings[rng.integers(len(siblings))]

    def with_longer_pulses(self, factor: float) -> "KeyedDesign":
        """The gaps stay as they were."""
        short, long, sync = (units / factor for units in (self.short, self.long, self.sync))
        return replace(self, unit=self.unit * factor, short=short, long=long, sync=sync)


MadeUp = BurstDesign | KeyedDesign


def draw_family(rng: Generator, size: int, founder: MadeUp) -> list[MadeUp]:
    """A design and its close relatives, which teach the encoder fine differences."""
    family = [founder]
    while len(family) < size:
        family.append(family[rng.integers(len(family))].sibling(rng))
    return family
