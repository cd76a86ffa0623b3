"""Modulators. Each makes baseband samples with random content, at a rate that suits it."""

import math
from abc import abstractmethod
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator
from scipy import fft, ndimage

from dronewatch.simulator.base import Samples, Section, amplitude, fade


class Modulator(Section):
    reach: ClassVar[float]
    """The width, in bandwidths, beyond which the transmit filter passes nothing."""

    variety: ClassVar[int] = 3
    """How many different contents a transmitter that stays on one channel alternates between."""

    @property
    @abstractmethod
    def bandwidth(self) -> float:
        """The width in Hz that labels and SNR refer to."""

    @property
    def rate(self) -> float:
        """The sample rate of `modulate`."""
        return self.reach * self.bandwidth

    @abstractmethod
    def modulate(self, count: int, rng: Generator) -> Samples:
        """One packet of `count` samples, at any level."""

    @model_validator(mode="after")
    def _check_bandwidth(self) -> "Modulator":
        if not 1e3 <= self.bandwidth <= 200e6:
            raise ValueError(f"a bandwidth of {self.bandwidth:g} Hz is outside 1 kHz to 200 MHz")
        return self

    def _frequency_modulate(self, offset_hz: NDArray[np.floating]) -> Samples:
        phase = _radians(np.cumsum(offset_hz) / self.rate)
        return (np.cos(phase) + 1j * np.sin(phase)).astype(np.complex64, copy=False)


