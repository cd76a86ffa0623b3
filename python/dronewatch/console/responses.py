"""Pages from templates, and refusals in the form that their asker reads."""

import functools
from datetime import datetime
from urllib.parse import urlencode

import jinja2
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from dronewatch.console import figures
from dronewatch.core.records import as_text
from dronewatch.events.health import FAULTS
from dronewatch.history import words
from dronewatch.history.export import local
from dronewatch.reports.html import templates
from dronewatch.reports.review.page import CONSTANTS


def render(template: str, **values: object) -> bytes:
    """Every value is escaped, so a name is only ever text."""
    return _templates().get_template(template).render(values).encode(errors="replace")


def page(request: Request, template: str, **values: object) -> HTMLResponse:
    site = as_text(request.app.state.history.site.folder.resolve().name)
    return HTMLResponse(render(template, request=request, site=site, **values))


def refusal(request: Request, code: int, message: str) -> Response:
    headers = {"www-authenticate": "Bearer"} if code == 401 else None
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"error": message.encode(errors="replace").decode()}, code, headers)
    return HTMLResponse(render("refusal.html", code=code, message=message), code, headers)


def _address(request: Request, path: str, **changes: object) -> str:
    """Of another page with the same filters. None drops one."""
    kept = (one for one in request.query_params.multi_items() if one[0] not in (*changes, "token"))
    changed = (one for one in changes.items() if one[1] is not None)
    return f"{path}?{urlencode([*kept, *changed])}"


def _clock(time: float, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    return local(time).strftime(form)


@functools.cache
def _templates() -> jinja2.Environment:
    """The console's own, and those that it shares with `review`."""
    shared = templates()
    assert shared.loader
    own = jinja2.PackageLoader("dronewatch.console")
    found = shared.overlay(loader=jinja2.ChoiceLoader([own, shared.loader]))
    found.filters = shared.filters | {"clock": _clock, "band": words.band, "long": words.duration}
    found.globals = {**shared.globals, **CONSTANTS, "address": _address, "figures": figures}
    found.globals |= {"faults": FAULTS, "zone": lambda: datetime.now().astimezone().tzname()}
    return found
