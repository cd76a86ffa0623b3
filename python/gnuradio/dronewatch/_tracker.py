from typing import Any

import pmt
from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt, to_pmt

from dronewatch.core.records import Event, FrameRecord
from dronewatch.events.tracker import GONE_AFTER, Tracker
from dronewatch.history.pruning import Caps
from dronewatch.history.writer import HistoryWriter
from dronewatch.outputs.snapshots import Snapshots

EVENTS, STATUS = pmt.intern("events"), pmt.intern("status")


class tracker(MessageBlock):
    """Says when a link appears, stays or goes.

    Input: the gate's `detections`, and for the history the framer's `status`.
    Output: `events`.

    Args:
        gone_after: the seconds of silence after which a link is gone.
        ignore, min_snr: what lies mostly in these bands, or under these dB, raises no event.
        name: the sensor's, in each event. Empty is the computer's.
        site: each event is kept in this site's history before it is sent. Empty keeps none.
        history_days, history_mb: the most that the history holds. None leaves the site's cap.
        snapshot_store: saves the frame in which each event appears. Give the framer the same one.
    """

    def __init__(
        self,
        gone_after: float = GONE_AFTER,
        ignore: str = "",
        min_snr: float = 0.0,
        name: str = "",
        site: str = "",
        *,
        history_days: float | None = None,
        history_mb: float | None = None,
        snapshot_store: Snapshots | None = None,
    ) -> None:
        super().__init__("detections", "the gate's `detections`")
        self.message_port_register_in(STATUS)
        self.set_msg_handler(STATUS, self.on_status)
        self.message_port_register_out(EVENTS)
        self._tracker = Tracker(gone_after, ignore, min_snr, name)
        caps = Caps.of(site, history_days, history_mb)
        self._history = HistoryWriter(site, self._tracker, caps) if site else None
        self._snapshots = snapshot_store

    def on_start(self) -> None:
        if self._history:
            self._history.start()

    def on_stop(self) -> None:
        if self._history:
            self._history.stop()

    def on_status(self, message: Any) -> None:
        if self._history:
            with self.catching():
                self._history.add_status(record_from_pmt(message))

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
        if self._history:
            self._history.add_frame(record)

    def is_swamped(self) -> bool:
        return super().is_swamped() or self.is_congested(EVENTS)

    def finish(self) -> None:
        while not self.empty_p(STATUS):
            self.on_status(self.delete_head_nowait(STATUS))
        self._send(self._tracker.finish())

    def _send(self, events: list[Event]) -> None:
        if self._history and events:
            with self.catching():
                self._history.add_events(events)
        for event in events:
            self.message_port_pub(EVENTS, to_pmt(event.to_dict()))
            if self._snapshots and event.event == "appeared":
                saved = self._snapshots.save(event)
                if self._history and saved:
                    self._history.add_snapshot(event.id, saved)
