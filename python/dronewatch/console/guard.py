"""Who may use the console. Loopback is no login, since any page in a browser can reach it."""

import hmac
import ipaddress
import re
from collections.abc import Sequence
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dronewatch.console.responses import refusal
from dronewatch.errors import DronewatchError

XSRF_HEADER = "x-xsrf-token"
MOST_BODY_BYTES = 10_000
HOST = re.compile(r"(\[[0-9a-f:.]+\]|[\w.-]+)(:\d{1,5})?", re.ASCII)
POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; style-src"
    " 'unsafe-inline'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "content-security-policy": POLICY,
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


class Access:
    """`hosts` are the names that it may be reached by, besides loopback's."""

    def __init__(self, token: str, hosts: Sequence[str], is_local: bool) -> None:
        self.token, self._is_local = token, is_local
        self._hosts = {"localhost", *map(_host_name, hosts)}
        # A cookie goes to every port of its host, so it is not the token, and each console's
        # has a name of its own.
        self.cookie_name = f"dronewatch-{self._derived('name')[:8]}"
        self.cookie, self.xsrf = self._derived("cookie"), self._derived("xsrf")

    def check(self, request: Request) -> None:
        headers, host = request.headers, request.headers.get("host", "").lower()
        if not self._is_own(host):
            # A name that an attacker has pointed at this address would otherwise pass as ours.
            raise HTTPException(403, "That is not this console's name. Add it with --allow-host.")
        if (origin := headers.get("origin")) and origin.lower().partition("://")[2] != host:
            raise HTTPException(403, "Pages of another origin may not use the console.")
        changes = request.method not in ("GET", "HEAD")
        if not self.has_token(request):
            if not _same(request.cookies.get(self.cookie_name, ""), self.cookie):
                raise HTTPException(401, "Give the token that `dronewatch console` printed.")
            if changes and not _same(headers.get(XSRF_HEADER, ""), self.xsrf):
                raise HTTPException(403, "A change must come from the page, or carry the token.")
        if "transfer-encoding" in headers:
            raise HTTPException(411, "A request needs a Content-Length.")
        if int(headers.get("content-length", 0)) > MOST_BODY_BYTES:
            raise HTTPException(413, f"A request may have {MOST_BODY_BYTES} bytes at most.")

    def has_token(self, request: Request) -> bool:
        in_header = request.headers.get("authorization", "").partition(" ")[2]
        in_address = request.query_params.get("token", "")
        return any(_same(one.strip(), self.token) for one in (in_header, in_address))

    def _is_own(self, host: str) -> bool:
        if not (parts := HOST.fullmatch(host)):
            return False
        with suppress(ValueError):
            address = ipaddress.ip_address(parts[1].strip("[]"))
            if address.is_loopback or not self._is_local:
                return True
        return parts[1] in self._hosts

    def _derived(self, purpose: str) -> str:
        return hmac.new(self.token.encode(), purpose.encode(), "sha256").hexdigest()


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, access, app, cookie = Request(scope), self._access, self._app, ""
        try:
            access.check(request)
            request.state.xsrf = access.xsrf
            if "token" in request.query_params and access.has_token(request):
                cookie = f"{access.cookie_name}={access.cookie}; HttpOnly; SameSite=Lax; Path=/"
                cookie += "; Secure" * (scope["scheme"] == "https")
        except HTTPException as error:
            app = refusal(request, error.status_code, error.detail)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                added = HEADERS | ({"set-cookie": cookie} if cookie else {})
                MutableHeaders(scope=message).update(added)
            await send(message)

        await app(scope, receive, with_headers)


def _same(given: str, right: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), right.encode())


def _host_name(given: str) -> str:
    host = f"[{given}]" if given.count(":") > 1 and "[" not in given else given
    if not (parts := HOST.fullmatch(host.lower())):
        raise DronewatchError(f"{given!r} is no host's name. Give one such as roof.example.")
    return parts[1]
