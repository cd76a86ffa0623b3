"""What the links in a history are called now. Their classes may be renamed, merged or removed."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from dronewatch.errors import DronewatchError
from dronewatch.history.filters import Filter
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.naming import UNKNOWN

REMOVED = "removed"
SENSORS_OWN = "\t"  # at a hub, the key of a class that only a sensor has is this and its kind


class Link(NamedTuple):
    sensor: str
    label: str | None  # None for an unknown
    heard_as: str | None
    kind: str  # its class's, or unknown, or removed
    events: int  # ever, with those that have been pruned


def links_of(db: sqlite3.Connection, classes: Sequence[LinkClass]) -> dict[int, Link]:
    by_key, links = {key: one for one in classes for key in one.keys}, {}
    for id, sensor, key, label, count in db.execute("SELECT * FROM links"):
        if known := by_key.get(key):
            links[id] = Link(sensor, known.label, label, known.kind, count)
        elif key.startswith(SENSORS_OWN):
            links[id] = Link(sensor, label, label, key.removeprefix(SENSORS_OWN), count)
        else:
            links[id] = Link(
                sensor, label or None, label or None, REMOVED if key else UNKNOWN, count
            )
    return links


def chosen(links: dict[int, Link], classes: Sequence[LinkClass], wanted: Filter) -> list[int]:
    ids = set[int]() if wanted.labels else set(links)
    for name in wanted.labels:
        ids |= _called(name, links, classes)
    return [id for id in ids if not wanted.sensors or links[id].sensor in wanted.sensors]


def _called(name: str, links: dict[int, Link], classes: Sequence[LinkClass]) -> set[int]:
    """By a class's label or id, else by a name that events once had."""
    if name.lower() == UNKNOWN:
        return {id for id, link in links.items() if link.label is None}
    for one in classes:
        if name in (one.label, *one.ids):
            return {id for id, link in links.items() if link.label == one.label}
    if ids := {id for id, link in links.items() if link.heard_as == name}:
        return ids
    # Or a slip of the keys would read as "nothing flew".
    raise DronewatchError(
        f"No class or event is called {name!r:.100}. `dronewatch classes SITE` lists the classes."
    )
