"""What the routes take from a request."""

import math
from difflib import get_close_matches
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Query, Request

from dronewatch.history.filters import Filter
from dronewatch.history.reader import History, Place
from dronewatch.history.records import KeptEvent

Several = Annotated[list[str] | None, Query()]
FILTERS = "since", "until", "label", "band", "sensor"


async def _history(request: Request) -> History:
    return request.app.state.history


async def _filter(
    request: Request,
    since: str = "",
    until: str = "",
    label: Several = None,
    band: Several = None,
    sensor: Several = None,
) -> Filter:
    # Or a slip of the keys would give every event.
    for name in set(request.query_params).difference(FILTERS):
        for meant in get_close_matches(name.lower(), FILTERS, 1, 0.75):
            raise HTTPException(400, f"There is no filter {name!r}. Use {meant}.")
    return Filter.parse(since, until, label, band, sensor)


async def _place(before: str = "") -> Place | None:
    if not before:
        return None
    try:
        start, id = before.split("_")
        if math.isfinite(float(start)) and 0 <= int(id) < 2**63:
            return float(start), int(id)
    except ValueError:
        pass
    raise HTTPException(400, "`before` must be the `next` of an earlier answer.")


def place_after(events: list[KeptEvent], most: int) -> str | None:
    """As `before` takes it, if there may be more events."""
    return f"{events[-1].start!r}_{events[-1].id}" if len(events) == most else None


Kept = Annotated[History, Depends(_history)]
Wanted = Annotated[Filter, Depends(_filter)]
Before = Annotated[Place | None, Depends(_place)]


def _event(history: Kept, id: Annotated[int, Path(ge=0, lt=2**63)]) -> KeptEvent:
    if event := history.event(id):
        return event
    raise HTTPException(404, f"The history has no event {id}. The oldest go as it fills.")


OneEvent = Annotated[KeptEvent, Depends(_event)]
