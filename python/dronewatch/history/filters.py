"""Which events are wanted, as a person types it."""

import math
import re
import time
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic import TypeAdapter

from dronewatch.core.bands import Band, Bands, as_bands
from dronewatch.core.names import plain
from dronewatch.core.records import LATEST_UTC, is_utc
from dronewatch.errors import DronewatchError

Moment = str | float | datetime | None
SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
MOST_BANDS = 100


class Filter(NamedTuple):
    """An event passes if it touches the time and one of the bands. What is empty lets all pass."""

    since: float = -math.inf
    until: float = math.inf
    labels: Sequence[str] = ()
    bands: Sequence[Band] = ()
    sensors: Sequence[str] = ()

    @classmethod
    def parse(
        cls,
        since: Moment = None,
        until: Moment = None,
        labels: Sequence[str] | None = None,
        bands: Bands | None = None,
        sensors: Sequence[str] | None = None,
    ) -> "Filter":
        parsed = cls(
            -math.inf if since in (None, "") else moment(since),
            math.inf if until in (None, "") else moment(until),
            [plain(one) for one in labels or () if one],
            as_bands(bands or ()),
            [plain(one) for one in sensors or () if one],
        )
        if parsed.since > parsed.until:
            raise DronewatchError(f"The time {since} is after {until}. Give the earlier one first.")
        if len(parsed.bands) > MOST_BANDS or not all(map(math.isfinite, sum(parsed.bands, ()))):
            raise DronewatchError(f"Give {MOST_BANDS} bands at most, each with two finite edges.")
        return parsed


def moment(given: Moment) -> float:
    """As POSIX seconds. A time with no zone is in the computer's."""
    text = str(given).strip()
    try:
        if ago := re.fullmatch(rf"(\d{{1,9}}\.?\d*) ?({'|'.join(SECONDS)})( ago)?", text.lower()):
            return max(time.time() - float(ago[1]) * SECONDS[ago[2]], 0)
        seconds = TypeAdapter(datetime).validate_python(text).timestamp()
        # A year or an hour on its own would pass for seconds in 1970.
        if is_utc(seconds) or seconds == 0 or (0 < seconds < LATEST_UTC and "-" in text):
            return seconds
    except (ValueError, OverflowError):
        pass
    raise DronewatchError(
        f"Cannot read the time {text!r:.60}. Write it as 2027-01-31, 2027-01-31T22:00 or"
        " 2027-01-31T22:00Z, or say how long ago it was, as 30m, 12h or 7d."
    )
