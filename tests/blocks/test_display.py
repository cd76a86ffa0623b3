import itertools
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pmt
import pytest
from gnuradio import blocks, dronewatch
from gnuradio.dronewatch import _display_state
from gnuradio.dronewatch._base import WORK_DONE, Block
from gnuradio.dronewatch._messages import picture_to_pdu, record_to_pmt, to_pmt
from gnuradio.dronewatch._widgets import panel
from gnuradio.dronewatch._widgets.style import UNKNOWN
from PyQt5.QtCore import QEventLoop, QPoint, Qt, QTimer
from PyQt5.QtWidgets import QApplication

from dronewatch.core.records import Detection, Event, FrameRecord, Origin
from dronewatch.frames.frame import Frame

ROWS, SAMPLES = 512, 1 << 20
BOX = [200, 300, 64, 128]
STATUS = {"rate_hz": 20e6, "load": 0.5, "frames": 7, "drops": 2, "overflows": 0, "clipping": 0.0}


@pytest.fixture(scope="session")
def application():
    return QApplication.instance() or QApplication(["test", "-platform", "offscreen"])


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(panel, "time", clock)
    return clock


@pytest.fixture
def display(application, clock):
    display = dronewatch.display(hold=1.0)
    display.widget.resize(1000, 700)
    display.widget.show()
    yield display
    display.widget.close()


class Sender(Block):
    """Sends its messages, each a port and a PMT, and ends."""

    def __init__(self, messages):
        super().__init__(out_sig=[np.uint8])
        self._messages = messages
        self.ports = {port for port, _ in messages}
        for port in self.ports:
            self.message_port_register_out(pmt.intern(port))

    def step(self, output):
        for port, message in self._messages:
            self.message_port_pub(pmt.intern(port), message)
        return WORK_DONE


@pytest.fixture
def send(graph, display):
    def send(*messages):
        sender = Sender(messages)
        flowgraph = graph(sender, blocks.null_sink(1))
        for port in sender.ports:
            flowgraph.top.msg_connect(sender, port, display, port)
        flowgraph.run()
        flowgraph.top.disconnect_all()

    return send


def frame(number, *links, columns=256, freq=2.44e9, source="air", levels=None):
    """The two messages of a frame. Each link is a label and its boxes."""
    origin = Origin(source, ROWS, columns, number * SAMPLES, SAMPLES, number * 0.05, 20e6, freq)
    levels = np.zeros((ROWS, columns), np.float32) if levels is None else levels
    detections = [Detection(label, 0.5, 2.0, 0.0, 1.0, 9.0, boxes) for label, boxes in links]
    record = record_to_pmt(FrameRecord(**vars(origin), detections=detections).to_dict())
    return ("pictures", picture_to_pdu(Frame(origin, levels))), ("detections", record)


def event(kind, id, label, snr_db=17.2, first_time=1.5):
    times, band = [first_time] * 3, (2.4312e9, 2.4485e9)
    return "events", to_pmt(Event(kind, id, label, None, *times, *band, snr_db, 1, True).to_dict())


def look(display):
    """What the waterfall and the list show after the timer's next tick."""
    display.widget.refresh()
    waterfall, events = display.widget.waterfall, display.widget.events
    image, plot = waterfall.grab().toImage(), waterfall.plot
    rows = map(events.topLevelItem, range(events.topLevelItemCount()))

    def colour_at(down, across, shift=0):
        place = QPoint(int(across * plot.width()) + shift, int(down * plot.height()))
        return image.pixelColor(plot.topLeft() + place)

    return SimpleNamespace(
        names=waterfall.names,
        origin=waterfall.scene and waterfall.scene.origin,
        colour_at=colour_at,
        plot=plot,
        rows=[[row.text(column) for column in range(row.columnCount())] for row in rows],
    )


def test_shows_what_a_monitor_hears_and_ends_with_it(graph, display):
    air = dronewatch.simulator_source("elrs_flrc_500hz", duration=0.3)
    flowgraph = graph(air, monitor := dronewatch.monitor(center_freq=2.44e9))
    for port in ("pictures", "detections", "events", "status"):
        flowgraph.top.msg_connect(monitor, port, display, port)
    flowgraph.run()
    shown = look(display)
    assert "elrs_flrc" in shown.names
    assert shown.origin.freq_hz == 2.44e9
    assert shown.rows == []  # the last `gone` comes after the framer has ended
    assert display.error is None


def test_a_fault_stands_out_and_stopping_clears_it_and_the_events(graph, send, display):
    send(
        ("status", to_pmt(STATUS | {"model_version": 1, "state": "jammed"})),
        event("appeared", 1, None),
    )
    status = display.widget.status
    assert look(display).rows and status.text().startswith("jammed") and status.styleSheet()
    flowgraph = graph(blocks.null_source(8), blocks.throttle(8, 1e5), blocks.null_sink(8))
    flowgraph.top.msg_connect(dronewatch.tracker(), "events", display, "events")
    flowgraph.top.start()
    flowgraph.top.stop()
    flowgraph.top.wait()
    assert (look(display).rows, status.text(), status.styleSheet()) == ([], "stopped", "")


def test_the_timer_draws_by_itself(send, display):
    send(("status", to_pmt(STATUS | {"model_version": None, "state": "listening"})))
    loop = QEventLoop()
    display.widget.findChild(QTimer).timeout.connect(loop.quit)
    loop.exec()
    assert "2 dropped" in display.widget.status.text()


