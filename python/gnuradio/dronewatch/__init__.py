"""GNU Radio blocks that recognise drones by their radio links."""

from gnuradio.dronewatch._discovery import discovery
from gnuradio.dronewatch._display import display
from gnuradio.dronewatch._encoder import encoder
from gnuradio.dronewatch._framer import framer
from gnuradio.dronewatch._gate import gate
from gnuradio.dronewatch._monitor import monitor
from gnuradio.dronewatch._scanner import scanner
from gnuradio.dronewatch._separator import separator
from gnuradio.dronewatch._sigmf_sink import sigmf_sink
from gnuradio.dronewatch._sinks import json_sink, mqtt_sink, tak_sink
from gnuradio.dronewatch._sources import recording_source, simulator_source
from gnuradio.dronewatch._tracker import tracker

__all__ = [
    "discovery",
    "display",
    "encoder",
    "framer",
    "gate",
    "json_sink",
    "monitor",
    "mqtt_sink",
    "recording_source",
    "scanner",
    "separator",
    "sigmf_sink",
    "simulator_source",
    "tak_sink",
    "tracker",
]
