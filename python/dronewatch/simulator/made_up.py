"""Endless made-up ambient traffic, so that a model cannot learn the shipped kinds by heart.

A drone's link keeps a quick beat. These do not: they never pause, or they send now and then.
"""

from typing import Any

from numpy.random import Generator

from dronewatch.simulator.catalogue import CLUTTER_SNR_DB
from dronewatch.simulator.link import Link
from dronewatch.simulator.schedule import log_uniform
from dronewatch.simulator.transmitter import Transmitter

NARROWEST_HZ, WIDEST_HZ = 10e3, 100e6
STEADY = 0.3  # the share that never pause
# A packet holds at least this many symbols, and so has its bandwidth.
FEWEST_SYMBOLS = 30


def made_up_traffic(rng: Generator, freq: float, rate: float) -> Transmitter:
    """A transmitter of a new kind, at least partly in the view."""
    width = min(max(rate * log_uniform((0.002, 1.2), rng), NARROWEST_HZ), WIDEST_HZ)
    modulation, symbol_s = draw_modulation(width, rng)
    shortest = min(max(log_uniform((50e-6, 20e-3), rng), FEWEST_SYMBOLS * symbol_s), 0.1)
    channels = 1
    if rng.random() < STEADY:
        rhythm: dict[str, Any] = {"period_s": 0.05, "packets": [{"duration_s": 0.05}]}
    else:
        pause = log_uniform((1e-3, 0.3), rng)
        rhythm = {
            "idle_s": (pause / 10, pause * 10),
            "repeats": (1, int(rng.choice([1, 1, 2, 6]))),
            "packets": [
                {
                    "duration_s": (shortest, min(shortest * rng.choice([1, 2, 10]), 0.1)),
                    "gap_s": log_uniform((10e-6, 2e-3), rng),
                }
            ],
        }
        channels = int(rng.choice([1, 1, 3, 16]))
    rhythm["packets"][0]["modulation"] = modulation
    lowest = max(freq - rate / 2, 1)
    link = Link.model_validate(
        {
            "name": "made_up",
            "family": "made_up",
            "kind": "ambient",
            "channels": rng.uniform(lowest, freq + rate / 2, channels).tolist(),
            "hopping": {"order": "random"} if channels > 1 else None,
            "rhythms": [rhythm],
            "partly_seen": True,
        }
    )
    return Transmitter(link, rng.uniform(*CLUTTER_SNR_DB))


def draw_modulation(width: float, rng: Generator) -> tuple[dict[str, Any], float]:
    """Of about this width, and the length of its symbol."""
    carriers, index = 12 * round(log_uniform((6, 200), rng)), log_uniform((0.3, 4), rng)
    ofdm = {"carriers": carriers, "spacing_hz": width / carriers}
    baud, factor = width / (1 + index), int(rng.integers(5, 11))
    choices: list[tuple[dict[str, Any], float]] = [
        ({"type": "ofdm", "prefix": rng.uniform(0.03, 0.25), **ofdm}, 10 / width),
        (
            {"type": "cellular", "load": rng.random(), "pilots": rng.random() < 0.7, **ofdm},
            carriers / width,
        ),
        ({"type": "fsk", "baud": baud, "deviation_hz": index * baud / 2, "bt": 0.5}, 1 / baud),
        ({"type": "psk", "baud": width / 1.4}, 1.4 / width),
        ({"type": "ook", "chip_rate": min(width, 2e6) / 2}, 2 / min(width, 2e6)),
        ({"type": "lora", "bandwidth_hz": width, "spreading_factor": factor}, 2**factor / width),
        ({"type": "dsss", "chip_rate": width / 2, "code": [1]}, 2 / width),
        ({"type": "sweep", "bandwidth_hz": width, "wobble": rng.uniform(0, 0.5)}, 10 / width),
    ]
    return choices[rng.integers(len(choices))]
