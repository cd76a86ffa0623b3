"""Frequency bands, as users type them."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from dronewatch.core.units import hertz
from dronewatch.errors import DronewatchError


class Band(NamedTuple):
    low: float
    high: float

    def overlap(self, other: "Band") -> float:
        return min(self.high, other.high) - max(self.low, other.low)

    def __str__(self) -> str:
        """As `parse_bands` reads it."""
        return f"{self.low / 1e6:g}-{self.high / 1e6:g}MHz"


# Text, a pair of edges in Hz, or a list of those.
Bands = str | tuple[float, float] | Sequence[str | tuple[float, float]]

# Each holds its links' outermost channels whole, which lie beyond what the regulators allow.
PRESETS = {
    "433": Band(423e6, 438.5e6),  # ExpressLRS's widest plan, 423.5 to 438
    "868": Band(860e6, 886.1e6),  # Crossfire, from 860.2, with its replies up to 885.9
    "915": Band(902e6, 928.1e6),  # Crossfire, 902.2 to 927.9
    "1.2": Band(1070e6, 1370e6),  # analogue video, 1080 to 1360
    "2.4": Band(2394e6, 2484e6),  # DroneID at 2399.5, and the ISM band
    "5.3": Band(5348e6, 5635e6),  # video's low band, 5362 to 5621
    "5.8": Band(5635e6, 5955e6),  # video's bands A, B, E, F and R, 5645 to 5945
}
_FREQUENCY = r"(-?\d+\.?\d*(?:e\+?\d+)?)\s*([kmg]?)(?:hz)?"


def parse_bands(text: str) -> list[Band]:
    """Presets and edges, parted by commas: `2.4, 5.8, 1.2e9:1.3e9, 2400-2420MHz`."""
    return [_band(part.strip()) for part in text.split(",") if part.strip()]


def as_bands(bands: Bands) -> list[Band]:
    given: Any = bands
    is_one, found = isinstance(bands, str) or any(isinstance(edge, float) for edge in bands), []
    for one in [given] if is_one else given:
        if not isinstance(one, str) and not one[0] < one[1]:
            raise DronewatchError(f"The band {tuple(one)} is empty. Give its low edge first.")
        found += parse_bands(one) if isinstance(one, str) else [Band(*one)]
    return found


def _band(text: str) -> Band:
    if (one := re.fullmatch(_FREQUENCY, text.lower())) and one[1] in PRESETS:
        return PRESETS[one[1]]
    if edges := re.fullmatch(rf"{_FREQUENCY}\s*[-:\N{{EN DASH}}]\s*{_FREQUENCY}", text.lower()):
        low, low_unit, high, unit = edges.groups()
        band = Band(hertz(low + (low_unit or unit)), hertz(high + unit))
        if band.low < band.high < math.inf and max(map(abs, band)) >= 1e4:
            return band
    raise DronewatchError(
        f"Cannot read the band {text!r}. Give one of {', '.join(PRESETS)}, or a low and a high edge"
        " with their unit, as in 2400-2420MHz or 2.4e9:2.42e9. Part several bands by commas."
    )
