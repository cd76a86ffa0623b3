"""Events as lines of a file."""

import itertools
import json
from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import datetime, timezone

from dronewatch.core.sheets import csv_lines
from dronewatch.history.records import KeptEvent
from dronewatch.recognition.naming import UNKNOWN

NOT_IN_CSV = "first_time", "last_time", "snr_db", "has_picture", "levels"
COLUMNS = [one.name for one in fields(KeptEvent) if one.name not in NOT_IN_CSV]


def as_json_lines(events: Iterable[KeptEvent]) -> Iterator[str]:
    return (f"{json.dumps(vars(one))}\n" for one in events)


def as_csv(events: Iterable[KeptEvent]) -> Iterator[str]:
    return csv_lines(itertools.chain([COLUMNS], map(_cells, events)))


def local(time: float) -> datetime:
    """In the computer's zone."""
    return datetime.fromtimestamp(time, timezone.utc).astimezone()


def _cells(event: KeptEvent) -> list[object]:
    cells = vars(event) | {
        "label": event.label or UNKNOWN,
        "heard_as": event.heard_as or UNKNOWN,
        "start": local(event.start).isoformat(timespec="milliseconds"),
        "end": local(event.end).isoformat(timespec="milliseconds"),
    }
    return [cells[name] for name in COLUMNS]
