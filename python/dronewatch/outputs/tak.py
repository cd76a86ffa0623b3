"""Carry Cursor-on-Target to a TAK server or client."""

import socket
import ssl
import time
from contextlib import suppress

from dronewatch.core.records import Event, Json
from dronewatch.errors import DronewatchError
from dronewatch.outputs.base import Output
from dronewatch.outputs.cot import Markers, Position
from dronewatch.outputs.endpoint import TIMEOUT, Endpoint

PORTS = {"udp": 6969, "tcp": 8087, "tls": 8089}
# Under TLS 1.3, a server rejects a client only after the client's handshake has ended.
VERDICT_WITHIN = 0.5
LONGEST_READ = 0.1


def open_tak(url: str, position: str, ca_file: str, cert_file: str) -> "Tak":
    endpoint = Endpoint.parse(url, PORTS, ca_file, cert_file)
    if endpoint.user or endpoint.path:
        raise DronewatchError(f"A TAK URL has no user or path. Write it as {endpoint.name}.")
    return (Datagrams if endpoint.scheme == "udp" else Stream)(endpoint, Position.parse(position))


class Tak(Output):
    def __init__(self, endpoint: Endpoint, sensor: Position) -> None:
        self.name, self._endpoint, self._markers = endpoint.name, endpoint, Markers(sensor)

    def encode(self, message: Json) -> bytes:
        return self._markers.xml(Event.from_dict(message))


class Datagrams(Tak):
    def send(self, batch: list[bytes]) -> None:
        found = socket.getaddrinfo(self._endpoint.host, self._endpoint.port, type=socket.SOCK_DGRAM)
        # Nothing tells whether a datagram arrived, so take the family that more hosts listen on.
        family, kind, _, _, address = min(found, key=lambda one: one[0] != socket.AF_INET)
        with socket.socket(family, kind) as sender:
            for message in batch:
                sender.sendto(message, address)


class Stream(Tak):
    _socket: socket.socket | None = None

    def send(self, batch: list[bytes]) -> None:
        with self._endpoint.telling_refusals():
            connection = self._socket or self._connect()
            _discard_input(connection, 0)
            connection.settimeout(TIMEOUT)
            for message in batch:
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
            self._socket = endpoint.tls.wrap_socket(self._socket, server_hostname=endpoint.host)
            _discard_input(self._socket, VERDICT_WITHIN)
        return self._socket


def _discard_input(connection: socket.socket, wait: float) -> None:
    """A server passes on what its other clients say. Reading also shows whether it has hung up."""
    connection.settimeout(wait)
    deadline = time.monotonic() + LONGEST_READ
    with suppress(BlockingIOError, ssl.SSLWantReadError, TimeoutError):
        while time.monotonic() < deadline:
            if not connection.recv(1 << 16):
                raise ConnectionError("it closed the connection")
