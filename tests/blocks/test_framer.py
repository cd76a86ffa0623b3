import time

import numpy as np
import pmt
import pytest
from gnuradio import blocks, dronewatch, gr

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
    assert "25 MS/s, but the model is for 20 MS/s" in str(receive(*tags(0, rate=25e6)))
