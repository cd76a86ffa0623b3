"""Simulated air: drone links and ambient traffic, as a receiver would sample them."""

from dronewatch.simulator.air import Air
from dronewatch.simulator.catalogue import clutter, find_link, load_links
from dronewatch.simulator.emitter import Burst
from dronewatch.simulator.impairments import HARSH, Impairments
from dronewatch.simulator.link import Link
from dronewatch.simulator.made_up import made_up_traffic
from dronewatch.simulator.recording import write_sigmf
from dronewatch.simulator.transmitter import Transmitter

__all__ = [
    "HARSH",
    "Air",
    "Burst",
    "Impairments",
    "Link",
    "Transmitter",
    "clutter",
    "find_link",
    "load_links",
    "made_up_traffic",
    "write_sigmf",
]
