"""What a flowgraph may do to its blocks."""

import gc
import json
import subprocess
import sys
import threading
import time
import weakref

import numpy as np
import pmt
import pytest
from gnuradio import blocks, dronewatch, gr
from gnuradio.dronewatch._base import LONGEST_QUEUE, WORK_DONE, Block
from gnuradio.dronewatch._messages import to_pmt
from gnuradio.dronewatch._packets import Packet, PacketReader, PacketWriter

from dronewatch.recordings import open_recording

IN, OUT = pmt.intern("in"), pmt.intern("out")
MANY = 3 * LONGEST_QUEUE
INTERRUPTIONS = [("lock", "unlock"), ("stop", "wait", "start")]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.002)


class Sender(Block):
    """Sends numbers as the gate sends records, once it may."""

    def __init__(self, count=MANY, live=False):
        super().__init__([np.uint8])
        self.message_port_register_out(OUT)
        self.sent, self.waited, self.may = 0, False, True
        self._count, self._live = count, live

    def step(self, items):
        if not self.may or self.is_congested(OUT):
            self.waited = True
            time.sleep(0.001)
        elif self.sent == self._count:
            return WORK_DONE
        else:
            self.message_port_pub(OUT, to_pmt({"n": self.sent, "live": self._live}))
            self.sent += 1
        return 0


class Neighbour(gr.basic_block):
    def __init__(self, handles=True):
        super().__init__("neighbour", [], [])
        self.got, self.awake = [], threading.Event()
        self.message_port_register_in(IN)
        if handles:
            self.set_msg_handler(IN, self.on_message)

    def on_message(self, message):
        self.awake.wait()
        self.got.append(pmt.to_python(message)["n"])


def sending(sender, *receivers, top=None):
    top = top or gr.top_block()
    top.connect(blocks.null_source(1), sender)
    for one in receivers:
        top.msg_connect(sender, "out", one, "in")
    return top


def test_a_stalled_neighbour_holds_a_recording_back_and_loses_nothing():
    (top := sending(sender := Sender(), neighbour := Neighbour())).start()
    wait_until(lambda: sender.waited)
    queued = neighbour.nmsgs(IN)
    neighbour.awake.set()
    top.wait()
    assert queued <= LONGEST_QUEUE + 1
    assert neighbour.got == list(range(MANY))


def test_a_stalled_neighbour_of_a_radio_alone_loses_its_oldest(tmp_path, caplog):
    sender, neighbour = Sender(live=True), Neighbour()
    (top := sending(sender, neighbour, dronewatch.json_sink(str(tmp_path / "out")))).start()
    wait_until(lambda: sender.sent == MANY)
    neighbour.awake.set()
    top.wait()
    assert len(neighbour.got) <= LONGEST_QUEUE + 1
    assert neighbour.got[-LONGEST_QUEUE:] == list(range(MANY - LONGEST_QUEUE, MANY))
    assert len((tmp_path / "out").read_text().splitlines()) == MANY
    assert caplog.text.count("Dropping the oldest messages for neighbour") == 1


def test_nobody_waits_for_a_neighbour_that_has_ended_or_has_no_handler():
    ended, sender = Neighbour(), Sender()
    sender.may = False
    top = sending(sender, ended, unhandled := Neighbour(handles=False))
    top.start()
    ended._post(pmt.intern("system"), pmt.cons(pmt.intern("done"), pmt.from_long(1)))
    wait_until(ended.finished)
    ended.awake.set()
    sender.may = True
    top.wait()
    assert ended.nmsgs(IN) <= LONGEST_QUEUE
    assert unhandled.nmsgs(IN) == MANY


def test_a_sink_ends_with_the_last_of_its_senders_in_every_run(tmp_path):
    sink, early, late = dronewatch.json_sink(str(tmp_path / "out")), Sender(2), Sender(3)
    top = sending(late, sink, top=sending(early, sink))
    for run in 1, 2:
        early.sent, late.sent, late.may = 0, 0, False
        top.start()
        wait_until(lambda: early.detail().done() and not early._listeners)
        wait_until(lambda: sink.empty_p(pmt.intern("system")))
        late.may = True
        top.wait()
        assert len((tmp_path / "out").read_text().splitlines()) == 5 * run


