import signal
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pmt
import pytest
from gnuradio import blocks, dronewatch, fft, filter, gr
from gnuradio.dronewatch import _reporter, headless
from gnuradio.dronewatch._base import LONGEST_QUEUE, WORK_DONE, Block

from dronewatch.errors import DronewatchError
from dronewatch.events import clock, health, status
from dronewatch.frames.geometry import Geometry

FRAME, RATE = 1 << 20, 20e6
NEW_YEAR = 1_800_000_000


def tag(offset, key, value):
    if key == "rx_time":
        value = pmt.make_tuple(pmt.from_uint64(value[0]), pmt.from_double(value[1]))
    else:
        value = pmt.from_double(value)
    return gr.python_to_tag({"offset": offset, "key": pmt.intern(key), "value": value})


def tags(offset, seconds=NEW_YEAR, fraction=0.0, freq=2.44e9, rate=RATE):
    values = {"rx_time": (seconds, fraction), "rx_freq": freq, "rx_rate": rate}
    return [tag(offset, key, value) for key, value in values.items()]


@pytest.fixture
def receive(graph):
    """Plays three frames' worth of a radio that sends these tags."""

    def run(*radio_tags):
        monitor = dronewatch.monitor()
        running = graph(blocks.vector_source_c(np.zeros(3 * FRAME), tags=list(radio_tags)), monitor)
        records = running.collect(monitor, "detections")
        running.run()
        return monitor.error or records

    return run


def test_a_tag_that_agrees_with_the_count_is_no_gap(receive):
    records = receive(*tags(0), *tags(1000, fraction=1000 / RATE))
    assert [one["sample_start"] for one in records] == [0, FRAME, 2 * FRAME]
    assert records[1]["time"] == pytest.approx(NEW_YEAR + FRAME / RATE, abs=1e-6)


@pytest.mark.parametrize(("rate", "is_told"), [(RATE, False), (2 * RATE, True)])
def test_a_tag_that_contradicts_the_setting_is_told(receive, caplog, rate, is_told):
    assert receive(*tags(0, rate=rate))[0]["rate_hz"] == rate
    assert ("outrank samp_rate" in caplog.text) == is_told


def test_no_frame_spans_an_overflow(receive):
    records = receive(*tags(0), *tags(FRAME + 1000, fraction=0.5))
    assert [one["sample_start"] for one in records] == [0, FRAME + 1000]
    assert records[1]["time"] == NEW_YEAR + 0.5


def test_a_retune_is_followed_after_the_settling_time(receive):
    records = receive(*tags(0), *tags(FRAME + 9, fraction=(FRAME + 9) / RATE, freq=5.8e9))
    found = [(one["sample_start"], one["freq_hz"]) for one in records]
    assert found == [(0, 2.44e9), (FRAME + 9 + 100_000, 5.8e9)]


def test_a_clock_that_starts_at_zero_or_is_reset_still_gives_utc(receive):
    before = time.time()
    times = [one["time"] for one in receive(*tags(0, seconds=5), *tags(2 * FRAME, seconds=0))]
    assert before - 1e-3 <= times[0] < times[1] < times[2] < time.time() + 1


def test_a_radio_at_the_wrong_rate_ends_the_flowgraph(receive):
    assert "1 MS/s, and the model is for 1.875 MS/s" in str(receive(*tags(0, rate=1e6)))


def test_a_radio_that_turns_out_wider_gets_wider_frames(receive):
    records = receive(*tags(0, rate=25e6))
    assert [(one["columns"], one["sample_count"]) for one in records] == [(320, 1_310_720)] * 2


@pytest.fixture(scope="module")
def small(starter, tmp_path_factory):
    """A model with frames of 1024 samples at 1 MS/s."""
    folder = tmp_path_factory.mktemp("small") / "model"
    replace(starter, geometry=Geometry(fft=32, average=1, rows=32, rate=1e6)).save(folder)
    return str(folder)


def noise(count):
    return np.random.default_rng(0).standard_normal(2 * count, np.float32).view(np.complex64)


class Halving(gr.hier_block2):
    def __init__(self):
        super().__init__("halving", *[gr.io_signature(1, 1, 8)] * 2)
        self.connect(self, filter.fir_filter_ccf(2, [1.0]), self)


