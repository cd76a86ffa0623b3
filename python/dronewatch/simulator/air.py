"""The sum of all transmitters, as one receiver samples it."""

import math
from collections.abc import Sequence

import numpy as np

from dronewatch.errors import DronewatchError
from dronewatch.simulator.base import Samples
from dronewatch.simulator.emitter import Arrival, Burst, both_ends
from dronewatch.simulator.impairments import USUAL, Impairments
from dronewatch.simulator.receiver import BLOCK, Receiver
from dronewatch.simulator.transmitter import Transmitter

RATES = (100e3, 500e6)


class Air:
    """An endless stream of samples, with the truth about what is in it.

    A seed gives the same samples however the reads are cut. `position` is the next sample's index.
    """

    def __init__(
        self,
        transmitters: Sequence[Transmitter],
        *,
        rate: float = 20e6,
        freq: float = 2.44e9,
        seed: int = 0,
        impairments: Impairments | bool = True,
        gain_steps_per_s: float = 0,
    ) -> None:
        if not RATES[0] <= rate <= RATES[1]:
            raise DronewatchError(
                f"The sample rate must be from {RATES[0] / 1e6:g}e6 to {RATES[1] / 1e6:g}e6 "
                f"samples a second, not {rate:g}."
            )
        for name, value in ("frequency", freq), ("seed", seed), ("step rate", gain_steps_per_s):
            if not 0 <= value < math.inf:
                raise DronewatchError(f"The {name} must be finite and at least 0, not {value:g}.")
        self.transmitters = tuple(transmitters)
        self.rate, self.freq, self.seed = float(rate), float(freq), seed
        self.position = 0

        # With a generator each, one more transmitter at the end leaves all the others as they were.
        seeds = np.random.SeedSequence(seed).spawn(1 + len(self.transmitters))
        receiver_rng, *rngs = map(np.random.default_rng, seeds)
        limits = USUAL if impairments is True else impairments or None
        self._receiver = Receiver(self.freq, self.rate, receiver_rng, limits, gain_steps_per_s)
        self._emitters = [
            emitter
            for transmitter, rng in zip(self.transmitters, rngs, strict=True)
            for emitter in both_ends(transmitter, self._receiver, rng)
        ]
        self._unread: Samples = np.empty(0, np.complex64)
        self._arrivals: list[Arrival] = []
        self._bursts: list[Burst] = []

    def read(self, count: int) -> tuple[Samples, list[Burst]]:
        """The next `count` samples, and every burst that overlaps them, in order of start."""
        if count < 0:
            raise DronewatchError(f"Cannot read {count} samples. Ask for 0 or more.")
        samples = np.empty(count, np.complex64)
        filled = 0
        while filled < count:
            if not self._unread.size:
                self._unread = self._make_block(self.position + filled)
            part, self._unread = self._unread[: count - filled], self._unread[count - filled :]
            samples[filled : filled + part.size] = part
            filled += part.size
        self.position += count

        bursts = [burst for burst in self._bursts if count and burst.sample_start < self.position]
        self._bursts = [burst for burst in self._bursts if burst.sample_stop > self.position]
        return samples, sorted(bursts, key=lambda burst: burst.sample_start)

    def _make_block(self, start: int) -> Samples:
        stop = start + BLOCK
        for emitter in self._emitters:
            for arrival in emitter.arrivals(stop):
                self._arrivals.append(arrival)
                self._bursts.append(arrival.burst)

        block = self._receiver.noise()
        for _, first, samples in self._arrivals:
            low, high = max(first, start), min(first + samples.size, stop)
            if low < high:
                block[low - start : high - start] += samples[low - first : high - first]
        self._arrivals = [one for one in self._arrivals if one.start + one.samples.size > stop]
        self._receiver.digitise(block)
        return block
