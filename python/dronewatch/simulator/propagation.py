"""What happens between a transmitter and the antenna."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dronewatch.simulator.base import amplitude
from dronewatch.simulator.impairments import USUAL, Impairments

ECHOES = 3
CLEARANCE_DB = (0, 15)  # weakens all echoes alike: a path in the open is nearly flat
FADES = 3
FADE_DEPTH_DB = (0, 1)
FADE_RATE_HZ = (0.2, 3)


class Propagation:
    """A direct ray with a few echoes, whose level fades slowly. With no limits it is ideal."""

    def __init__(self, rng: Generator, limits: Impairments | None) -> None:
        echoes, fades = (ECHOES, FADES) if limits else (0, 0)
        limits = limits or USUAL
        clearance_db = rng.uniform(*CLEARANCE_DB)
        self._echoes = [
            (
                amplitude(rng.uniform(*limits.echo_db) - clearance_db)
                * np.exp(2j * np.pi * rng.random()),
                rng.uniform(*limits.echo_delay_s),
            )
            for _ in range(echoes)
        ]
        self._depth_db = rng.uniform(*FADE_DEPTH_DB, fades)
        self._rate_hz = rng.uniform(*FADE_RATE_HZ, fades)
        self._phase = rng.random(fades)

    def response(self, offset_hz: NDArray[np.floating]) -> NDArray[np.complex128]:
        response = np.ones(offset_hz.shape, np.complex128)
        for gain, delay in self._echoes:
            response += gain * np.exp(-2j * np.pi * delay * offset_hz)
        return response

    def gain(self, offset_hz: NDArray[np.floating], bandwidth: float) -> NDArray[np.float64]:
        """The mean power gain over a channel at each offset."""
        across = np.add.outer(offset_hz, bandwidth * (np.arange(32) - 15.5) / 32)
        return np.mean(np.abs(self.response(across)) ** 2, axis=-1)

    def fading_db(self, time: float) -> float:
        return float(self._depth_db @ np.sin(2 * np.pi * (self._rate_hz * time + self._phase)))
