"""The flowgraph of `dronewatch watch`, and the supervision that keeps it from hanging."""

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


class Flowgraph:
    def __init__(self, source: Any, watcher: monitor, samples: int | None) -> None:
        self._graph = gr.top_block("dronewatch")
        self._graph.handle_sigint = False
        self._monitor = watcher
        # Kept here, because GNU Radio does not keep a Python block alive.
        self._chain = [source, watcher]
        self._parts = [*watcher.parts, *([source] if isinstance(source, Block) else [])]
        if samples is not None:
            head = blocks.head(gr.sizeof_gr_complex, samples)
            head.set_min_output_buffer(0, SOURCE_BUFFER)
            self._chain.insert(1, head)
        self._graph.connect(*self._chain)

    def write(self, port: str, sink: json_sink) -> None:
        self._parts.append(sink)
        self._graph.msg_connect(self._monitor, port, sink, "in")

    def supervise(self, live: bool) -> bool:
        """Run to the end of the input, a signal or a failure. False if a block failed."""
        signals: list[int] = []
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, lambda number, _: signals.append(number))
        self._graph.start()
        running = threading.Thread(target=self._graph.wait)
        running.start()
        framer = self._monitor.framer
        progress, moved_at = 0, time.monotonic()
        while running.is_alive() and not signals and not self._failed():
            running.join(POLL)
            if framer.samples_seen != progress:
                progress, moved_at = framer.samples_seen, time.monotonic()
            elif live and time.monotonic() - moved_at > SILENCE:
                framer.fail(
                    DronewatchError(
                        f"The radio has sent nothing for {SILENCE:g} s. Check its cable."
                    )
                )
        if self._monitor.discovery:
            self._monitor.discovery.stop()
        self._graph.stop()
        running.join()
        return not self._failed()

    def _failed(self) -> bool:
        return any(part.error for part in self._parts)