@pytest.mark.parametrize(
    ("make", "rate", "freq"),
    [
        (list, 4e6, 2.44e9),
        (lambda: [filter.fft_filter_ccf(2, [1.0])], 2e6, 2.44e9),
        (lambda: [Halving(), blocks.multiply_const_cc(2), Halving()], 1e6, 2.44e9),
        (lambda: [filter.rational_resampler_ccc(3, 4)], 3e6, 2.44e9),
        (lambda: [filter.pfb.arb_resampler_ccf(0.25)], 1e6, 2.44e9),
        (lambda: [filter.freq_xlating_fir_filter_ccf(4, [1.0], -1e6, 4e6)], 1e6, 2.439e9),
        (lambda: [filter.freq_xlating_fft_filter_ccc(4, [1.0], -1e6, 4e6)], 1e6, 2.439e9),
        # Behind these, only the parameters can say.
        (lambda: [blocks.rotator_cc(1), blocks.keep_one_in_n(8, 4)], 1e6, 9e8),
        (lambda: [filter.pfb.decimator_ccf(4, [0.25] * 4, 0)], 1e6, 9e8),
    ],
)
def test_tags_are_corrected_for_the_blocks_that_they_came_through(graph, small, make, rate, freq):
    marks = [*tags(0, rate=4e6), *tags(8000, fraction=0.002, rate=4e6)]
    source, monitor = (
        blocks.vector_source_c(noise(20_000), tags=marks),
        dronewatch.monitor(1e6, 9e8, small),
    )
    running = graph(source, *make(), monitor)
    records, statuses = running.collect(monitor, "detections"), running.collect(monitor, "status")
    running.run()
    assert {(one["rate_hz"], one["freq_hz"]) for one in records} == {(rate, freq)}
    assert records[1]["time"] == pytest.approx(NEW_YEAR + 1.024e-3, abs=1e-5)
    assert statuses[-1]["overflows"] == 0


@pytest.mark.parametrize(
    ("make", "freq"),
    [
        (lambda: filter.freq_xlating_fft_filter_ccc(1, [1.0], 2e5, 1e6), 2.4402e9),
        (lambda: blocks.rotator_cc(1), None),
    ],
)
def test_with_no_center_freq_a_stale_tag_is_never_the_centre(graph, small, caplog, make, freq):
    source = blocks.vector_source_c(noise(5000), tags=tags(0, rate=1e6))
    running = graph(source, make(), monitor := dronewatch.monitor(1e6, model=small))
    records = running.collect(monitor, "detections")
    running.run()
    assert {one["freq_hz"] for one in records} == {freq}
    assert caplog.text.count("Give it as center_freq") == (freq is None)


@pytest.mark.parametrize("joiner", [lambda: blocks.selector(8, 1, 0), blocks.add_cc])
def test_tags_are_corrected_on_any_input_of_a_block(small, joiner):
    source = blocks.vector_source_c(noise(20_000), tags=tags(0, rate=4e6))
    top, joined, monitor = gr.top_block(), joiner(), dronewatch.monitor(1e6, 9e8, small)
    top.connect(blocks.null_source(8), blocks.multiply_const_cc(1), joined, monitor)
    top.connect(source, Halving(), (joined, 1))
    top.msg_connect(monitor, "detections", heard := blocks.message_debug(), "store")
    top.run()
    assert pmt.to_python(heard.get_message(0))["rate_hz"] == 2e6


class Scripted(Block):
    """Plays what a generator yields: samples, or None while it waits."""

    def __init__(self, script):
        super().__init__(out_sig=[np.complex64])
        self._script, self._unsent = script, []

    def step(self, output):
        if not len(self._unsent):
            if (samples := next(self._script, WORK_DONE)) is WORK_DONE:
                return WORK_DONE
            if samples is None:
                time.sleep(0.002)
                return 0
            self._unsent = samples
        count = min(len(output), len(self._unsent))
        output[:count], self._unsent = self._unsent[:count], self._unsent[count:]
        return count


def until(condition):
    while not condition():
        yield None


