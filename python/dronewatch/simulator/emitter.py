"""One transmitter at work: turns its schedule into the samples that reach the receiver."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dronewatch.errors import DronewatchError
from dronewatch.simulator.base import Samples, amplitude, fade
from dronewatch.simulator.catalogue import draw_link, link_of, uplink_of
from dronewatch.simulator.link import Packet
from dronewatch.simulator.propagation import Propagation
from dronewatch.simulator.receiver import Receiver
from dronewatch.simulator.schedule import Slot, choose_channels, schedule
from dronewatch.simulator.transmitter import Transmitter
from dronewatch.simulator.waveform import CONTENTS, make_waveform, ringing

CLOCK_ERROR = 20e-6
FAR_END_DB = (-15, 0)


@dataclass(frozen=True)
class Burst:
    """The truth about one packet. Its edges are absolute, and clipped to the receiver's view."""

    link: str
    family: str
    kind: str
    sample_start: int
    sample_count: int
    freq_low_hz: float
    freq_high_hz: float
    snr_db: float
    share: float = 1  # of its width, that is in view

    @property
    def sample_stop(self) -> int:
        return self.sample_start + self.sample_count


class Arrival(NamedTuple):
    """A burst with its samples, which start a little before it does."""

    burst: Burst
    start: int
    samples: Samples


class Emitter:
    """Emitters with the same `beat`, which is a seed, share a clock and keep in step."""

    def __init__(
        self, transmitter: Transmitter, receiver: Receiver, rng: Generator, beat: int | None = None
    ) -> None:
        self._transmitter, self._receiver, self._rng = transmitter, receiver, rng
        link = link_of(transmitter)
        in_view = link.channels_in_view(receiver.freq, receiver.rate)
        if not in_view.size:
            raise DronewatchError(
                f"{link.name} uses {link.describe_bands()} MHz, and has no channel in a view of "
                f"{receiver.rate / 1e6:g} MHz around {receiver.freq / 1e6:g} MHz. "
                f"Tune to {link.suggested_freq / 1e6:g} MHz "
                f"(--freq {link.suggested_freq / 1e6:g}e6)."
            )
        self._link = link = draw_link(link, rng)
        channels = choose_channels(link, in_view, rng)
        shared = None if beat is None else np.random.default_rng(beat)
        self._clock = 1 + bool(receiver.limits) * (shared or rng).uniform(-CLOCK_ERROR, CLOCK_ERROR)
        self._far_end_db = rng.uniform(*FAR_END_DB)
        self._first_content = int(rng.integers(CONTENTS))

        # Echoes favour some channels over others, but leave the mean SNR as it was asked for.
        self._path = Propagation(rng, receiver.limits)
        offsets = np.array(channels) - receiver.freq
        self._mean_gain = float(self._path.gain(offsets, link.bandwidth_hz).mean())
        response = self._path.response(receiver.offsets_hz) / math.sqrt(self._mean_gain)
        self._response = (response * receiver.response).astype(np.complex64)

        self._lead = max(ringing(packet.modulation, receiver.rate) for packet in link.packets)
        self._slots = schedule(link, channels, rng, shared)
        self._next = next(self._slots)
        self._rendered: dict[tuple[Packet, int], Samples] = {}
        self._echo_db: dict[tuple[float, float], float] = {}

    def arrivals(self, until: int) -> Iterator[Arrival]:
        """The bursts not yet given out that can touch a sample before `until`."""
        horizon = min((until + self._lead) / self._receiver.rate, self._transmitter.stop)
        while (time := self._transmitter.start + self._next.time / self._clock) < horizon:
            slot, self._next = self._next, next(self._slots)
            if burst := self._describe(slot, time):
                yield self._arrive(burst, slot, time)

    def _describe(self, slot: Slot, time: float) -> Burst | None:
        """The part of a slot that is in view while the transmitter is on, if there is any."""
        link, transmitter = self._link, self._transmitter
        freq, rate = self._receiver.freq, self._receiver.rate
        centre, bandwidth = slot.centre_hz * self._clock, slot.packet.modulation.bandwidth
        low = max(centre - bandwidth / 2, freq - rate / 2)
        high = min(centre + bandwidth / 2, freq + rate / 2)
        first = round(max(time, transmitter.start) * rate)
        last = round(min(time + slot.duration, transmitter.stop) * rate)
        if low >= high or first >= last:
            return None
        snr_db = transmitter.snr_db + self._path.fading_db(time) + self._echo_gain_db(slot)
        snr_db += slot.far_end * self._far_end_db
        names, share = (link.name, link.family, link.kind), round((high - low) / bandwidth, 6)
        return Burst(*names, first, last - first, low, high, snr_db, share)

    def _echo_gain_db(self, slot: Slot) -> float:
        key = centre, bandwidth = slot.centre_hz, slot.packet.modulation.bandwidth
        if key not in self._echo_db:
            gain = self._path.gain(np.array(centre - self._receiver.freq), bandwidth)
            self._echo_db[key] = 10 * math.log10(gain / self._mean_gain)
        return self._echo_db[key]

    def _arrive(self, burst: Burst, slot: Slot, time: float) -> Arrival:
        receiver, modulator = self._receiver, slot.packet.modulation
        margin = ringing(modulator, receiver.rate)
        origin = round(time * receiver.rate)
        skipped = burst.sample_start - origin
        samples = self._render(slot)[skipped : skipped + burst.sample_count + 2 * margin]

        level = amplitude(burst.snr_db - self._echo_gain_db(slot))  # the response holds the echoes
        level *= math.sqrt(receiver.noise_density * modulator.bandwidth)
        samples = samples * cmath.rect(level, 2 * math.pi * self._rng.random())

        # A packet that is cut short fades over about a symbol, or it would click across the view.
        ramp = 2 * receiver.rate / min(modulator.bandwidth, receiver.rate / 8)
        if skipped:
            samples[:margin] *= fade(np.arange(margin, 0, -1) / ramp)
        if skipped + burst.sample_count < slot.packet.duration_s[1] * receiver.rate - 1:
            samples[-margin:] *= fade(np.arange(margin) / ramp)
        return Arrival(burst, burst.sample_start - margin, samples)

    def _render(self, slot: Slot) -> Samples:
        """The slot's packet at its full length, at unit power, on its channel."""
        packet, receiver, hops = slot.packet, self._receiver, self._link.hopping is not None
        variety = CONTENTS if hops else packet.modulation.variety
        content = (self._first_content + int(self._rng.integers(variety))) % CONTENTS
        samples = self._rendered.get((packet, content))
        if samples is None:
            duration = packet.duration_s[1]
            waveform = make_waveform(packet.modulation, duration, content, receiver.rate)
            offset = (slot.centre_hz * self._clock - receiver.freq) / receiver.rate
            samples = waveform.render(offset, self._response)
            if not hops:
                self._rendered[packet, content] = samples
        return samples


def both_ends(transmitter: Transmitter, receiver: Receiver, rng: Generator) -> list[Emitter]:
    """A transmitter's emitter, and then its controller's if that is asked for and in view."""
    uplink = uplink_of(transmitter, rng)
    if uplink is None or not link_of(uplink).fits(receiver.freq, receiver.rate):
        return [Emitter(transmitter, receiver, rng)]
    beat, uplink_rng = int(rng.integers(2**32)), np.random.default_rng(rng.integers(2**32))
    return [Emitter(transmitter, receiver, rng, beat), Emitter(uplink, receiver, uplink_rng, beat)]
