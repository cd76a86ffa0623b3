"""What a class may be called, whether a person, a folder, an annotation or a manifest names it."""

import re
from collections.abc import Collection

from dronewatch.core.names import MAX_LABEL, BadName, plain, printable_name

# An id is one of these and a number: for what a site found, and for what a person gave it.
DISCOVERED, ADDED = "new-", "added-"
OWN = "own-"  # what a sensor discovered by itself, once it has joined a hub
UNKNOWN = "unknown"


def class_name(name: str, is_new: bool = False) -> str:
    """As a model stores it. Only a site may give a new class the name of a discovery."""
    name = printable_name(name)
    if name.lower() == UNKNOWN or (is_new and is_id(name, [DISCOVERED])):
        raise BadName(f"The name {name!r} is kept for unnamed links. Choose another.")
    return name


def is_id(name: str, kinds: Collection[str] = (DISCOVERED, ADDED)) -> bool:
    """Every site counts these from 1, so they mean nothing at another."""
    return bool(re.fullmatch(rf"({'|'.join(kinds)})\d+", name))


def nearest_name(name: str, taken: Collection[str]) -> str:
    """One that a class can have."""
    name = plain("".join(one if one.isprintable() else "?" for one in plain(name)[:MAX_LABEL]))
    stem, number = name[: MAX_LABEL - 5], 0
    while not name or name.lower() == UNKNOWN or name in taken:
        name = f"{stem}-{(number := number + 1)}"
    return name
