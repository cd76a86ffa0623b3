"""What a class may be called, whether a person, a folder, an annotation or a manifest names it."""

import re
import unicodedata
from collections.abc import Collection

from dronewatch.errors import DronewatchError

MAX_LABEL = 100
# An id is one of these and a number: for what a site found, and for what a person gave it.
DISCOVERED, ADDED = "new-", "added-"
UNKNOWN = "unknown"


class BadName(DronewatchError, ValueError):
    """Pydantic takes a ValueError for a fault of the field."""


def plain(name: str) -> str:
    """The same however a keyboard, a clipboard or a file system composed it."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def printable_name(name: str) -> str:
    """Enough for a label that is only tested on."""
    name = plain(name)
    if not 0 < len(name) <= MAX_LABEL or not name.isprintable():
        raise BadName(
            f"{name[:MAX_LABEL]!r} cannot be a name. Give 1 to {MAX_LABEL} printable characters."
        )
    return name


def class_name(name: str, is_new: bool = False) -> str:
    """As a model stores it. Only a site may give a new class the name of a discovery."""
    name = printable_name(name)
    if name.lower() == UNKNOWN or (is_new and re.fullmatch(rf"{DISCOVERED}\d+", name)):
        raise BadName(f"The name {name!r} is kept for unnamed links. Choose another.")
    return name


def nearest_name(name: str, taken: Collection[str]) -> str:
    """One that a class can have."""
    name = plain("".join(one if one.isprintable() else "?" for one in plain(name)[:MAX_LABEL]))
    stem, number = name[: MAX_LABEL - 5], 0
    while not name or name.lower() == UNKNOWN or name in taken:
        name = f"{stem}-{(number := number + 1)}"
    return name
