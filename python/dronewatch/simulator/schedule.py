"""When, and on which channel, a transmitter sends each packet."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dronewatch.simulator.link import Link, Packet, Rhythm

FIRST_BURST_S = 0.04
"""A drone link with a longer period than this starts within this time, not at a random phase."""


class Slot(NamedTuple):
    time: float
    duration: float
    centre_hz: float
    packet: Packet
    far_end: bool


def choose_channels(link: Link, in_view: NDArray[np.float64], rng: Generator) -> list[float]:
    """One transmitter's channels in hopping order, at least one of them in view."""
    seen = float(rng.choice(in_view))
    if link.hopping is None:
        return [seen]
    plans = [plan for plan in link.plans if seen in plan]
    channels = list(plans[rng.integers(len(plans))])
    if link.hopping.channels:
        # One from each part of the band, because real hop sets keep their channels apart.
        parts = np.array_split(np.array(channels), link.hopping.channels)
        channels = [seen if seen in part else float(rng.choice(part)) for part in parts]
    if link.hopping.order == "rising":
        return np.roll(channels, rng.integers(len(channels))).tolist()
    return rng.permutation(channels).tolist()


def schedule(
    link: Link, channels: list[float], rng: Generator, beat: Generator | None = None
) -> Iterator[Slot]:
    """Endless slots in order of time. They begin before time 0, to pass it at a random phase.

    Links whose `beat` generators are alike start their periods together.
    """
    hops = _hops(link, channels, rng)
    timers = [_Timer(link, rhythm, rng, beat) for rhythm in link.rhythms]
    time = -math.inf
    while True:
        timer = min(timers, key=lambda timer: timer.due)
        rhythm = timer.rhythm
        time = began = max(time, timer.due)  # a link never talks over itself
        sent = rng.random() < timer.chance
        for packet in rhythm.packets * int(rng.integers(*rhythm.repeats, endpoint=True)):
            time = max(time + packet.gap_s, began + packet.at_s)
            delay, duration = _fill(packet, rng)
            time += delay
            centre_hz = next(hops) + packet.shift_hz
            if sent:
                yield Slot(time, duration, centre_hz, packet, packet.far_end != timer.swapped)
            time += duration
        timer.advance(time, rng)


def _fill(packet: Packet, rng: Generator) -> tuple[float, float]:
    """How late a packet starts, and how long it lasts."""
    if packet.slot_s is None:
        return 0, log_uniform(packet.duration_s, rng)
    least, most = (round(length / packet.slot_s) for length in packet.duration_s)
    slots = int(rng.integers(least, most, endpoint=True))
    return int(rng.integers(most - slots, endpoint=True)) * packet.slot_s, slots * packet.slot_s


class _Timer:
    """One transmitter's progress through one rhythm."""

    def __init__(self, link: Link, rhythm: Rhythm, rng: Generator, beat: Generator | None) -> None:
        self.rhythm = rhythm
        self.chance = log_uniform(rhythm.chance, rng)
        # A moment at which a period starts. It is drawn first, so the period's draw cannot move it.
        origin = beat.random() if beat else None
        self._period = log_uniform(rhythm.period_s, beat or rng) if rhythm.period_s else 0
        self._turn = int(rng.integers(rhythm.far_end_every or 1))
        cycle = rhythm.idle_s[1] + rhythm.longest_s if rhythm.idle_s else self._period
        if origin is not None:
            self.due = origin % cycle - cycle
        elif link.kind == "drone" and cycle > FIRST_BURST_S:
            self.due = rng.uniform(0, FIRST_BURST_S)
        else:
            self.due = -rng.uniform(0, cycle * (link.hopping.every if link.hopping else 1))

    @property
    def swapped(self) -> bool:
        """Whether the two ends change places in this exchange."""
        every = self.rhythm.far_end_every
        return every is not None and self._turn % every == 0

    def advance(self, now: float, rng: Generator) -> None:
        self._turn += 1
        idle_s = self.rhythm.idle_s
        self.due = now + log_uniform(idle_s, rng) if idle_s else self.due + self._period


def _hops(link: Link, channels: list[float], rng: Generator) -> Iterator[float]:
    """The channel of each packet in turn."""
    hopping = link.hopping
    while True:
        for channel in channels:
            yield from itertools.repeat(channel, hopping.every if hopping else 1)
        if hopping and hopping.order == "random":
            channels = rng.permutation(channels).tolist()


def log_uniform(limits: tuple[float, float], rng: Generator) -> float:
    least, most = limits
    return least if least == most else least * (most / least) ** rng.random()
