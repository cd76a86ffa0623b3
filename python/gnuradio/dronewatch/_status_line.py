import math
import sys
import time
from typing import Any

from gnuradio.dronewatch._base import MessageBlock, log
from gnuradio.dronewatch._messages import record_from_pmt

from dronewatch.core.records import LISTENING, STOPPED
from dronewatch.outputs.text import ERASE, readable_line

# In a log, in seconds: sooner during a fault, or when frames or samples are being lost.
EVERY, EVERY_WHILE_LOSING = 60, 10


class StatusLine(MessageBlock):
    """On a terminal, one line that is rewritten each second. In a log, a line now and then."""

    def __init__(self) -> None:
        super().__init__("in", "`status`")
        self._logged_at, self._lost = -math.inf, 0

    def receive(self, message: Any) -> None:
        status = record_from_pmt(message)
        line, lost = readable_line(status), status["drops"] + status["overflows"]
        every = EVERY if lost == self._lost and status["state"] == LISTENING else EVERY_WHILE_LOSING
        if status["state"] == STOPPED:
            self.on_stop()
        elif sys.stderr.isatty():
            # With the cursor left at its start, the next line of output takes its place.
            print(f"{line}{ERASE}\r", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - self._logged_at >= every:
            self._logged_at, self._lost = time.monotonic(), lost
            log.info("%s", line)

    def on_stop(self) -> None:
        if sys.stderr.isatty():
            print(ERASE, end="", file=sys.stderr, flush=True)
