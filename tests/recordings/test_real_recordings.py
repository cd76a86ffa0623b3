"""Files that other people's programs wrote."""

import numpy as np
import pytest
import sigmf
from numpy.testing import assert_array_equal

from dronewatch.recordings import Annotation, Capture, Hints, find_recordings, open_recording


def test_off_air_sigmf(real_data, read):
    path = real_data / "formats/sigmf_offair/adsb_offair_2m.sigmf-data"
    recording = open_recording(str(path))
    assert recording.rate == 2e6
    assert recording.captures == [Capture(0, 400_000, 1090e6, 1787275806.582407)]
    assert_array_equal(read(recording), sigmf.fromfile(path).read_samples())


def test_labelled_bursts(real_data):
    annotations = open_recording(str(real_data / "droneid/mavic_air_2")).annotations
    assert len(annotations) == 4
    assert annotations[0] == Annotation(93010, 32180, "DroneID", 2455e6, 2464e6)


def test_the_sigmf_logo_is_audio(real_data, refusal):
    assert "real-valued" in refusal(real_data / "formats/sigmf_logo/sigmf_logo.sigmf-meta")


def test_eight_bit_wav(real_data, read):
    recording = open_recording(str(real_data / "formats/wav_radiosonde/dfmIQ.wav"))
    samples = read(recording)
    assert (recording.rate, len(samples)) == (100e3, 2_000_000)
    assert_array_equal(samples[:2] * 128, [16 + 16j, 13 + 15j])


@pytest.mark.parametrize(
    ("name", "count", "peak"),
    [
        ("cc1101.complex", 14_672, 0.311),
        ("esaver.complex16s", 299_046, 0.957),
        ("homematic.complex32s", 117_396, 0.028),
    ],
)
def test_urh(real_data, read, name, count, peak):
    samples = read(open_recording(str(real_data / "formats/raw_urh" / name), Hints(rate=1e6)))
    assert (len(samples), np.abs(samples).max()) == (count, pytest.approx(peak, abs=1e-3))


def test_a_whole_data_set(real_data):
    recordings = [open_recording(str(path)) for path in find_recordings(real_data / "ism433")]
    assert len(recordings) == 538
    assert {(each.rate, each.captures[0].sample_count) for each in recordings} == {(250e3, 65_536)}
