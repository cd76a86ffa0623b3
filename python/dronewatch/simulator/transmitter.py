"""A request to put one link on the air."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from dronewatch.errors import DronewatchError
from dronewatch.simulator.link import Link

MAX_SNR_DB = 200
_FIELDS = {"snr": "snr_db", "start": "start", "stop": "stop", "uplink": "uplink_snr_db"}


@dataclass(frozen=True)
class Transmitter:
    """A link, or its name or the path of its file, that sends from `start` to `stop` seconds.

    `snr_db` is a burst's power over the power of the noise in the burst's own bandwidth. With
    `uplink_snr_db`, a video link's controller is on the air too, and they take turns.
    """

    link: str | Link
    snr_db: float = 20
    start: float = 0
    stop: float = math.inf
    uplink_snr_db: float | None = None

    def __post_init__(self) -> None:
        for snr_db in self.snr_db, self.uplink_snr_db or 0:
            if not abs(snr_db) <= MAX_SNR_DB:
                raise DronewatchError(
                    f"The SNR of {self.name} must be within ±{MAX_SNR_DB} dB, not {snr_db:g}."
                )
        if not 0 <= self.start < self.stop:
            raise DronewatchError(
                f"{self.name} must start at 0 s or later and stop after it starts, "
                f"not run from {self.start:g} s to {self.stop:g} s."
            )

    @property
    def name(self) -> str:
        return self.link.name if isinstance(self.link, Link) else Path(self.link).stem

    @classmethod
    def parse(cls, spec: str) -> "Transmitter":
        """Read `LINK[:snr=DB][:start=S][:stop=S][:uplink=DB]`."""
        # Only a colon that leads to `key=` splits, because a path may hold colons too.
        link, *options = re.split(r":(?=\w+=)", spec.strip())
        pairs = (option.split("=", 1) for option in options)
        try:
            settings = {_FIELDS[key]: float(value) for key, value in pairs}
        except (KeyError, ValueError):
            raise DronewatchError(
                f"Cannot read '{spec}'. Write LINK[:snr=DB][:start=SECONDS][:stop=SECONDS]"
                "[:uplink=DB], as in elrs_2g4_500hz:snr=15:start=2."
            ) from None
        return cls(link, **settings)
