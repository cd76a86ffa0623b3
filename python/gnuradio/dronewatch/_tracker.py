from typing import Any

import pmt
from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt, to_pmt

from dronewatch.core.records import Event, FrameRecord
from dronewatch.events.tracker import GONE_AFTER, Tracker
from dronewatch.outputs.snapshots import Snapshots

EVENTS = pmt.intern("events")


class tracker(MessageBlock):
    """Says when a link appears, stays or goes.

    Input: the gate's `detections`.
    Output: `events`.

    Args:
        gone_after: the seconds of silence after which a link is gone.
        ignore, min_snr: what lies mostly in these bands, or under these dB, raises no event.
        snapshot_store: saves the frame in which each event appears. Give the framer the same one.
    """

    def __init__(
        self,
        gone_after: float = GONE_AFTER,
        ignore: str = "",
        min_snr: float = 0.0,
        *,
        snapshot_store: Snapshots | None = None,
    ) -> None:
        super().__init__("detections", "the gate's `detections`")
        self.message_port_register_out(EVENTS)
        self._tracker = Tracker(gone_after, ignore, min_snr)
        self._snapshots = snapshot_store

    def receive(self, message: Any) -> None:
        with self.reading(message):
            record = FrameRecord.from_dict(record_from_pmt(message))
        self.track(record)

    def track(self, record: FrameRecord) -> None:
        # What ended with the last input belongs with that input's last frame.
        self._send(self._tracker.change_input(record))
        if self._snapshots:
            self._snapshots.advance(record)
        self._send(self._tracker.update(record))

    def is_swamped(self) -> bool:
        return super().is_swamped() or self.is_congested(EVENTS)

    def finish(self) -> None:
        self._send(self._tracker.finish())

    def _send(self, events: list[Event]) -> None:
        for event in events:
            self.message_port_pub(EVENTS, to_pmt(event.to_dict()))
            if self._snapshots and event.event == "appeared":
                self._snapshots.save(event)
