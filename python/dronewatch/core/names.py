"""What sensors and events are called, and the rules for any name that a person gives."""

import itertools
import secrets
import socket
import unicodedata
from collections.abc import Iterator

from dronewatch.errors import DronewatchError

MAX_LABEL = 100
SHORT_IDS = 10**4


class BadName(DronewatchError, ValueError):
    """Pydantic takes a ValueError for a fault of the field."""


def plain(name: str) -> str:
    """The same however a keyboard, a clipboard or a file system composed it."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def printable_name(name: str) -> str:
    name = plain(name)
    if not 0 < len(name) <= MAX_LABEL or not name.isprintable():
        raise BadName(
            f"{name[:MAX_LABEL]!r} cannot be a name. Give 1 to {MAX_LABEL} printable characters."
        )
    return name


def sensor_name(given: str) -> str:
    """By default, the computer's."""
    return printable_name(given or socket.gethostname())


def event_ids() -> Iterator[int]:
    """They count from a random place, so no other run or sensor has them.

    They have 15 digits, because a spreadsheet keeps no more.
    """
    return itertools.count((10**10 + secrets.randbelow(8 * 10**10)) * SHORT_IDS + 1)


def short_id(id: int) -> str:
    """For a person to read. It starts at #1 in each run."""
    return f"#{id % SHORT_IDS}"
