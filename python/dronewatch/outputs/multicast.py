"""How far datagrams to a group go, and by which interface."""

import ipaddress
import socket
import struct
from dataclasses import dataclass

from dronewatch.errors import DronewatchError

TTL = 64  # as ATAK sends. With Linux's 1, nothing passes a router.


@dataclass(frozen=True)
class Multicast:
    ttl: int = TTL
    interface: str = ""  # a name or an IPv4 address. Empty leaves it to the routing table.

    @classmethod
    def parse(cls, ttl: str, interface: str) -> "Multicast":
        if ttl and ttl not in map(str, range(256)):
            raise DronewatchError(f"The TTL cannot be {ttl!r}. Give a whole number up to 255.")
        made = cls(int(ttl or TTL), interface)
        try:
            with socket.socket(type=socket.SOCK_DGRAM) as probe:
                made.apply(probe)
        except (OSError, ValueError):
            names = ", ".join(name for _, name in socket.if_nameindex())
            raise DronewatchError(
                f"This computer has no interface {interface!r}. Give one of {names}, or its IPv4"
                " address."
            ) from None
        return made

    def apply(self, sender: socket.socket) -> None:
        """To each new socket, because an interface that is plugged in again has another index."""
        address, index = bytes(4), 0
        try:
            address = ipaddress.IPv4Address(self.interface or 0).packed
        except ValueError:
            index = socket.if_nametoindex(self.interface)
        if sender.family == socket.AF_INET6:
            sender.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_HOPS, self.ttl)
            sender.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_IF, index)
        else:
            request = struct.pack("4x4si", address, index)  # ip_mreqn
            sender.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_TTL, self.ttl)
            sender.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, request)
