"""`dronewatch console`: a site's web page."""

import logging
import os
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from dronewatch.cli.options import SiteArgument
from dronewatch.core.defaults import CONSOLE_PORT
from dronewatch.errors import DronewatchError

if TYPE_CHECKING:
    from dronewatch.console.server import Server
    from dronewatch.site import Site

log = logging.getLogger(__name__)

TOKEN_VARIABLE = "DRONEWATCH_CONSOLE_TOKEN"
LOOPBACK = "127.0.0.1"
NETWORK = "On a network"
NICENESS = 5  # so that no page takes the CPU from the sensor

Port = Annotated[int, Option(min=0, max=65535, help="The console's. 0 takes a free one.")]


def console(
    site: SiteArgument,
    port: Port = CONSOLE_PORT,
    bind: Annotated[
        str,
        Option(help="Listen on this address.", metavar="ADDRESS", rich_help_panel=NETWORK),
    ] = LOOPBACK,
    allow_host: Annotated[
        list[str] | None,
        Option(help="A name that browsers reach it by.", metavar="NAME", rich_help_panel=NETWORK),
    ] = None,
    cert: Annotated[
        Path | None,
        Option(help="Serve TLS, with a certificate and its key in PEM.", rich_help_panel=NETWORK),
    ] = None,
) -> None:
    """Serve a page of what a site hears now, has heard, and has discovered."""
    from dronewatch.site import Site

    opened = Site(site)
    server = open_server(port, bind, allow_host, cert)
    os.nice(NICENESS)
    serve(server, opened)


def open_server(
    port: int, bind: str = LOOPBACK, hosts: list[str] | None = None, cert: Path | None = None
) -> "Server":
    try:
        from dronewatch.console.server import Server
    except ModuleNotFoundError as error:
        raise DronewatchError(
            f"The console needs {error.name}. In gr-dronewatch's folder, run: pip install"
            " '.[console]'"
        ) from error
    return Server(bind, port, hosts or [], cert, os.environ.get(TOKEN_VARIABLE, "").strip())


def serve(server: "Server", site: "Site") -> None:
    """Until Ctrl-C or SIGTERM."""
    server.load(site)
    if len(site.pool):
        server.pool.latest()  # which starts it, so that the first visitor need not wait
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: server.stop())
    log.info("The console is ready. Open this address, and press Ctrl-C here to stop.")
    print(server.address, flush=True)
    server.run()
