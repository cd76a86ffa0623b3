"""The flowgraph of `dronewatch watch`, and the supervision that keeps it from hanging."""

import os
import signal
import threading
import time
from typing import Any

from gnuradio import blocks, gr
from gnuradio.dronewatch._base import Block
from gnuradio.dronewatch._json_sink import json_sink
from gnuradio.dronewatch._monitor import monitor
from gnuradio.dronewatch._sources import SOURCE_BUFFER

from dronewatch.errors import DronewatchError

POLL = 0.02
SILENCE = 10.0
STOP_WITHIN = 1.0


class Flowgraph:
    def __init__(self, source: Any, watcher: monitor) -> None:
        self._graph = gr.top_block("dronewatch")
        self._graph.handle_sigint = False
        self._source, self._monitor = source, watcher
        self._live = not isinstance(source, Block)
        # Kept here, because GNU Radio does not keep a Python block alive.
        self._parts = list(watcher.parts)

    def write(self, port: str, sink: json_sink) -> None:
        self._parts.append(sink)
        self._graph.msg_connect(self._monitor, port, sink, "in")

    def run(self, radio_samples: int | None) -> int:
        """Run to the end of the input, a signal or a failure, and return the exit code."""
        chain = [self._source, self._monitor]
        if self._live and radio_samples is not None:
            chain.insert(1, head := blocks.head(gr.sizeof_gr_complex, radio_samples))
            head.set_min_output_buffer(0, SOURCE_BUFFER)
        self._graph.connect(*chain)
        signals: list[int] = []
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, lambda number, _: signals.append(number))
        self._graph.start()
        running = threading.Thread(target=self._graph.wait)
        running.start()

        framer = self._monitor.framer
        progress, moved_at = 0, time.monotonic()
        # A source that fails ends its stream, and the frames before that still come through.
        while running.is_alive() and not signals and not any(part.error for part in self._parts):
            running.join(POLL)
            if framer.samples_seen != progress:
                progress, moved_at = framer.samples_seen, time.monotonic()
            elif self._live and progress != radio_samples and time.monotonic() - moved_at > SILENCE:
                framer.fail(
                    DronewatchError(f"The radio sent nothing for {SILENCE:g} s. Check its cable.")
                )
        failed = any(getattr(part, "error", None) for part in [self._source, *self._parts])

        if self._monitor.discovery:
            self._monitor.discovery.stop()
        self._graph.stop()
        running.join(STOP_WITHIN)
        if running.is_alive():
            # Nothing interrupts a write that nobody reads. Files are whole after every line.
            os._exit(failed)
        return int(failed)
