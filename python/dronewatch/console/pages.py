"""The console's pages, and the parts of them that a browser asks for again and again."""

import time
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from starlette.responses import RedirectResponse, Response

from dronewatch.console.discoveries import Discoveries, unreviewed
from dronewatch.console.fleet import by_link, dropped_messages, is_hub
from dronewatch.console.parameters import Before, Kept, OneEvent, Wanted, place_after
from dronewatch.console.pool import PoolPart
from dronewatch.console.responses import page
from dronewatch.console.timeline import Timeline
from dronewatch.core.records import Json
from dronewatch.history.filters import Filter
from dronewatch.history.pruning import DAY
from dronewatch.history.reader import History, Place
from dronewatch.recognition.naming import UNKNOWN

router = APIRouter(include_in_schema=False)

EVENTS_ON_A_PAGE, CHANGES_SHOWN = 50, 100


@router.get("/")
def now(request: Request, history: Kept) -> Response:
    return _whole(request, history, "now.html", **_on_air(history))


@router.get("/parts/health")
def health(request: Request, history: Kept) -> Response:
    return page(request, "parts/health.html", sensors=history.sensors())


@router.get("/parts/now")
def sensors_and_links(request: Request, history: Kept) -> Response:
    return page(request, "parts/now.html", sensors=history.sensors(), **_on_air(history))


@router.get("/parts/waterfalls")
def waterfalls(request: Request, history: Kept) -> Response:
    state, pictures = request.app.state, []
    for sensor in (one for one in history.sensors() if one.is_running):
        picture = state.live.latest(sensor.run)
        pictures.append((sensor, picture, picture and state.waterfall.after(sensor.run, picture)))
    return page(request, "parts/waterfalls.html", pictures=pictures)


@router.get("/history")
def events(request: Request, history: Kept, wanted: Wanted, before: Before) -> Response:
    if not request.url.query:
        first, last = history.extent() or (0, 0)
        if first < time.time() - DAY < last:
            return RedirectResponse("/history?since=24h")
    links = history.links()
    return _whole(
        request,
        history,
        "history.html",
        timeline=Timeline.of(history, wanted),
        labels=sorted({one.label or UNKNOWN for one in links} | {*wanted.labels}, key=str.casefold),
        links=links,
        **_listed(history, wanted, before),
    )


@router.get("/parts/timeline")
def timeline(request: Request, history: Kept, wanted: Wanted) -> Response:
    return page(request, "parts/timeline.html", timeline=Timeline.of(history, wanted))


@router.get("/parts/events")
def event_list(request: Request, history: Kept, wanted: Wanted, before: Before) -> Response:
    return page(request, "parts/events.html", **_listed(history, wanted, before))


@router.get("/history/{id}")
def event(request: Request, history: Kept, event: OneEvent) -> Response:
    snapshot, picture = history.snapshot(event.id), history.picture(event.id)
    values = {"event": event, "picture": picture, "has_snapshot": snapshot and snapshot.is_file()}
    return _whole(request, history, "event.html", **values)


@router.get("/discoveries")
def discoveries(
    request: Request, history: Kept, number: Annotated[int, Query(ge=1, alias="page")] = 1
) -> Response:
    classes, is_current = _discoveries(request).promptly(number)
    anchors = {one: one.anchor for one in classes.everything}
    values = {"classes": classes, "anchors": anchors, "number": number, "is_current": is_current}
    answer = _whole(request, history, "discoveries.html", **values)
    if not is_current:
        answer.headers["refresh"] = "1"
    return answer


@router.get("/discoveries/figure.svg")
def figure(request: Request, label: str) -> Response:
    if not (drawing := _discoveries(request).figure(label)):
        raise HTTPException(404, "The site has no picture of that class.")
    return Response(drawing, media_type="image/svg+xml")


@router.get("/parts/pool")
def pool(request: Request, history: Kept) -> Response:
    """With the code 202, a browser asks again. So no button changes under a finger."""
    drawn = _pool(request).latest()
    is_final = drawn and not drawn.error and drawn.version == history.site.version
    answer = page(request, "parts/pool.html", drawn=drawn, is_final=is_final)
    answer.status_code = 200 if is_final else 202
    return answer


@router.get("/parts/pool/age")
def pool_age(request: Request, made: float) -> Response:
    """Whether there is a newer one than that which a page shows."""
    drawn = _pool(request).latest()
    has_newer = drawn and drawn.time != made and not drawn.error
    is_current = drawn and drawn.time == made and _pool(request).is_current(drawn)
    values = {"drawn": drawn, "has_newer": has_newer, "is_current": is_current}
    return page(request, "parts/pool_age.html", **values)


@router.get("/classes")
def classes(request: Request, history: Kept) -> Response:
    site = history.site
    changes, kept = site.history()[::-1][:CHANGES_SHOWN], site.kept_versions
    model = site.model()
    values = {"classes": model.class_list(), "changes": changes, "kept": kept}
    return _whole(request, history, "classes.html", can_grow=model.gate.keeps_examples, **values)


def _on_air(history: History) -> Json:
    folder = history.site.folder
    return {
        "links": by_link(history.on_air()),
        "is_hub": is_hub(folder),
        "dropped": dropped_messages(folder),
    }


def _whole(request: Request, history: History, template: str, **values: object) -> Response:
    values |= {"sensors": history.sensors(), "unreviewed": unreviewed(history.site)}
    values["is_hub"] = is_hub(history.site.folder)
    return page(request, template, **values)


def _listed(history: History, wanted: Filter, before: Place | None) -> Json:
    found = history.latest(wanted, EVENTS_ON_A_PAGE, before)
    return {"events": found, "older": place_after(found, EVENTS_ON_A_PAGE)}


def _discoveries(request: Request) -> Discoveries:
    return request.app.state.discoveries


def _pool(request: Request) -> PoolPart:
    return request.app.state.pool
