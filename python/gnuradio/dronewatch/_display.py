from collections.abc import Callable
from typing import Any

from gnuradio import gr
from gnuradio.dronewatch._base import MessageBlock
from gnuradio.dronewatch._display_state import DisplayState

from dronewatch.errors import DronewatchError


class Inbox(MessageBlock):
    """One block for each port, because a block ends with the first of its senders."""

    def __init__(
        self, port: str, sender: str, store: Callable[[Any], None], state: DisplayState
    ) -> None:
        super().__init__(port, f"the monitor's or the {sender}'s `{port}`")
        self._store, self._state = store, state

    def name(self) -> str:
        return "dronewatch_display"

    def receive(self, message: Any) -> None:
        with self.reading(message):
            self._store(message)

    def on_stop(self) -> None:
        if not self.finished():  # the flowgraph was stopped, so no last word will come
            self._state.stop()


class display(gr.hier_block2):
    """`pictures`, `detections`, `events` and `status` in; a Qt widget, `widget`, shows them.

    A link that has been drawn stays in view for at least `hold` seconds.
    """

    def __init__(self, hold: float = 1.0) -> None:
        super().__init__("dronewatch_display", gr.io_signature(0, 0, 0), gr.io_signature(0, 0, 0))
        state = DisplayState(hold)
        self.widget = _make_panel(state)
        self._inboxes = {
            "pictures": Inbox("pictures", "framer", state.add_picture, state),
            "detections": Inbox("detections", "gate", state.add_record, state),
            "events": Inbox("events", "tracker", state.add_event, state),
            "status": Inbox("status", "framer", state.set_status, state),
        }
        for port, inbox in self._inboxes.items():
            self.message_port_register_hier_in(port)
            self.msg_connect(self, port, inbox, port)

    @property
    def error(self) -> Exception | None:
        """Why a message was dropped, if one was."""
        return next((inbox.error for inbox in self._inboxes.values() if inbox.error), None)


def _make_panel(state: DisplayState) -> Any:
    """Qt is imported only now, because a sensor with no screen may not have it."""
    try:
        from PyQt5.QtWidgets import QApplication
    except ImportError as error:
        raise DronewatchError(
            f"The display needs PyQt5 ({error}). Install python3-pyqt5 with apt, or gnuradio-qtgui"
            " from conda-forge."
        ) from error
    if not isinstance(QApplication.instance(), QApplication):  # or Qt would abort the process
        raise DronewatchError(
            "The display needs a QApplication. Make one first, or in GNU Radio Companion set"
            " Generate Options to QT GUI."
        )
    from gnuradio.dronewatch._widgets.panel import Panel

    return Panel(state)
