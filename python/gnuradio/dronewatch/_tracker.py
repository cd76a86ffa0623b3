from typing import Any

import pmt
from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt

from dronewatch.records import Record
from dronewatch.tracking import GONE_AFTER, Heard, Tracker

EVENTS = pmt.intern("events")


class tracker(MessageBlock):
    """Frame records in; events out, when a link appears, stays or goes."""

    def __init__(self, gone_after: float = GONE_AFTER) -> None:
        super().__init__("detections", "the gate's `detections`")
        self.message_port_register_out(EVENTS)
        self._tracker = Tracker(gone_after)

    def receive(self, message: Any) -> None:
        try:
            record = Heard.model_validate(record_from_pmt(message))
        except (KeyError, TypeError, ValueError) as error:
            raise self.malformed(message) from error
        self._send(self._tracker.update(record))

    def finish(self) -> None:
        self._send(self._tracker.finish())

    def _send(self, events: list[Record]) -> None:
        for event in events:
            self.message_port_pub(EVENTS, pmt.to_pmt(event))
