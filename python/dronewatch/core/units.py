"""Rates and frequencies, as people write them."""

import re

from dronewatch.errors import DronewatchError

PREFIXES = {"": 0, "k": 3, "m": 6, "g": 9}  # no radio counts in millihertz
_QUANTITY = re.compile(r"(.*?)([kmg]?)(?:hz|sps|sa?/s)?", re.DOTALL)


def megahertz(low: float, high: float) -> str:
    """A band in Hz, as a person reads it in MHz. A narrow one has more decimals."""
    decimals = 1 if high - low >= 1e6 else 3
    return f"{low / 1e6:.{decimals}f} to {high / 1e6:.{decimals}f}"


def hertz(written: str | float) -> float:
    """Read 20e6, 20M, 20 MS/s, 20Msps or 2.44 GHz."""
    match = _QUANTITY.fullmatch(str(written).strip().lower())
    assert match  # every part is optional
    try:
        number, power = float(match[1]), PREFIXES[match[2]]
    except ValueError:
        raise DronewatchError(
            f"{written!r:.60} is no rate or frequency. Write it as 20e6, 20M or 2.44GHz."
        ) from None
    # 433.92 * 1e6 is not the float that is nearest to 433.92e6.
    return round(number * 10**power, 6) if power else number