def test_rate_and_centre_can_be_set_while_it_runs(graph, small):
    def script():
        yield noise(1024)
        yield from until(lambda: records)
        monitor.set_samp_rate(2e6)
        monitor.set_center_freq(9e8)
        yield noise(2048)
        yield from until(lambda: len(records) == 2)
        monitor.set_samp_rate(0)
        yield noise(2048)

    monitor = dronewatch.monitor(1e6, 2.44e9, small, settle_time=0)
    running = graph(Scripted(script()), monitor)
    records = running.collect(monitor, "detections")
    running.run()
    found = [(one["time"], one["rate_hz"], one["freq_hz"], one["columns"]) for one in records]
    assert found == [(0, 1e6, 2.44e9, 32), (1.024e-3, 2e6, 9e8, 64)]
    assert "is no sample rate" in str(monitor.error)


def test_each_change_of_state_is_sent_at_once_even_without_samples(graph, small, monkeypatch):
    def script():
        yield from until(lambda: statuses)
        yield np.zeros(2048)
        yield from until(lambda: statuses[-1]["state"] == "stalled" and statuses[-1]["frames"] == 2)
        yield noise(8192)

    monkeypatch.setattr(status, "EVERY", 1e9)
    monkeypatch.setattr(_reporter, "TICK", 0.01)
    monkeypatch.setattr(_reporter, "OPENING", 0)
    monkeypatch.setattr(health, "STALL", 0.2)
    monkeypatch.setattr(health, "BAD_FRAMES", 2e-3)
    monitor = dronewatch.monitor(1e6, model=small)
    running = graph(Scripted(script()), monitor)
    running.top.msg_connect(monitor, "status", others := blocks.message_debug(), "store")
    records, statuses = running.collect(monitor, "detections"), running.collect(monitor, "status")
    running.run()
    states = [one["state"] for one in statuses]
    assert (states[0], states[-2:]) == ("stalled", ["listening", "stopped"])
    assert "no_signal" in states
    assert others.num_messages() == len(states)
    assert [one["fault"] for one in records] == ["no_signal"] * 2 + [None] * 8


def test_a_file_that_is_held_back_is_not_waiting_for_samples(graph, small):
    monitor, waits = dronewatch.monitor(1e6, model=small), []
    send, framer = monitor.analyser.send, monitor.framer

    def send_late(analysis):
        if not waits:
            while framer.nitems_written(0) < framer.min_output_buffer(0):
                time.sleep(0.002)
            # It is set for a moment before each call, and the last may still be on its way.
            deadline = time.monotonic() + 5
            while (since := framer.reporter.waiting_since) and time.monotonic() < deadline:
                time.sleep(0.002)
            waits.append(since)
        send(analysis)

    monitor.analyser.send = send_late
    graph(blocks.null_source(8), blocks.head(8, 40 * 1024), monitor).run()
    assert waits == [None]


def test_a_radios_records_follow_the_computers_clock_when_it_is_set(graph, small, monkeypatch):
    def script():
        yield noise(1024)
        yield from until(lambda: records)
        wrong.clear()
        yield noise(1024)

    true_time, wrong = time.time, [-3600]
    monkeypatch.setattr(time, "time", lambda: true_time() + sum(wrong))
    monkeypatch.setattr(clock, "PATIENCE", 0)
    monitor = dronewatch.monitor(1e6, model=small, live=True)
    running = graph(Scripted(script()), monitor)
    records = running.collect(monitor, "detections")
    running.run()
    assert [round((one["time"] - true_time()) / 3600) for one in records] == [-1, 0]


def stock_power(size):
    transform = fft.fft_vcc(size, True, np.hanning(size + 1)[:-1].tolist(), True)
    return blocks.stream_to_vector(8, size), transform, blocks.complex_to_mag_squared(size)