def test_a_box_surrounds_its_burst_in_the_colour_of_its_event(send, display):
    levels = np.zeros((ROWS, 256), np.float32)
    levels[200:300, 64:128] = 25
    links = ("droneid", [BOX]), (None, [[400, 450, 128, 192]])
    send(*frame(0, *links, levels=levels), event("appeared", 1, "droneid"))
    shown = look(display)
    colour = display.widget.events.topLevelItem(0).foreground(1).color()
    assert shown.colour_at(0.5, 0.25, shift=-3) == colour != UNKNOWN
    assert shown.colour_at(0.5, 0.4).lightness() > 2 * shown.colour_at(0.5, 0.1).lightness()
    dots = [shown.colour_at(row / ROWS, 0.5, shift=-3) == UNKNOWN for row in range(400, 450)]
    assert any(dots) and not all(dots)
    assert set(shown.names) == {"droneid", "unknown"}


def test_a_record_goes_only_with_its_own_picture(send, display):
    picture, record = frame(1, ("droneid", [BOX]))
    send(record, frame(0)[0], frame(1, source="other")[0])
    assert look(display).origin is None
    send(picture)
    assert set(look(display).names) == {"droneid"}


def test_a_rare_burst_gets_its_turn_and_is_held(send, display, clock):
    steady = "elrs_2g4", [BOX]
    send(*frame(0, steady), *frame(1, ("droneid", [BOX])), *frame(2, steady), *frame(3))
    seen = []
    for clock.now in (0.0, 0.9, 1.1, 2.0, 2.2):
        seen.append(list(look(display).names))
    assert seen == [["elrs_2g4"], ["elrs_2g4"], ["droneid"], ["droneid"], []]


def test_a_steady_link_holds_nothing_up_and_a_retune_is_followed(send, display):
    for number, (freq, columns) in enumerate([(2.44e9, 256), (5.8e9, 1280), (None, 257)]):
        send(*frame(number, ("elrs_2g4", [BOX]), freq=freq, columns=columns))
        origin = look(display).origin
        assert (origin.freq_hz, origin.columns) == (freq, columns)


def test_a_thin_burst_shows_in_a_wide_frame(send, display):
    levels = np.zeros((ROWS, 5000), np.float32)
    levels[:, 2501] = 25
    send(*frame(0, columns=5000, levels=levels))
    shown = look(display)
    nearby = [shown.colour_at(0.5, 0.5, shift).lightness() for shift in range(-2, 3)]
    assert max(nearby) > 2 * min(nearby)


def test_names_do_not_pile_up_in_crowded_air(send, display):
    corners = np.random.default_rng(0).integers(0, 250, (40, 15, 2)).tolist()
    links = [
        (f"new-{number}", [[2 * row, 2 * row + 4, column, column + 5] for row, column in bursts])
        for number, bursts in enumerate(corners)
    ]
    send(*frame(0, *links, ("analog_video", [[0, ROWS, 0, 256]])))
    shown = look(display)
    assert "analog_video" in shown.names
    assert len(shown.names) > 20  # how many more depends on the font
    assert all(shown.plot.contains(place) for place in shown.names.values())
    assert not any(a.intersects(b) for a, b in itertools.combinations(shown.names.values(), 2))


def test_the_list_holds_the_current_events(send, display):
    send(
        event("appeared", 1, "frsky"),
        event("appeared", 2, "droneid"),
        event("appeared", 3, None, first_time=1_800_000_000.0),
        event("updated", 1, "frsky", snr_db=9.0),
        event("gone", 2, "droneid"),
    )
    assert look(display).rows == [
        ["#1", "frsky", "2431.2 to 2448.5 MHz", "9 dB", "1.50 s"],
        ["#3", "unknown", "2431.2 to 2448.5 MHz", "17 dB", "08:00:00 UTC"],
    ]


def test_markup_is_shown_as_it_is(send, display):
    name = "<b>a&b</b>"
    status = "status", to_pmt(STATUS | {"model_version": name})
    send(*frame(0, (name, [BOX])), event("appeared", 1, name), status)
    shown = look(display)
    assert list(shown.names) == [name] == [shown.rows[0][1]]
    assert display.widget.status.textFormat() == Qt.PlainText


def test_what_is_never_matched_or_ended_is_forgotten(send, display, monkeypatch):
    monkeypatch.setattr(_display_state, "MOST_UNMATCHED", 2)
    monkeypatch.setattr(_display_state, "MOST_EVENTS", 2)
    pictures, records = zip(*map(frame, range(6)), strict=True)
    send(*pictures[:3], *records[3:], *(event("appeared", id, None) for id in range(3)))
    send(records[0], pictures[3])
    shown = look(display)
    assert (shown.origin, len(shown.rows)) == (None, 2)


@pytest.mark.parametrize("port", ["pictures", "detections", "events", "status"])
def test_a_malformed_message_is_reported_and_passed_over(send, display, port):
    send((port, pmt.intern("hello")), (port, to_pmt({"rows": 1})), *frame(0, ("sik", [BOX])))
    assert f"dronewatch_display got a malformed message on `{port}`" in str(display.error)
    assert list(look(display).names) == ["sik"]


def test_a_frame_that_cannot_be_drawn_never_reaches_qt(send, display):
    send(*frame(0, freq=np.nan), *frame(1, ("sik", [[0, 2**31 - 1, 0, 1]])))
    assert look(display).origin is None
    assert "malformed" in str(display.error)


def test_qt_is_imported_only_for_a_display_which_asks_for_an_application():
    script = (
        "import sys; from gnuradio import dronewatch\n"
        "assert 'PyQt5' not in sys.modules; dronewatch.display()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "DronewatchError: The display needs a QApplication" in done.stderr
