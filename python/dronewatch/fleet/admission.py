"""Which of the sensors' messages the hub reads, and a count of the rest."""

import json
import logging
import math
import time
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from dronewatch.core.files import drafted
from dronewatch.core.paths import HUB_DROPS
from dronewatch.fleet.messages import MOST_BYTES, Batch, Oversized, inflated

log = logging.getLogger(__name__)

Reason = Literal["malformed", "oversized", "repeated", "flooding"]
MOST_SENSORS = 5000
# A sensor may send so many inflated bytes at once, and then so many a second. Each message and
# each of its rows counts for a little more, because small ones are no less work.
BURST, PER_SECOND, PER_MESSAGE, PER_ROW = 20e6, 200e3, 8000, 500
REMEMBERED = 64  # tokens
SAVE_EVERY, WARN_EVERY = 1.0, 60.0


@dataclass
class Allowance:
    left: float = BURST
    at: float = field(default_factory=time.monotonic)
    tokens: deque[str] = field(default_factory=lambda: deque(maxlen=REMEMBERED))

    def spend(self, size: int) -> bool:
        now = time.monotonic()
        self.left, self.at = min(self.left + PER_SECOND * (now - self.at), BURST), now
        if self.left <= 0:
            return False
        self.left -= size
        return True


class Admission:
    def __init__(self, folder: Path) -> None:
        self._path = folder / HUB_DROPS
        self._allowances: dict[tuple[str, str], Allowance] = {}
        self._dropped, self._untold = Counter[str](), Counter[tuple[str, str]]()
        self._saved: dict[str, int] | None = None
        self._saved_at = self._warned_at = -math.inf

    def admit(self, sensor: str, channel: str, payload: bytes) -> Batch | None:
        """Each channel has its own allowance, so that unknowns never hold up an event."""
        if len(self._allowances) >= 2 * MOST_SENSORS and (sensor, channel) not in self._allowances:
            del self._allowances[next(iter(self._allowances))]
        allowance = self._allowances.pop((sensor, channel), None) or Allowance()
        self._allowances[sensor, channel] = allowance
        reason: Reason = "flooding"
        if allowance.spend(min(len(payload), MOST_BYTES) + PER_MESSAGE):
            try:
                allowance.left -= len(text := inflated(payload)) - len(payload)
                batch, reason = Batch.model_validate_json(text), "repeated"
                if batch.token not in allowance.tokens:
                    allowance.tokens.append(batch.token)
                    allowance.left -= PER_ROW * len(batch.rows)
                    return batch
            except ValueError as error:
                reason = "oversized" if isinstance(error, Oversized) else "malformed"
        self.drop(sensor, reason)
        return None

    def drop(self, sensor: str, reason: Reason) -> None:
        self._dropped[reason] += 1
        if len(self._untold) < 10 or (sensor, reason) in self._untold:
            self._untold[sensor, reason] += 1

    def report(self) -> None:
        """In the log, and in a file for the console."""
        now = time.monotonic()
        if self._untold and now - self._warned_at > WARN_EVERY:
            told = (f"{n} {why} from {who[:100]!r}" for (who, why), n in self._untold.items())
            log.warning("Dropped: %s.", ", ".join(told))
            self._warned_at, self._untold = now, Counter()
        if self._saved != self._dropped and now - self._saved_at > SAVE_EVERY:
            self._saved_at = now
            with suppress(OSError), drafted(self._path) as draft:
                draft.write_text(json.dumps(self._dropped))
                self._saved = dict(self._dropped)
