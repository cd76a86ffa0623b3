import itertools
import subprocess
import sys
import threading
import time

import numpy as np
import pmt
import pytest
from gnuradio import blocks, dronewatch
from gnuradio.dronewatch._messages import unknown_from_pdu, unknown_to_pdu

from dronewatch import Detector, History
from dronewatch.discovery.new_classes import discover
from dronewatch.errors import DronewatchError
from dronewatch.frames.reading import read_frames
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import analyse
from dronewatch.recordings import Hints
from dronewatch.site import Site


@pytest.fixture(scope="module")
def short(air, starter, tmp_path_factory):
    """Two frames to the sample, so that the last one ends with the file."""
    path = tmp_path_factory.mktemp("short") / "short.cf32"
    air("elrs_flrc_1000hz:snr=14", "generic_triplet_hopper:snr=26").read(
        2 * starter.geometry.samples
    )[0].tofile(path)
    return str(path)


@pytest.fixture(scope="module")
def expected(short, starter):
    return [
        analyse(one, starter).record.to_dict()
        for one in read_frames(short, starter.geometry, Hints(20e6))
    ]


@pytest.mark.parametrize("largest_chunk", [997, 4096, 100_003, 10_000_000])
def test_chunk_sizes_change_no_answer(graph, short, expected, largest_chunk):
    monitor = dronewatch.monitor()
    running = graph(dronewatch.recording_source(short, 20e6), monitor)
    records = running.collect(monitor, "detections")
    running.run(largest_chunk)
    assert records == expected
    assert len(records) == 2


@pytest.mark.parametrize("rate", [20e6, 5e6])
def test_a_clip_is_padded_for_a_framer_and_for_no_other_block(graph, air, tmp_path, rate):
    air("elrs_2g4_500hz", rate=rate).read(150_000)[0].tofile(path := tmp_path / "clip.cf32")
    monitor, sink = dronewatch.monitor(), blocks.vector_sink_c()
    running = graph(dronewatch.recording_source(str(path), rate), blocks.copy(8), monitor)
    records = running.collect(monitor, "detections")
    running.run()
    assert [records[0]] == records == [one.to_dict() for one in Detector(rate=rate).read(path)]
    graph(dronewatch.recording_source(str(path), rate), sink).run()
    assert len(sink.data()) == 150_000


def test_the_parts_give_what_the_monitor_gives(graph, short, expected):
    parts = dronewatch.framer(), dronewatch.separator(), dronewatch.encoder(), dronewatch.gate()
    running = graph(dronewatch.recording_source(short, 20e6), *parts)
    records = running.collect(parts[-1], "detections")
    running.run(4099)
    assert records == expected


def test_the_parts_keep_a_history_without_pictures(graph, short, tmp_path):
    framer, gate = dronewatch.framer(name="roof"), dronewatch.gate()
    tracker = dronewatch.tracker(name="roof", site=str(tmp_path))
    source = dronewatch.recording_source(short, 20e6)
    running = graph(source, framer, dronewatch.separator(), dronewatch.encoder(), gate)
    running.top.msg_connect(gate, "detections", tracker, "detections")
    running.top.msg_connect(framer, "status", tracker, "status")
    sent = running.collect(tracker, "events")
    running.run()
    kept, (sensor,) = list(History(tmp_path).events()), History(tmp_path).sensors()
    assert (
        {(one.id, one.has_picture) for one in kept} == {(one["id"], False) for one in sent} != set()
    )
    assert (sensor.sensor, sensor.state, sensor.status["frames"]) == ("roof", "stopped", 2)


def test_the_samples_reach_the_separator_however_late_it_is(graph, recording, reader, tmp_path):
    reader.save(model := tmp_path / "model")
    expected = [one.to_dict() for one in Detector(model).read(recording)]
    framer, monitor = dronewatch.framer(model=str(model)), dronewatch.monitor(model=str(model))
    source, send = dronewatch.recording_source(str(recording)), monitor.analyser.send
    parts = dronewatch.separator(str(model)), dronewatch.encoder(str(model)), dronewatch.gate()
    running = graph(source, framer, *parts)
    running.top.connect(source, monitor)
    found = [running.collect(one, "detections") for one in (parts[-1], monitor)]

    def send_late(analysis):
        time.sleep(0.05)
        send(analysis)

    monitor.analyser.send = send_late
    running.run()
    assert found[0] == found[1] == expected


@pytest.mark.slow
def test_thirty_replays_deliver_every_frame_and_last_event(graph, short, expected):
    for _ in range(30):
        monitor = dronewatch.monitor()
        running = graph(blocks.file_source(8, short), monitor)
        records, events = running.collect(monitor, "detections"), running.collect(monitor, "events")
        running.run()
        assert [one["detections"] for one in records] == [one["detections"] for one in expected]
        assert [one["event"] for one in events if one["label"] == "elrs_flrc"] == [
            "appeared",
            "gone",
        ]


@pytest.mark.slow
def test_a_learned_model_takes_over_in_the_running_flowgraph(graph, tmp_path, starter):
    source = dronewatch.simulator_source(
        "elrs_flrc_1000hz:snr=14 generic_triplet_hopper:snr=26", duration=100
    )
    monitor = dronewatch.monitor(site=str(tmp_path / "site"), tune_seconds=0)
    running = graph(source, monitor)
    records, named = running.collect(monitor, "detections"), threading.Event()
    watcher = running.blocks[-1]
    collect = watcher.receive

    def receive(message):
        collect(message)
        if sum(any(d["label"] == "new-1" for d in one["detections"]) for one in records) >= 5:
            named.set()

    watcher.receive = receive
    running.top.start()
    learned = named.wait(120)
    running.top.stop()
    running.top.wait()
    assert learned and monitor.error is None
    assert None in [one["label"] for one in records[0]["detections"]]
    # Which frames come last depends on the learner's pace, and the starter misses about 1 in 75.
    last = [[one["label"] for one in record["detections"]] for record in records[-5:]]
    assert sum("elrs_flrc" in labels for labels in last) >= 4
    starts = [one["sample_start"] for one in records]
    assert starts == list(
        itertools.islice(itertools.count(0, starter.geometry.samples), len(starts))
    )


