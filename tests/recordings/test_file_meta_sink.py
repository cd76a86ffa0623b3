"""Files that GNU Radio itself writes, in segments of 300 samples."""

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr
from numpy.testing import assert_array_equal

from dronewatch.recordings import Capture, Hints, find_recordings, open_recording

RATE = 50e6
EPOCH = 1_700_000_000


def clock(samples, seconds=EPOCH):
    return pmt.make_tuple(pmt.from_uint64(seconds), pmt.from_double(samples / RATE))


def utc(samples):
    return pytest.approx(EPOCH + samples / RATE, rel=0, abs=5e-7)


@pytest.fixture(params=[False, True], ids=["inline", "detached"])
def detached(request):
    return request.param


@pytest.fixture
def record(tmp_path, signal, detached):
    def record(*tags, data=None, size=8, kind=blocks.GR_FILE_FLOAT, is_complex=True, rate=RATE):
        path = tmp_path / "flight"
        tags = [
            gr.tag_utils.python_to_tag((at, pmt.intern(key), value, pmt.PMT_F))
            for at, key, value in tags
        ]
        source = blocks.vector_source_b(list(data or signal.tobytes()), False, size, tags)
        sink = blocks.file_meta_sink(
            size, str(path), rate, 1, kind, is_complex, 300, pmt.make_dict(), detached
        )
        graph = gr.top_block()
        graph.connect(source, sink)
        graph.run()
        sink.close()
        return path

    return record


def test_contiguous_segments_are_one_capture(record, signal, read):
    path = record(
        (0, "rx_time", clock(0)),
        (0, "rx_freq", pmt.from_double(2.44e9)),
        (100, "burst", pmt.init_f32vector(2, [1, 2])),
        (750, "rx_time", clock(750)),
    )
    recording = open_recording(str(path))
    assert (recording.rate, recording.captures) == (RATE, [Capture(0, 1000, 2.44e9, EPOCH)])
    assert_array_equal(read(recording), signal)
    assert find_recordings(path.parent) == [path]


def test_a_lost_sample_or_a_retune_starts_a_capture(record, signal, read):
    path = record(
        (0, "rx_time", clock(0)),
        (0, "rx_freq", pmt.from_double(2.44e9)),
        (400, "rx_time", clock(401)),
        (400, "rx_rate", pmt.from_double(RATE)),
        (850, "rx_freq", pmt.from_long(915_000_000)),
    )
    recording = open_recording(str(path))
    assert recording.captures == [
        Capture(0, 400, 2.44e9, utc(0)),
        Capture(400, 450, 2.44e9, utc(401)),
        Capture(850, 150, 915e6, utc(851)),
    ]
    assert_array_equal(read(recording, recording.captures[1]), signal[400:850])


def test_a_sink_that_was_told_nothing(record, refusal):
    path = record(rate=1)
    assert "--rate" in refusal(path)
    recording = open_recording(str(path), Hints(rate=2e6, freq=9e8))
    assert (recording.rate, recording.captures) == (2e6, [Capture(0, 1000, 9e8, None)])


def test_a_recording_that_was_killed(record, detached, signal, read):
    path = record()
    headers = path.with_suffix(".hdr") if detached else path
    before, key, after = headers.read_bytes().rpartition(b"bytes\x0b")
    headers.write_bytes(before + key + bytes(8) + after[8:])
    path.write_bytes(path.read_bytes()[:-3])
    assert_array_equal(read(open_recording(str(headers))), signal[:-1])


def test_integer_samples(record, signal, encode, read, refusal):
    shorts = {"data": encode(signal, "<i2"), "size": 4, "kind": blocks.GR_FILE_SHORT}
    assert_array_equal(read(open_recording(str(record(**shorts)))), signal)
    for size in 4, 2:  # in vectors of two, and interleaved
        path = record(**shorts | {"size": size}, is_complex=False)
        assert "--format cs16" in refusal(path)
        recording = open_recording(str(path), Hints(format="cs16"))
        assert recording.captures == [Capture(0, 1000, None, None)]
        assert_array_equal(read(recording), signal)


def test_refusals(record, refusal):
    assert "real-valued" in refusal(record(size=4, is_complex=False))
    assert "vector length of 1" in refusal(record(size=80))
    assert "rate changes" in refusal(record((500, "rx_rate", pmt.from_double(1e6))))
    assert "is 50000000, but --rate says 1000000" in refusal(record(), rate=1e6)


def test_a_damaged_header(record, detached, refusal):
    path = record(data=np.zeros(1000, np.complex64).tobytes())
    headers = path.with_suffix(".hdr") if detached else path
    headers.write_bytes(headers.read_bytes().replace(b"rx_rate", b"???????"))
    assert "header at byte 0 is damaged" in refusal(path)
