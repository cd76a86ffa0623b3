"""The flowgraph of a command, and the supervision that keeps it from hanging."""

import gc
import logging
import os
import signal
import threading
import time
from collections.abc import Sequence
from typing import Any

from gnuradio import blocks, gr
from gnuradio.dronewatch._base import Block
from gnuradio.dronewatch._discovery import discovery
from gnuradio.dronewatch._scanner import scanner
from gnuradio.dronewatch._sinks import OutboxSink
from gnuradio.dronewatch._status_line import StatusLine
from gnuradio.dronewatch.radios import Radio

from dronewatch.errors import DronewatchError

log = logging.getLogger("dronewatch")

POLL = 0.02
SILENCE = 10.0
STOP_WITHIN = 1.0
STDERR = 2
STOPPING = signal.SIGINT, signal.SIGTERM


class Flowgraph:
    """`parts` are the Python blocks of the consumer. The first of them has the meter."""

    def __init__(self, consumer: Any, parts: Sequence[Any]) -> None:
        self._graph = gr.top_block("dronewatch")
        self._graph.handle_sigint = False
        self._consumer, self._source = consumer, None
        # Kept here, because GNU Radio does not keep a Python block alive.
        self._parts = list(parts)
        self._live, self._has_terminal = False, os.isatty(STDERR)
        self._signals = 0

    @property
    def interrupted(self) -> bool:
        return self._signals > 0

    def play(self, source: Any, live: bool = False) -> None:
        """A live source that falls silent is a failure."""
        self._source, self._live = source, live
        self._graph.connect(source, self._consumer)

    def receive(
        self, radio: Radio, source: Any, duration: float | None, scanning: scanner | None
    ) -> None:
        if scanning:
            self.write("detections", scanning, "detections")
            self._graph.msg_connect(scanning, "command", source, radio.command_port)
        if duration is not None:
            size = source.output_signature().sizeof_stream_item(0)
            head = blocks.head(size, round(duration * radio.rate))
            head.set_min_output_buffer(0, radio.buffer_samples)
            self._graph.connect(source, source := head)
        self.play(source, live=True)

    def write(self, port: str, sink: Block, into: str = "in") -> None:
        if sink not in self._parts:
            self._parts.append(sink)
        self._graph.msg_connect(self._consumer, port, sink, into)

    def show_status(self) -> None:
        self.write("status", StatusLine())

    def run(self) -> int:
        """Run to the end of the input, a signal or a failure, and return the exit code."""
        for number in STOPPING:
            signal.signal(number, self._interrupt)
        signal.signal(signal.SIGHUP, self._hang_up)
        # A collection through all of Numba's objects would stop every block for over 0.1 s.
        gc.freeze()
        self._graph.start()
        running = threading.Thread(target=self._graph.wait)
        running.start()

        first, progress, moved_at = self._parts[0], 0, time.monotonic()
        # A source that fails ends its stream, and the frames before that still come through.
        while running.is_alive() and not (
            self.interrupted or any(one.error for one in self._parts)
        ):
            running.join(POLL)
            if first.meter.samples != progress or first.detail().done():
                progress, moved_at = first.meter.samples, time.monotonic()
            elif self._live and time.monotonic() - moved_at > SILENCE:
                first.fail(
                    DronewatchError(f"The radio sent nothing for {SILENCE:g} s. Check its cable.")
                )
        failed = any(getattr(part, "error", None) for part in [self._source, *self._parts])

        for part in self._parts:
            if isinstance(part, discovery):
                part.stop()
        self._graph.stop()
        running.join(STOP_WITHIN)
        if self._wait_for_outputs():
            running.join(STOP_WITHIN)
        if running.is_alive():
            # Nothing interrupts a write that nobody reads. Files are whole after every line.
            os._exit(failed)
        return int(failed)

    def _wait_for_outputs(self) -> bool:
        """Until they are done, or the next signal. Returns whether any had to be waited for."""
        slow = [one for one in self._parts if isinstance(one, OutboxSink) and one.awaited]
        signals = self._signals
        for sink in slow:
            log.info("Waiting for %s to get the last events. Ctrl-C stops now.", sink.awaited)
            while sink.awaited and self._signals == signals:
                time.sleep(POLL)
        return bool(slow)

    def _interrupt(self, *_: object) -> None:
        self._signals += 1

    def _hang_up(self, *_: object) -> None:
        """It comes after log rotation too. Only the loss of its terminal is a reason to stop."""
        if self._has_terminal and not os.isatty(STDERR):
            self._interrupt()