class Ofdm(Modulator):
    """QPSK carriers on both sides of an empty centre."""

    type: Literal["ofdm"]
    carriers: int = Field(ge=2, le=32768, multiple_of=2)
    spacing_hz: PositiveFloat
    prefix: float = Field(ge=0, le=1)
    zadoff_chu: tuple[tuple[PositiveInt, PositiveInt], ...] = ()
    frame_symbols: PositiveInt | None = None  # after which the Zadoff-Chu symbols come again
    training_symbols: NonNegativeInt = 0
    empty_carriers: NonNegativeInt = 0  # more of them around the centre, which leaves two lobes
    headroom_db: float | None = Field(default=None, ge=0, le=40)  # of the amplifier

    reach = 1.4

    @property
    def bandwidth(self) -> float:
        return (self.carriers + 1) * self.spacing_hz

    @property
    def rate(self) -> float:
        return self._size * self.spacing_hz

    @property
    def _size(self) -> int:
        return 2 ** math.ceil(math.log2(self.reach * (self.carriers + 1)))

    def modulate(self, count: int, rng: Generator) -> Samples:
        prefix = round(self.prefix * self._size)
        symbols = math.ceil(count / (self._size + prefix))
        carrier = np.arange(self.carriers + 1) - self.carriers // 2
        grid = np.zeros((symbols, self._size), np.complex64)
        grid[:, carrier] = self._values(symbols, rng) * (
            2 * np.abs(carrier) > min(self.empty_carriers, self.carriers - 2)
        )
        bodies = fft.ifft(grid)
        samples = np.hstack([bodies[:, self._size - prefix :], bodies]).ravel()[:count]
        return samples if self.headroom_db is None else _compress(samples, self.headroom_db)

    def _values(self, symbols: int, rng: Generator) -> Samples:
        """Of each symbol's carriers."""
        index = np.arange(self.carriers + 1)
        values = _qpsk(rng, symbols * index.size).reshape(symbols, -1)
        values[: self.training_symbols] = 2 * values[0] * ((index - self.carriers // 2) % 4 == 0)
        for symbol, root in self.zadoff_chu:
            phase = np.pi * root * index * (index + 1) / index.size
            values[symbol - 1 :: self.frame_symbols or symbols] = np.exp(-1j * phase)
        return values


class Cellular(Ofdm):
    """An LTE or 5G downlink: blocks of 12 carriers by 14 symbols, of which users take some.

    What is always there is a sync signal in the middle, and in LTE pilots across the whole width.
    """

    type: Literal["cellular"]  # type: ignore[assignment]
    carriers: int = Field(ge=72, le=32768, multiple_of=12)
    prefix: float = Field(default=1 / 14, ge=0, le=1)
    load: float = Field(ge=0, le=1)  # the share of slots with a user
    pilots: bool = True
    sync_carriers: PositiveInt = 72
    sync_every: PositiveInt = 5  # slots
    boost_db: float = Field(default=3, ge=0, le=30)  # the most by which a user exceeds the pilots
    neighbours_db: float | None = Field(default=None, le=0)  # other cells, which fill the gaps

    variety = 8

    def _values(self, symbols: int, rng: Generator) -> Samples:
        slots, blocks = math.ceil(symbols / 14), self.carriers // 12
        gains = np.zeros((slots, 14, self.carriers + 1), np.float32)
        if self.neighbours_db is not None:
            gains += amplitude(self.neighbours_db) * rng.random((slots, 14, 1), np.float32)
        favourite = rng.random()  # a scheduler goes back to the blocks that a user hears best
        for slot in np.flatnonzero(rng.random(slots) < self.load):
            # A busy cell mostly fills the slot. A quiet one mostly sends a few blocks.
            width = blocks if rng.random() < self.load else math.ceil(blocks * rng.random() ** 3)
            first = 12 * int((blocks - width + 1) * rng.choice([favourite, rng.random()]))
            gains[slot, :, first : first + 12 * width] = amplitude(rng.uniform(-3, self.boost_db))
        if self.pilots:
            gains[:, 0, ::3] = gains[:, [4, 7, 11], ::6] = 1
        low = max(self.carriers - self.sync_carriers, 0) // 2
        gains[:: self.sync_every, 5:9, low : low + self.sync_carriers + 1] = 1
        grid = gains.reshape(-1, self.carriers + 1)[:symbols]
        # The first symbol is never empty, or a very short packet would have no power to scale.
        grid[0, ::12] = 1
        return grid * _qpsk(rng, grid.size).reshape(grid.shape)


class Ook(Modulator):
    """A carrier that is keyed on and off, two chips to a bit (Manchester code)."""

    type: Literal["ook"]
    chip_rate: PositiveFloat

    reach = 8.0  # cheap transmitters hardly filter

    @property
    def bandwidth(self) -> float:
        return 2 * self.chip_rate  # the main lobe

    def modulate(self, count: int, rng: Generator) -> Samples:
        chip = (np.arange(count) * self.chip_rate / self.rate).astype(int)
        bits = np.append(0, rng.integers(2, size=chip[-1] // 2))
        return (bits[chip // 2] == chip % 2).astype(np.complex64)


class Fsk(Modulator):
    """Two tones with continuous phase: GFSK with `bt`, MSK at a deviation of a quarter baud."""

    type: Literal["fsk"]
    baud: PositiveFloat
    deviation_hz: PositiveFloat
    bt: float | None = Field(default=None, ge=0.1)
    preamble_bits: NonNegativeInt = 32
    code_chips: int = Field(default=1, ge=1, le=4096)

    reach = 4.0

    @property
    def bandwidth(self) -> float:
        return 2 * self.deviation_hz + self.baud  # Carson's rule

    def modulate(self, count: int, rng: Generator) -> Samples:
        chip = (np.arange(count) * self.baud / self.rate).astype(int)
        bits = rng.choice([-1.0, 1.0], chip[-1] // self.code_chips + 1)
        preamble = bits[: self.preamble_bits]
        preamble[::2], preamble[1::2] = 1, -1
        tones = np.outer(bits, rng.choice([-1.0, 1.0], self.code_chips)).ravel()[chip]
        if self.bt:
            sigma_symbols = math.sqrt(math.log(2)) / (2 * math.pi * self.bt)
            tones = ndimage.gaussian_filter1d(tones, sigma_symbols * self.rate / self.baud)
        return self._frequency_modulate(self.deviation_hz * tones)


class Psk(Modulator):
    """One carrier with root-raised-cosine pulses, after an optional header of Bluetooth's GFSK."""

    type: Literal["psk"]
    baud: PositiveFloat
    phases: int = Field(default=4, ge=2, le=64)
    roll_off: float = Field(default=0.4, ge=0.05, le=1)
    header_bits: NonNegativeInt = 0

    reach = 2.0

    @property
    def bandwidth(self) -> float:
        return (1 + self.roll_off) * self.baud

    @property
    def rate(self) -> float:
        return 4 * self.baud

    def modulate(self, count: int, rng: Generator) -> Samples:
        pulses = np.zeros(count, np.complex64)
        turns = rng.integers(self.phases, size=pulses[::4].size) / self.phases
        pulses[::4] = 4 * np.exp(2j * np.pi * turns)
        beyond = (8 * np.abs(fft.fftfreq(count)) - 1 + self.roll_off) / (2 * self.roll_off)
        samples = fft.ifft(fft.fft(pulses) * np.sqrt(fade(beyond)))
        if self.header_bits:
            tones = np.repeat(rng.choice([-1.0, 1.0], self.header_bits), 4)[:count]
            tones = ndimage.gaussian_filter1d(tones, 1.06)  # a BT of 0.5
            samples[: tones.size] = self._frequency_modulate(0.16 * self.baud * tones)
        return samples


class Oqpsk(Modulator):
    """IEEE 802.15.4: half-sine chips on I and Q in turn, 32 of them for each four bits."""

    type: Literal["oqpsk"]
    chip_rate: PositiveFloat

    reach = 4.0

    @property
    def bandwidth(self) -> float:
        return 1.5 * self.chip_rate  # the main lobe

    def modulate(self, count: int, rng: Generator) -> Samples:
        first = np.array([0xD9C3522E >> shift & 1 for shift in range(31, -1, -1)]) * 2 - 1
        shifted = np.array([np.roll(first, 4 * symbol) for symbol in range(8)])
        sequences = np.concatenate([shifted, shifted * np.tile([1, -1], 16)])
        time = np.arange(count) * self.chip_rate / self.rate
        symbols = rng.integers(16, size=int(time[-1]) // 32 + 1)
        symbols[:8] = 0  # the preamble
        chips, pair = sequences[symbols].ravel(), 2 * (time // 2).astype(int)
        real = chips[pair] * np.abs(np.sin(np.pi / 2 * time))
        imaginary = chips[pair - 1 + 2 * (time % 2 >= 1)] * np.abs(np.cos(np.pi / 2 * time))
        return (real + 1j * imaginary).astype(np.complex64)


class Lora(Modulator):
    """Plain rising chirps, two sync chirps, 2.25 falling chirps, then shifted chirps of data."""

    type: Literal["lora"]
    bandwidth_hz: PositiveFloat
    spreading_factor: int = Field(ge=5, le=12)
    preamble_symbols: NonNegativeInt = 8

    reach = 3.0

    @property
    def bandwidth(self) -> float:
        return self.bandwidth_hz

    def modulate(self, count: int, rng: Generator) -> Samples:
        chips = 2**self.spreading_factor
        symbol = np.arange(count) * self.bandwidth_hz / (self.rate * chips)
        falling_from = self.preamble_symbols + 2
        data_from = falling_from + 2.25
        in_data = symbol >= data_from
        falling = (symbol >= falling_from) & ~in_data
        symbol[in_data] -= 0.25
        shifts = rng.integers(chips, size=int(symbol.max()) + 1) / chips
        shifts[: self.preamble_symbols] = 0
        shifts[falling_from : falling_from + 2] = 0
        shift = np.where(falling, 0, shifts[symbol.astype(int)])
        sweep = (symbol + shift) % 1 - 0.5
        return self._frequency_modulate(self.bandwidth_hz * np.where(falling, -sweep, sweep))


class Dsss(Modulator):
    """QPSK symbols, each spread by the same code."""

    type: Literal["dsss"]
    chip_rate: PositiveFloat
    code: tuple[Literal[-1, 1], ...] = Field(min_length=1)

    reach = 1.25

    @property
    def bandwidth(self) -> float:
        return 2 * self.chip_rate  # the main lobe

    @property
    def rate(self) -> float:
        return 4 * self.chip_rate

    def modulate(self, count: int, rng: Generator) -> Samples:
        symbol = np.repeat(np.array(self.code, np.float32), round(self.rate / self.chip_rate))
        return np.outer(_qpsk(rng, math.ceil(count / symbol.size)), symbol).ravel()[:count]


class FmVideo(Modulator):
    """One field of composite video that shows a random picture, as FM."""

    type: Literal["fm_video"]
    line_s: PositiveFloat
    active_s: PositiveFloat
    colour_hz: PositiveFloat
    swing_hz: PositiveFloat
    patches: int = Field(default=6, ge=1, le=200)  # of light and dark, across the picture
    brightness: float = Field(default=0.5, ge=0, le=1)
    contrast: float = Field(default=0.3, ge=0, le=2)
    grain: float = Field(default=0.05, ge=0, le=1)
    saturation: float = Field(default=0.08, ge=0, le=0.5)
    sound_hz: tuple[PositiveFloat, ...] = ()
    sound_db: float = Field(default=-27, le=-10)  # each sideband, against the carrier

    reach = 2.6
    variety = 1  # a scene changes little from one field to the next

    @property
    def bandwidth(self) -> float:
        return self.swing_hz + self.colour_hz

    def modulate(self, count: int, rng: Generator) -> Samples:
        sync, black, white = -0.5, -0.2, 0.5
        sync_s, colour_burst_s, front_porch_s = 4.7e-6, (5.4e-6, 7.8e-6), 1.5e-6
        field_sync_lines, blank_lines = slice(3, 6), 20
        pixel_s = 0.2e-6

        # The field is drawn as a raster, and then read out line by line.
        lines = math.ceil(count / self.rate / self.line_s)
        along = np.arange(0, self.line_s + pixel_s, pixel_s)
        across = (along + front_porch_s - self.line_s) / self.active_s + 1
        visible = (across >= 0) & (across < 1) & (np.arange(lines) >= blank_lines)[:, None]
        luma = black + visible * (white - black) * self._picture(visible.shape, rng)
        luma[:, along < sync_s] = luma[field_sync_lines, along < self.line_s - sync_s] = sync
        # The input is coupled through a capacitor, so the levels sag as the picture brightens.
        means = luma.mean(axis=1) - luma.mean()
        luma -= 0.3 * ndimage.gaussian_filter1d(means, lines / 16, mode="wrap")[:, None]
        chroma = self.saturation * visible * self._picture(visible.shape, rng)
        chroma[:, (along > colour_burst_s[0]) & (along < colour_burst_s[1])] = 0.1

        time = np.arange(count) / self.rate
        line = np.minimum(time / self.line_s, lines - 1).astype(int)
        pixel = line * along.size + ((time - line * self.line_s) / pixel_s).astype(int)
        level = ndimage.uniform_filter1d(luma.take(pixel), math.ceil(pixel_s * self.rate))
        offset_hz = self.swing_hz * (level + chroma.take(pixel) * _tone(self.colour_hz, time))
        for sound_hz in self.sound_hz:
            offset_hz += 2 * amplitude(self.sound_db) * sound_hz * _tone(sound_hz, time)
        return self._frequency_modulate(offset_hz)

    def _picture(self, shape: tuple[int, ...], rng: Generator) -> NDArray[np.float64]:
        """From black at 0 to white at 1: shading, objects with sharp edges, and grain."""
        coarse = rng.standard_normal((2, self.patches + 1, self.patches + 1))
        zoom = np.divide(shape, self.patches + 1)
        shading, objects = (ndimage.zoom(one, zoom, order=1, mode="nearest") for one in coarse)
        picture = self.brightness + self.contrast * (shading + np.sign(objects) / 2)
        return np.clip(picture + self.grain * rng.standard_normal(shape), 0, 1)


class Sweep(Modulator):
    """An unsteady carrier that rises across its band, lingers at the top and falls back."""

    type: Literal["sweep"]
    bandwidth_hz: PositiveFloat
    wobble: float = Field(default=0.1, ge=0, le=0.5)

    reach = 1.5

    @property
    def bandwidth(self) -> float:
        return self.bandwidth_hz

    def modulate(self, count: int, rng: Generator) -> Samples:
        progress = np.linspace(0, 1, count)
        drift = sum(
            np.interp(progress, np.linspace(0, 1, knots), rng.uniform(-0.5, 0.5, knots))
            for knots in (12, 2000)  # a slow wander and a fast flutter
        )
        arch = np.sqrt(np.abs(np.sin(np.pi * progress))) - 0.5
        offset = (1 - 2 * self.wobble) * arch + self.wobble * drift
        return self._frequency_modulate(self.bandwidth_hz * offset)


Modulation = Annotated[
    Ofdm | Cellular | Ook | Fsk | Psk | Oqpsk | Lora | Dsss | FmVideo | Sweep,
    Field(discriminator="type"),
]


def _compress(samples: Samples, headroom_db: float) -> Samples:
    """Rapp's model of an amplifier, which grows shoulders beside the band."""
    power = np.abs(samples) ** 2
    drive = power / (power.mean() * amplitude(headroom_db) ** 2)
    return samples / np.sqrt(np.sqrt(1 + drive**2))


def _tone(freq_hz: float, time: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.sin(_radians(freq_hz * time))


def _radians(cycles: NDArray[np.floating]) -> NDArray[np.float32]:
    """Without the whole turns, so that single precision will do."""
    return (2 * np.pi * (cycles - np.floor(cycles))).astype(np.float32)


def _qpsk(rng: Generator, count: int) -> Samples:
    return rng.choice(np.array([1, 1j, -1, -1j], np.complex64), count)
