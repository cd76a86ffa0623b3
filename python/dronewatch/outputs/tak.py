"""Carry Cursor-on-Target to a TAK server or client."""

import ipaddress
import math
import socket
import ssl
import time
from abc import abstractmethod
from contextlib import suppress

from dronewatch.core.records import STOPPED, Event, Json
from dronewatch.errors import DronewatchError
from dronewatch.outputs.base import Output
from dronewatch.outputs.cot import STALE_AFTER, Markers, Position
from dronewatch.outputs.endpoint import TIMEOUT, Endpoint
from dronewatch.outputs.multicast import Multicast

PORTS = {"udp": 6969, "tcp": 8087, "tls": 8089, "atak": 4242}
# Under TLS 1.3, a server rejects a client only after the client's handshake has ended.
VERDICT_WITHIN = 0.5
LONGEST_READ = 0.1
RENEW_EVERY = STALE_AFTER.total_seconds() / 4
FOR_WRONG_NAME = (
    "Give the name that it was made for, often takserver, as --tak-server-name or the block's"
    " server_name."
)


def open_tak(
    url: str,
    position: str,
    ca_file: str = "",
    cert_file: str = "",
    server_name: str = "",
    ttl: str = "",
    interface: str = "",
) -> "Tak":
    endpoint = Endpoint.parse(url, PORTS, ca_file, cert_file)
    if endpoint.user or endpoint.path:
        raise DronewatchError(f"A TAK URL has no user or path. Write it as {endpoint.name}.")
    if server_name:
        _check_server_name(server_name, endpoint)
    multicast = Multicast.parse(ttl, interface)
    if multicast != Multicast() and not _is_group(endpoint):
        raise DronewatchError(
            f"A TTL and an interface are for a multicast group, and {endpoint.name} is none."
            " Leave them out, or give a URL such as udp://239.2.3.1."
        )
    sensor = Position.parse(position)
    if endpoint.scheme == "udp":
        return Datagrams(endpoint, sensor, multicast)
    if endpoint.scheme == "atak" or (endpoint.scheme, endpoint.port) == ("tcp", PORTS["atak"]):
        return Connections(endpoint, sensor)
    return Stream(endpoint, sensor, server_name or endpoint.host)


class Tak(Output):
    """The sensor's marker is made as it is sent, and again before it goes stale."""

    def __init__(self, endpoint: Endpoint, sensor: Position) -> None:
        self.name, self._endpoint, self._markers = endpoint.name, endpoint, Markers(sensor)
        self._status: Json = {"state": STOPPED}
        self._renew_at = -math.inf

    def encode(self, message: Json) -> bytes:
        return self._markers.xml(Event.from_dict(message))

    def encode_state(self, status: Json) -> Json:
        return status

    def send(self, batch: list[bytes | Json]) -> None:
        statuses = [one for one in batch if isinstance(one, dict)]
        if not statuses and self._status["state"] != STOPPED and time.monotonic() >= self._renew_at:
            batch = batch + (statuses := [self._status])
        self.carry(
            [self._markers.sensor_xml(one) if isinstance(one, dict) else one for one in batch]
        )
        if statuses:
            self._status, self._renew_at = statuses[-1], time.monotonic() + RENEW_EVERY

    @abstractmethod
    def carry(self, messages: list[bytes]) -> None: ...


class Datagrams(Tak):
    def __init__(self, endpoint: Endpoint, sensor: Position, multicast: Multicast) -> None:
        super().__init__(endpoint, sensor)
        self._multicast = multicast

    def carry(self, messages: list[bytes]) -> None:
        found = socket.getaddrinfo(self._endpoint.host, self._endpoint.port, type=socket.SOCK_DGRAM)
        # Nothing tells whether a datagram arrived, so take the family that more hosts listen on.
        family, kind, _, _, address = min(found, key=lambda one: one[0] != socket.AF_INET)
        with socket.socket(family, kind) as sender:
            self._multicast.apply(sender)
            for message in messages:
                sender.sendto(message, address)


class Connections(Tak):
    """An ATAK device reads until the connection closes, and takes all that for one message."""

    def carry(self, messages: list[bytes]) -> None:
        for message in messages:
            with socket.create_connection(
                (self._endpoint.host, self._endpoint.port), TIMEOUT
            ) as to:
                to.sendall(message)


class Stream(Tak):
    def __init__(self, endpoint: Endpoint, sensor: Position, server_name: str) -> None:
        super().__init__(endpoint, sensor)
        self._server_name = server_name
        self._socket: socket.socket | None = None

    def carry(self, messages: list[bytes]) -> None:
        with self._endpoint.telling_refusals(FOR_WRONG_NAME):
            connection = self._socket or self._connect()
            _discard_input(connection, 0)
            connection.settimeout(TIMEOUT)
            for message in messages:
                connection.sendall(message)

    def close(self) -> None:
        if self._socket:
            # Closing over unread input resets the connection, and loses what is still unsent.
            with self._socket, suppress(OSError):
                _discard_input(self._socket, 0)
        self._socket = None

    def _connect(self) -> socket.socket:
        endpoint = self._endpoint
        self._socket = socket.create_connection((endpoint.host, endpoint.port), TIMEOUT)
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            # Otherwise Linux takes a quarter of an hour to give up on a host that has vanished.
            self._socket.setsockopt(socket.SOL_TCP, socket.TCP_USER_TIMEOUT, int(TIMEOUT * 1000))
        if endpoint.tls:
            self._socket = endpoint.tls.wrap_socket(self._socket, server_hostname=self._server_name)
            _discard_input(self._socket, VERDICT_WITHIN)
        return self._socket


def _check_server_name(name: str, endpoint: Endpoint) -> None:
    if not endpoint.tls:
        raise DronewatchError(f"{endpoint.scheme}:// checks no server's name. Use tls://.")
    try:
        endpoint.tls.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_hostname=name)
    except (ValueError, TypeError, ssl.SSLError):
        raise DronewatchError(
            f"{name!r} is no server's name. Give the one in its certificate, such as takserver."
        ) from None


def _is_group(endpoint: Endpoint) -> bool:
    with suppress(ValueError):
        return endpoint.scheme == "udp" and ipaddress.ip_address(endpoint.host).is_multicast
    return False


def _discard_input(connection: socket.socket, wait: float) -> None:
    """A server passes on what its other clients say. Reading also shows whether it has hung up."""
    connection.settimeout(wait)
    deadline = time.monotonic() + LONGEST_READ
    with suppress(BlockingIOError, ssl.SSLWantReadError, TimeoutError):
        while time.monotonic() < deadline:
            if not connection.recv(1 << 16):
                raise ConnectionError("it closed the connection")
