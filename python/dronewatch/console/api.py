"""What the console shows, as JSON."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Request
from starlette.responses import FileResponse, Response, StreamingResponse

from dronewatch.console.figures import marked_png
from dronewatch.console.parameters import Before, Kept, OneEvent, Wanted, place_after
from dronewatch.core.records import Json
from dronewatch.core.sheets import BYTE_ORDER_MARK
from dronewatch.history.export import as_csv, as_json_lines
from dronewatch.history.reader import AT_ONCE
from dronewatch.history.records import KeptEvent, Listening, Sensor
from dronewatch.outputs.snapshots import OURS

router = APIRouter(prefix="/api")


@dataclass
class Now:
    time: float
    sensors: list[Sensor]
    links: list[KeptEvent]


@dataclass
class Events:
    events: list[KeptEvent]
    next: str | None


@router.get("/now")
def now(history: Kept) -> Now:
    """The sensors' health, and the links on the air."""
    return Now(time.time(), history.sensors(), history.on_air())


@router.get("/events")
def events(
    history: Kept,
    wanted: Wanted,
    before: Before,
    limit: Annotated[int, Query(ge=1, le=AT_ONCE)] = 100,
) -> Events:
    """Newest first. For the older ones, give `next` as `before`."""
    found = history.latest(wanted, limit, before)
    return Events(found, place_after(found, limit))


@router.get("/events.csv")
def events_as_csv(history: Kept, wanted: Wanted) -> Response:
    """All that pass the filters, oldest first."""
    lines = itertools.chain([BYTE_ORDER_MARK], as_csv(history.each(wanted)))
    return _download(lines, "events.csv", "text/csv")


@router.get("/events.jsonl")
def events_as_json_lines(history: Kept, wanted: Wanted) -> Response:
    """All that pass the filters, oldest first."""
    return _download(as_json_lines(history.each(wanted)), "events.jsonl", "application/jsonl")


@router.get("/events/{id}")
def event(event: OneEvent) -> KeptEvent:
    return event


@router.get("/events/{id}/picture.png")
def picture(history: Kept, event: OneEvent) -> Response:
    """The frame in which it appeared, with its bursts marked."""
    if not (found := history.picture(event.id)):
        raise HTTPException(404, "The event has no picture. The oldest go as the history fills.")
    return Response(marked_png(found), media_type="image/png")


@router.get("/events/{id}/snapshot.sigmf-{part}")
def snapshot(history: Kept, event: OneEvent, part: Literal["meta", "data"]) -> Response:
    """That frame's I/Q, if the sensor had `--snapshots`."""
    path = history.snapshot(event.id)
    path = path and path.with_suffix(f".sigmf-{part}")
    if not (path and OURS.fullmatch(path.name) and path.is_file()):
        raise HTTPException(404, "The event has no snapshot. The oldest go as their folder fills.")
    return FileResponse(path, media_type="application/octet-stream", filename=path.name)


@router.get("/coverage")
def coverage(history: Kept, wanted: Wanted) -> list[Listening]:
    """When each sensor was in which state. At other times, nobody listened."""
    return history.coverage(wanted)


@router.get("/classes")
def classes(history: Kept) -> list[Json]:
    return history.site.model().class_list()


@router.get("/versions")
def versions(history: Kept) -> list[Json]:
    return history.site.version_list()


@router.get("/discoveries")
def discoveries(request: Request, page: Annotated[int, Query(ge=1)] = 1) -> list[Json]:
    """The classes that the site has discovered, with what was measured of each."""
    return [
        {
            "label": card.entry.label,
            "kind": card.entry.kind,
            "links": [
                {"id": id, "heard": heard, "facts": [one._asdict() for one in facts]}
                for id, heard, facts in card.links
            ],
            "nearest": [{"label": one, "thresholds": float(far)} for one, far in card.nearest],
            "heard_with": [
                {"label": one.label, "share": float(one.share)} for one in card.companions
            ],
        }
        for card in request.app.state.discoveries.classes(page).cards
    ]


def _download(lines: Iterator[str], name: str, kind: str) -> Response:
    pieces = iter(lambda: "".join(itertools.islice(lines, AT_ONCE)), "")
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(pieces, media_type=f"{kind}; charset=utf-8", headers=headers)
