"""The console's routes, put together behind its guard."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from dronewatch import __version__
from dronewatch.console import api, edits, metrics, pages
from dronewatch.console.discoveries import Discoveries
from dronewatch.console.guard import Access, Guard
from dronewatch.console.pool import PoolPart
from dronewatch.console.responses import refusal
from dronewatch.console.waterfall import Waterfall
from dronewatch.errors import DronewatchError, StorageError
from dronewatch.history.live import LiveReader
from dronewatch.history.reader import History
from dronewatch.site import Site


def make_app(site: Site, pool: PoolPart, access: Access) -> FastAPI:
    # FastAPI's own pages about the API load scripts from another host.
    app = FastAPI(
        title="dronewatch",
        version=__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    app.state.history, app.state.live = History(site), LiveReader(site.folder)
    app.state.discoveries, app.state.pool = Discoveries(site), pool
    app.state.waterfall = Waterfall()
    app.state.discoveries.classes(1)  # which loads the model now, and not for the first page
    for routes in api, edits, metrics, pages:
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in HTTPException, RequestValidationError, DronewatchError, OSError:
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, access=access)
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(request, error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return refusal(request, 422, f"{' '.join(map(str, fault['loc']))}: {fault['msg']}.")
    is_disk = any(isinstance(one, StorageError | OSError) for one in (error, error.__cause__))
    return refusal(request, 503 if is_disk else 400, str(error))
