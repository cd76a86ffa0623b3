"""How soon each fault is named, and that healthy air raises none: python benchmarks/health.py [N]

Each of N places (24) has a receiver of its own, with 0.5 s of ambient air and 0.3 s in which
drones and heavy traffic join it. Those frames are played again and again, in random order. A fault
comes on frames that have not been played before it, and each gain step moves on to other frames.
"""

import logging
import math
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, repeat

import numpy as np

from dronewatch.core.records import LISTENING
from dronewatch.events.health import Health
from dronewatch.frames.condition import Condition
from dronewatch.frames.frame import Frame
from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.geometry import Geometry
from dronewatch.simulator import HARSH, Air, Transmitter, clutter

FREQ, LENGTH = 2.44e9, Geometry().samples / 20e6
PART, NORMAL_PARTS, BUSY_PARTS = 3, 3, 2  # frames, and so many of those
HEALTHY_SECONDS, LONGEST_WAIT = 50, 5
HEAVY = "wifi_video", "wifi_n_40mhz", "wifi_b", "bluetooth_data", "microwave_oven_50hz"
DRONES = {
    20e6: ("ocusync_video_20mhz", "analog_video_pal", "lightbridge_video", "elrs_2g4_500hz"),
    5e6: ("elrs_flrc_1000hz", "frsky_d16_fcc"),
}
rng = np.random.default_rng(2030)


class Place:
    def __init__(self, number: int) -> None:
        self.rate = 5e6 if number % 3 == 2 else 20e6
        self.geometry = Geometry(fft=round(256 * self.rate / 20e6), rate=self.rate)
        joining = *rng.choice(HEAVY, 2, replace=False), rng.choice(DRONES[self.rate])
        start = NORMAL_PARTS * PART * LENGTH
        links = [Transmitter(str(one), rng.uniform(10, 30), start) for one in joining]
        # A harsh receiver's noise is kept low enough for these links not to clip it.
        harsh = replace(HARSH, noise_dbfs=(-53, -47))
        air = Air(
            links + clutter(rng, FREQ, self.rate),
            rate=self.rate,
            freq=FREQ,
            seed=number,
            impairments=(True, harsh, True, False)[number % 4],
        )
        self.normal, self.busy = (
            air.read(parts * PART * self.geometry.samples)[0].reshape(parts, -1)
            for parts in (NORMAL_PARTS, BUSY_PARTS)
        )

    def frames(self, samples: np.ndarray) -> list[Frame]:
        framer = Framer(self.geometry, Run(None, 0, 0.0, self.rate, FREQ))
        return list(framer.feed(samples.ravel()))

    def faults(self) -> Iterator[tuple[str, np.ndarray]]:
        air = self.normal[-1]
        noise = rng.standard_normal(2 * len(air), np.float32).view(np.complex64) / math.sqrt(2)
        floor = math.sqrt(np.quantile(air[: 1 << 18].reshape(-1, 512).var(axis=1), 0.05))
        yield "zeros", np.zeros_like(air)
        yield "one buffer, repeated", np.resize(air[: 1 << 16], len(air))
        yield "overdriven", (air.view(np.float32) / floor).clip(-1, 1).view(np.complex64)
        for db in 10, 20, 30:
            yield f"noise {db} dB over the floor", air + floor * 10 ** (db / 20) * noise
        steps = np.arange(period := round(self.rate * 30e-6))
        sweep = np.exp(1j * np.pi * steps * (steps / period - 1)).astype(np.complex64)
        yield "a fast sweep 20 dB over it", air + floor * 10 * np.resize(sweep, len(air))


def playing(frames: list[Frame], seconds: float) -> Iterator[Frame]:
    return (frames[one] for one in rng.integers(len(frames), size=round(seconds / LENGTH)))


def states(frames: Iterable[Frame]) -> Iterator[str]:
    condition, health = Condition(), Health()
    for number, frame in enumerate(frames):
        origin = replace(frame.origin, sample_start=number * len(frame.samples))
        health.add_frame(condition.mark(frame._replace(origin=origin)).origin)
        health.update()
        yield health.state


def healthy(place: Place, reach_db: float) -> Iterator[Frame]:
    """Every 5 s the gain steps, to a level within so many dB, and the air may change."""
    for step in range(HEALTHY_SECONDS // 5):
        parts = (place.normal, place.busy)[rng.integers(2)]
        air = parts[step % len(parts)]
        yield from playing(place.frames(air * 10 ** (rng.uniform(-1, 1) * reach_db / 20)), 5)


def delay(seen: Iterable[str]) -> tuple[float, str]:
    faults = (((n + 1) * LENGTH, state) for n, state in enumerate(seen) if state != LISTENING)
    return next(faults, (math.inf, "none"))


def paced(share: float) -> Iterator[str]:
    """A radio that sends this share of its samples, after five good seconds, in uneven packets."""
    health, sent, before = Health(), 0.0, round(5 / LENGTH)
    for number, part in enumerate(islice(chain(repeat(1.0, before), repeat(share)), 2 * before)):
        now = number * LENGTH + rng.uniform(0, 0.02)
        if part:
            health.pace.add(part * LENGTH, sent := now)
        health.update(now - sent)
        if number >= before:
            yield health.state


def main(count: int) -> None:
    raised: dict[str, Counter[str]] = defaultdict(Counter)
    delays = defaultdict(list)
    for place in map(Place, range(count)):
        normal, busy = place.frames(place.normal), place.frames(place.busy)
        turns = chain.from_iterable(playing(one, HEALTHY_SECONDS / 4) for one in [normal, busy] * 2)
        for name, frames in {
            "normal air": playing(normal, HEALTHY_SECONDS),
            "busy air that comes and goes": turns,
            "that, with gain steps of up to 12 dB": healthy(place, 6),
            "that, with gain steps of up to 30 dB": healthy(place, 15),
        }.items():
            raised[name].update({*states(frames)} - {LISTENING})
        for name, samples in place.faults():
            before = list(playing(normal[:-PART], 3))
            seen = states(chain(before, playing(place.frames(samples), LONGEST_WAIT)))
            delays[name].append(delay(islice(seen, len(before), None)))
    for share in 0, 0.25, 0.9, 0.95, 2:
        delays[f"{share:.0%} of the samples"] = [delay(paced(share)) for _ in range(count)]

    print(f"Places that raise a fault, of {count}, in {count * HEALTHY_SECONDS / 60:g} minutes:")
    for name, found in raised.items():
        print(f"  {name}: {dict(found) or 'none'}")
    for name, found in delays.items():
        longest = max((seconds for seconds, _ in found if seconds < math.inf), default=math.nan)
        print(f"{name}: {dict(Counter(state for _, state in found))}, within {longest:.2f} s")
    frames = Place(0).frames(Place(0).busy)
    began = time.process_time()
    played = len(list(states(playing(frames, 60))))
    print(f"{1e3 * (time.process_time() - began) / played:.2f} ms for a frame at 20 MS/s")


if __name__ == "__main__":
    logging.disable()
    main(int(sys.argv[1]) if sys.argv[1:] else 24)
