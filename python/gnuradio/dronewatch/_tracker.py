from typing import Any

import pmt
from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt, to_pmt

from dronewatch.core.bands import parse_bands
from dronewatch.events.tracker import GONE_AFTER, Heard, Tracker
from dronewatch.outputs.snapshots import Snapshots
from dronewatch.recognition.pipeline import Record

EVENTS = pmt.intern("events")


class tracker(MessageBlock):
    """Frame records in; events out, when a link appears, stays or goes."""

    def __init__(
        self, gone_after: float = GONE_AFTER, ignore: str = "", min_snr: float = 0.0
    ) -> None:
        super().__init__("detections", "the gate's `detections`")
        self.message_port_register_out(EVENTS)
        self._tracker = Tracker(gone_after, parse_bands(ignore), min_snr)
        self.snapshots: Snapshots | None = None

    def receive(self, message: Any) -> None:
        try:
            heard = Heard.model_validate(record := record_from_pmt(message))
        except (KeyError, TypeError, ValueError) as error:
            raise self.malformed(message) from error
        # What ended with the last input belongs with that input's last frame.
        self._send(self._tracker.change_input(heard))
        if self.snapshots:
            self.snapshots.advance(record)
        self._send(self._tracker.update(heard))

    def is_swamped(self) -> bool:
        return super().is_swamped() or self.is_congested(EVENTS)

    def finish(self) -> None:
        self._send(self._tracker.finish())

    def _send(self, events: list[Record]) -> None:
        for event in events:
            self.message_port_pub(EVENTS, to_pmt(event))
            if self.snapshots and event["event"] == "appeared":
                self.snapshots.save(event)