@pytest.mark.parametrize("interruption", [("lock", "unlock"), ("stop", "wait", "start")])
def test_a_site_learns_again_after_an_interruption(graph, tmp_path, unknowns, interruption):
    block, port = dronewatch.discovery(str(tmp_path), tune_seconds=0), pmt.intern("unknown")
    source = blocks.null_source(8), blocks.throttle(8, 1e5), blocks.null_sink(8)
    running, site, idle_sender = graph(*source), Site(tmp_path), dronewatch.tracker()
    running.top.msg_connect(idle_sender, "events", block, "unknown")

    def send_until(some, done):
        for one in some:
            block.to_basic_block()._post(port, unknown_to_pdu(one))
        deadline = time.monotonic() + 60
        while not done():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    running.top.start()
    try:
        send_until(unknowns[:2], lambda: len(site.pool) == 2)
        for step in interruption:
            getattr(running.top, step)()
        send_until(unknowns, lambda: site.version == 2)
    finally:
        running.top.stop()
        running.top.wait()
    assert site.model().classes[-1].label == "new-1"


@pytest.mark.parametrize("with_site", [False, True])
def test_the_monitor_sends_the_unknowns_that_the_gate_does(
    graph, short, starter, tmp_path, with_site
):
    monitor, store = dronewatch.monitor(site=str(tmp_path) * with_site), blocks.message_debug()
    running = graph(dronewatch.recording_source(short, 20e6), monitor)
    running.top.msg_connect(monitor, "unknown", store, "store")
    running.run()
    messages = map(store.get_message, range(store.num_messages()))
    sent = [unknown_from_pdu(one, starter.gate.dimensions) for one in messages]
    frames = read_frames(short, starter.geometry, Hints(20e6))
    expected = [one for frame in frames for one in analyse(frame, starter).unknowns]
    assert len(sent) == len(expected) >= 2
    assert [one.stored for one in sent] == [one.stored for one in expected]
    assert not with_site or len(Site(tmp_path).pool) == len(sent)


def test_a_block_leaves_the_garbage_collector_alone_and_its_errors_are_heard():
    program = (
        "import gc, pmt; from gnuradio import dronewatch; before = gc.get_freeze_count()\n"
        "dronewatch.monitor().tracker.on_message(pmt.PMT_NIL)\n"
        "assert gc.get_freeze_count() == before"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert "malformed message" in done.stderr


def test_the_gate_changes_model_on_the_encoders_frame(graph, recording, starter, tmp_path):
    site = Site.open_or_start(tmp_path / "site")
    frames = list(read_frames(str(recording), starter.geometry, Hints()))
    site.add(one for frame in frames for one in analyse(frame, starter).unknowns)
    encoder, gate = dronewatch.encoder(str(site.folder)), dronewatch.gate()
    send, sent = encoder.send, itertools.count(1)

    def send_then_learn(packet):
        send(packet)
        if next(sent) == 7:
            discover(site, 10)

    encoder.send = send_then_learn
    source = dronewatch.recording_source(str(recording))
    running = graph(source, dronewatch.framer(), dronewatch.separator(), encoder, gate)
    records = running.collect(gate, "detections")
    running.run()
    models = [starter] * 7 + [Model.load(site.current)] * (len(frames) - 7)
    assert site.version == 2
    assert records == [analyse(*pair).record.to_dict() for pair in zip(frames, models, strict=True)]


@pytest.mark.parametrize("part", ["framer", "analyser"])
def test_an_error_in_a_block_ends_an_endless_flowgraph(graph, part):
    monitor = dronewatch.monitor()
    getattr(monitor, part).step = lambda *_: 1 / 0
    graph(blocks.null_source(8), monitor).run()
    assert isinstance(monitor.error, ZeroDivisionError)


def test_a_miswired_chain_says_so_and_ends(graph):
    gate = dronewatch.gate()
    graph(blocks.null_source(8), dronewatch.framer(), dronewatch.separator(), gate).run()
    assert "in that order" in str(gate.error)


@pytest.mark.parametrize(
    "message",
    [
        pmt.intern("hello"),
        pmt.PMT_NIL,
        pmt.to_pmt({"detections": 7}),
        pmt.cons(pmt.make_dict(), pmt.make_u8vector(65, 0)),
        pmt.cons(pmt.to_pmt({"embedding": np.ones(3, np.float32)}), pmt.make_u8vector(65, 0)),
    ],
    ids=pmt.write_string,
)
def test_a_malformed_message_gets_one_error(message, tmp_path, caplog):
    for block in dronewatch.tracker(), dronewatch.discovery(str(tmp_path / "site")):
        caplog.clear()
        block.on_message(message)
        block.on_message(message)
        (error,) = caplog.messages
        assert "malformed message" in error and "Connect that port to the gate's" in error


def test_a_wrong_rate_is_refused_before_the_start():
    with pytest.raises(DronewatchError, match=r"1 MS/s, and the model is for 1.875 MS/s"):
        dronewatch.monitor(1e6)
