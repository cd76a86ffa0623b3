from typing import Any

from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt

from dronewatch.outputs.base import Output
from dronewatch.outputs.outbox import Outbox

# Seconds for the last messages. A command that is interrupted waits one second for its blocks.
FLUSH_AT_END, FLUSH_AT_STOP = 3.0, 0.5


class OutboxSink(MessageBlock):
    """Hands each message to an output in another thread."""

    def __init__(
        self, output: Output, expected: str = "`events`, `detections` or `status`"
    ) -> None:
        super().__init__("in", expected)
        self._output, self.outbox = output, Outbox(output, self.fail)

    def send(self, item: Any, live: bool) -> None:
        self.outbox.put(item, patient=not live)

    def receive(self, message: Any) -> None:
        try:
            item = self._output.encode(record := record_from_pmt(message))
        except (KeyError, TypeError, ValueError) as error:
            if not self._expected:  # a command wired it, so the fault is the output's own
                raise
            raise self.malformed(message) from error
        self.send(item, bool(record.get("live")))

    def start(self) -> bool:
        self.outbox.open()
        return super().start()

    def finish(self) -> None:
        self.outbox.close(FLUSH_AT_END)

    def stop(self) -> bool:
        self.outbox.close(FLUSH_AT_STOP)
        return True
