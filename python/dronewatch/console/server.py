"""Listen on a port, and serve a site's console there."""

import errno
import ipaddress
import logging
import re
import secrets
import socket
import ssl
import threading
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import uvicorn

from dronewatch.console.app import make_app
from dronewatch.console.guard import Access
from dronewatch.console.pool import PoolPart
from dronewatch.errors import DronewatchError
from dronewatch.site import Site

log = logging.getLogger(__name__)

TOKEN_BYTES = 24
TOKEN = re.compile(r"[\w.~+/=-]{16,500}", re.ASCII)
STOP_WITHIN = 1  # seconds, after which a stalled browser is cut off


class Server:
    """Without a token, it makes one. Its port is taken at once, so that a slip is found early."""

    def __init__(
        self, bind: str, port: int, hosts: Sequence[str], cert: Path | None, token: str = ""
    ) -> None:
        if token and not TOKEN.fullmatch(token):
            raise DronewatchError(
                "The console's token needs 16 or more letters and digits. Make one with: openssl"
                " rand -hex 24"
            )
        if cert:
            _check_certificate(cert)
        self._socket, self._cert = _listen(bind, port), cert
        own, port, *_ = self._socket.getsockname()
        address = ipaddress.ip_address(own)
        is_local = address.is_loopback
        names = [*hosts, *([] if is_local else [bind, socket.gethostname()])]
        self._access = Access(token or secrets.token_hex(TOKEN_BYTES), names, is_local)
        if not (is_local or cert):
            log.warning("Without --cert, the token and the pages cross the network unencrypted.")
        host = f"[{own}]" if address.version == 6 else own
        host = hosts[0] if hosts and not is_local else host
        host = socket.gethostname() if host in ("0.0.0.0", "[::]") else host
        # A token that was given is known already, and need not go into a log.
        login = "" if token else f"?token={self._access.token}"
        self.address = f"{'https' if cert else 'http'}://{host}:{port}/{login}"

    def load(self, site: Site) -> None:
        self.pool = PoolPart(site)
        self._app = make_app(site, self.pool, self._access)
        config = uvicorn.Config(
            self._app,
            ssl_certfile=self._cert,
            log_config=None,
            log_level="error",
            access_log=False,  # which would hold the token
            server_header=False,
            proxy_headers=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=STOP_WITHIN,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        stopping = threading.Event()
        threading.Thread(target=self._app.state.discoveries.keep_ready, args=[stopping]).start()
        try:
            with self._socket, closing(self.pool):
                self._server.run([self._socket])
        finally:
            stopping.set()

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(bind: str, port: int) -> socket.socket:
    if not bind.strip():  # which would mean every address
        raise DronewatchError("--bind is empty. Give an address, or leave it out for loopback.")
    try:
        family = socket.AF_INET6 if ":" in bind else socket.AF_INET
        listener = socket.create_server((bind, port), family=family)
    except (OSError, TypeError) as error:
        taken = getattr(error, "errno", None) == errno.EADDRINUSE
        remedy = "Give another --port." if taken else "Check --bind and --port."
        raise DronewatchError(
            f"Cannot listen on port {port} of {bind}: {error}. {remedy}"
        ) from None
    # Or each answer waits 40 ms for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _check_certificate(path: Path) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path, password="")
    except OSError as error:
        raise DronewatchError(
            f"Cannot load the certificate {path}: {error.strerror}. Name one PEM file that holds"
            " the certificate and its unencrypted key."
        ) from error