def test_int16_pairs_and_power_vectors_give_what_complex_samples_give(graph, air, tmp_path):
    pairs = (air("elrs_flrc_1000hz").read(2 * FRAME)[0].view("f4") * 32767).astype(np.int16)
    pairs.tofile(short := tmp_path / "sc16")
    pairs.astype("f4").tofile(floats := tmp_path / "fc32")
    found = []
    for kind, chain in {
        "fc32": [blocks.file_source(8, str(floats))],
        "sc16": [blocks.file_source(4, str(short))],
        "power": [blocks.file_source(8, str(floats)), *stock_power(256)],
    }.items():
        running = graph(*chain, monitor := dronewatch.monitor(input_type=kind))
        records = running.collect(monitor, "detections")
        running.run()
        found.append(
            [(r["time"], d["label"], d["boxes"]) for r in records for d in r["detections"]]
        )
    assert found[0] == found[1] == found[2]
    assert [label for _, label, _ in found[0]] == ["elrs_flrc"] * 2


def test_power_vectors_of_the_wrong_size_or_in_db_are_refused(graph):
    with pytest.raises(DronewatchError, match=r"512 bins.*needs 256"):
        dronewatch.framer(input_type="power", fft_size=512)
    monitor = dronewatch.monitor(input_type="power")
    graph(blocks.vector_source_f([-50.0] * 256, True, 256), monitor).run()
    assert "in dB" in str(monitor.error)


@pytest.mark.parametrize("live", [True, False])
def test_a_slow_chain_drops_whole_frames_of_a_radio_and_none_of_a_file(graph, live):
    monitor, total = dronewatch.monitor(live=live), 30
    meter, hear = monitor.framer.meter, monitor.analyser.send

    def hear_late(*frame):
        while live and meter.samples < (total - 3) * FRAME:
            time.sleep(0.01)
        hear(*frame)

    monitor.analyser.send = hear_late
    running = graph(blocks.null_source(8), blocks.head(8, total * FRAME), monitor)
    records = running.collect(monitor, "detections")
    running.run()
    assert len(records) + meter.drops == total
    assert (meter.drops > 10) if live else (meter.drops == 0)
    assert all(one["sample_start"] % FRAME == 0 and one["live"] == live for one in records)


def test_the_status_counts_overflows_and_clipping(graph, tmp_path, monkeypatch):
    monkeypatch.setattr(status, "EVERY", 0)
    samples, marks = np.full(FRAME, 1 + 0.1j), [*tags(0), *tags(1000, fraction=0.5)]
    monitor = dronewatch.monitor(site=str(tmp_path))
    running = graph(blocks.vector_source_c(samples, tags=marks), monitor)
    statuses = running.collect(monitor, "status")
    running.run()
    last = statuses[-2]
    assert (last["overflows"], last["clipping"], last["model_version"]) == (1, 0.5, 1)


def test_a_file_waits_for_a_slow_receiver_with_a_short_queue(graph, small):
    monitor, queued = dronewatch.monitor(1e6, model=small), []
    running = graph(blocks.null_source(8), blocks.head(8, 1000 * 32 * 32), monitor)
    running.collect(monitor, "detections")
    slow = running.blocks[-1]

    def dawdle(_):
        queued.append(slow.nmsgs(pmt.intern("in")))
        time.sleep(1 if len(queued) == 1 else 0)

    slow.receive = dawdle
    running.run()
    assert len(queued) == 1000
    assert max(queued) <= LONGEST_QUEUE + 1


def test_a_radio_that_falls_silent_is_an_error(monkeypatch):
    class Silent(Block):
        def step(self, output):
            time.sleep(0.01)
            return 0

    monkeypatch.setattr(headless, "SILENCE", 0.3)
    monkeypatch.setattr(headless, "STOP_WITHIN", 60)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr("gc.freeze", partial((frozen := []).append, True))
    monitor = dronewatch.monitor(live=True)
    flowgraph = headless.Flowgraph(monitor, monitor.parts)
    flowgraph.receive(None, Silent(out_sig=[np.complex64]), None, None)
    assert flowgraph.run() == 1
    assert "sent nothing" in str(monitor.error)
    assert frozen  # a command owns its process, so it may


def test_a_live_source_without_tags_gets_utc(graph):
    before, monitor = time.time(), dronewatch.monitor(live=True)
    running = graph(blocks.null_source(8), blocks.head(8, FRAME), monitor)
    records = running.collect(monitor, "detections")
    running.run()
    assert before <= records[0]["time"] <= time.time()