def test_a_flowgraph_keeps_its_blocks_just_as_long_as_they_are_connected():
    top, source = gr.top_block(), blocks.null_source(1)
    wrapper = gr.hier_block2("wrapper", gr.io_signature(1, 1, 1), gr.io_signature(0, 0, 0))
    wrapper.connect(wrapper, inner := Sender(1))
    top.connect(source, wrapper)
    top.connect((source, 0), (outer := Sender(1), 0))
    inner, outer, wrapper = weakref.ref(inner), weakref.ref(outer), None
    gc.collect()
    top.run()
    assert inner().sent == outer().sent == 1
    top.disconnect(source, outer())
    gc.collect()
    assert inner() and not outer()
    del top
    gc.collect()
    assert not inner()


def test_a_flowgraph_that_is_dropped_or_left_running_stops_and_clears_its_alarms():
    program = """
import gc, pmt
from gnuradio import blocks, dronewatch, gr
def start(id):
    top, sink = gr.top_block(), dronewatch.json_sink()
    top.connect(blocks.null_source(8), blocks.throttle(8, 1e5), blocks.null_sink(8))
    top.msg_connect(dronewatch.tracker(), "events", sink, "in")
    gc.collect()
    top.start()
    sink._post(pmt.intern("in"), pmt.to_pmt({"event": "appeared", "id": id}))
    return top
start(1)
left = start(2)
"""
    line = [sys.executable, "-c", program]
    done = subprocess.run(line, capture_output=True, text=True, check=True, timeout=100)
    told = [(one["event"], one["id"]) for one in map(json.loads, done.stdout.splitlines())]
    assert told == [("appeared", 1), ("gone", 1), ("appeared", 2), ("gone", 2)]


class Writer(PacketWriter):
    """Packets that are longer than its buffer, so that every interruption cuts one."""

    LENGTH = 50_000

    def __init__(self):
        super().__init__(np.uint8, np.int32, room=1)
        self._number = 0

    def take(self, items):
        self._number += 1
        self.send(Packet(pmt.from_long(self._number), np.full(self.LENGTH, self._number)))


class Reader(Block):
    def __init__(self):
        super().__init__([np.int32])
        self.whole, self._reader = [], PacketReader(self, "writer", self._check)

    def step(self, items):
        self._reader.read(items)
        return 0

    def _check(self, packet):
        self.whole.append(np.all(packet.items == pmt.to_long(packet.header)))


@pytest.mark.parametrize("interruption", INTERRUPTIONS)
def test_an_interruption_splices_no_packets(interruption):
    top, reader = gr.top_block(), Reader()
    top.connect(blocks.null_source(1), Writer(), reader)
    top.start()
    for _ in range(5):
        for step in interruption:
            getattr(top, step)()
        before = len(reader.whole)
        wait_until(lambda before=before: len(reader.whole) > before + 2 or reader.error)
    top.stop()
    top.wait()
    assert reader.error is None and all(reader.whole)


@pytest.mark.parametrize("interruption", INTERRUPTIONS)
def test_records_and_snapshots_keep_their_place_in_a_recording(tmp_path, recording, interruption):
    opened = open_recording(str(recording))
    samples = np.concatenate([one.copy() for one in opened.chunks(opened.captures[0])])
    top, monitor = gr.top_block(), dronewatch.monitor(snapshots=str(tmp_path))
    top.connect(dronewatch.recording_source(str(recording)), monitor)
    store, send = monitor.framer._snapshots, monitor.analyser.send
    interrupted, right = threading.Event(), []
    advance = store.advance

    def check(record):
        advance(record)
        if store._latest is not None:
            right.append(np.array_equal(store._latest[:99], samples[record.sample_start :][:99]))

    store.advance = check
    monitor.analyser.send = lambda analysis: interrupted.wait() and send(analysis)
    top.start()
    wait_until(lambda: monitor.framer.meter.frames >= 5)
    getattr(top, interruption[0])()
    interrupted.set()
    for step in interruption[1:]:
        getattr(top, step)()
    wait_until(lambda: len(right) >= 3 or monitor.error)
    top.stop()
    top.wait()
    assert monitor.error is None and all(right)


def test_a_restart_keeps_the_large_buffer_of_the_block_before():
    top, radio, sizes = gr.top_block(), gr.sync_block("radio", [], [np.uint8]), []
    radio.work = lambda _, outputs: sizes.append(len(outputs[0])) or WORK_DONE
    radio.set_min_output_buffer(0, 1 << 20)
    top.connect(radio, Sender())
    top.run()
    top.run()
    assert sizes == [1 << 19] * 2  # GNU Radio offers half of it


def test_an_error_at_the_start_or_the_stop_hangs_nothing():
    for hook in "on_start", "on_stop":
        setattr(sender := Sender(1), hook, lambda: 1 / 0)
        sending(sender).run()
        assert isinstance(sender.error, ZeroDivisionError)
