"""Clips that are shorter than a frame."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dronewatch import Detector
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.padding import pad
from dronewatch.frames.reading import read_frames
from dronewatch.recordings import Capture, Hints
from dronewatch.recordings.sigmf_writer import write_metadata

SMALL = Geometry(fft=64, average=2, rows=32, rate=1e6)


def noise(count):
    return np.random.default_rng(1).standard_normal(2 * count, np.float32).view(np.complex64)


def tone(count, cycles):
    return np.exp(2j * np.pi * cycles * np.arange(count)).astype(np.complex64)


@pytest.fixture
def detections(tmp_path):
    def detections(clip):
        clip.astype(np.complex64).tofile(path := tmp_path / "clip.cf32")
        (record,) = Detector(rate="20M", freq="2.44 GHz").read(path)
        return record.detections

    return detections


@pytest.mark.parametrize("count", [100, 3000, 90_001])
def test_padding_makes_nothing_of_a_receiver(detections, count):
    spur = tone(count, 0.123) * (count > 50_000)  # a shorter one is a burst, for all one knows
    assert detections(noise(count) + spur + 30 - 20j) == []


def test_padding_hides_no_weak_link_and_does_not_repeat_it(detections, air):
    samples, bursts = air("droneid:snr=6", freq=2.4445e9).read(2**20)
    start = max(bursts[0].sample_start - 20_000, 0)
    (found,) = detections(samples[start : start + 60_000])
    assert found.snr_db == pytest.approx(bursts[0].snr_db, abs=2)
    assert max(stop for _, stop, _, _ in found.boxes) <= 60_000 / 2048


def test_the_padding_is_the_clip_s_noise_without_its_burst():
    clip = noise(50_000) + 3
    clip[5000:30_000] += 10 * tone(25_000, 0.2)
    clip[7] = np.nan
    frame = pad(clip, Geometry(rows=64))
    assert_array_equal(frame[:49_920], clip[:49_920])
    assert frame[49_920:].mean() == pytest.approx(3, abs=0.05)
    assert frame[49_920:].var() == pytest.approx(2, rel=0.25)


@pytest.mark.parametrize(
    ("lengths", "starts"),
    [([4095], [0]), ([4096], [0]), ([8191], [0]), ([99, 500], [0, 99]), ([99, 4096], [99])],
)
def test_only_a_recording_without_a_frame_is_padded(tmp_path, lengths, starts):
    noise(sum(lengths)).tofile(tmp_path / "air.sigmf-data")
    captures = [Capture(start, None, None, None) for start in [0, *lengths[:-1]]]
    write_metadata(path := tmp_path / "air.sigmf-meta", "cf32_le", 1e6, captures, [])
    assert [one.origin.sample_start for one in read_frames(str(path), SMALL, Hints())] == starts


@pytest.mark.parametrize(("count", "frames"), [(0, 0), (500, 1), (4096, 1), (9000, 2)])
def test_a_pipe_is_padded_too(tmp_path, monkeypatch, count, frames):
    noise(count).tofile(tmp_path / "piped")
    with (tmp_path / "piped").open() as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        assert len(list(read_frames("-", SMALL, Hints(1e6, format="cf32")))) == frames


@pytest.mark.slow
@pytest.mark.gnuradio
def test_watch_gives_the_record_that_read_does(tmp_path, command, air):
    air("elrs_2g4_500hz").read(700_000)[0].tofile(path := tmp_path / "clip.cf32")
    records = [one.to_dict() for one in Detector(rate=20e6, freq=2.44e9).read(path)]
    assert command("watch", path, "--rate=20M", "--freq=2.44G", "--frames", "-") == records
    assert len(records) == len(records[0]["detections"]) == 1
