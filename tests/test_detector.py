import weakref
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dronewatch import Detector, DronewatchError, Site, Tracker, learn

FRAME = 1 << 20


@pytest.fixture(scope="module")
def samples(air):
    return air("elrs_flrc_500hz:snr=14", "generic_triplet_hopper:snr=26").read(3 * FRAME + 99)[0]


@pytest.fixture(scope="module")
def path(samples, tmp_path_factory):
    samples.tofile(file := tmp_path_factory.mktemp("air") / "air.cf32")
    return file


@pytest.fixture(scope="module")
def classified(command, path):
    return command("classify", path, "--rate=20e6", "--freq=2.44e9")


@settings(max_examples=12)
@given(
    st.lists(st.integers(0, 3 * FRAME + 99) | st.sampled_from([0, 1, FRAME, FRAME + 1]), max_size=9)
)
def test_feed_gives_what_classify_does_however_the_samples_are_cut(samples, classified, cuts):
    detector = Detector(rate=20e6, freq=2.44e9)
    records = [one for part in np.split(samples, sorted(cuts)) for one in detector.feed(part)]
    assert [one.to_dict() for one in records] == [one | {"source": None} for one in classified]
    assert {one.label for one in records[0].detections} == {"elrs_flrc", None}


@pytest.mark.parametrize("size", [1000, 4096])
def test_small_pieces_in_a_buffer_that_is_used_again_give_the_same(samples, classified, size):
    detector, buffer, records = Detector(rate=20e6, freq=2.44e9), np.empty(size, "c8"), []
    for first in range(0, len(samples) - size, size):
        buffer[:] = samples[first : first + size]
        records += [one.to_dict() for one in detector.feed(buffer)]
    records += [one.to_dict() for one in detector.feed(samples[first + size :])]
    assert records == [one | {"source": None} for one in classified]


def test_read_gives_what_classify_does_and_leaves_a_stream_alone(samples, path, classified):
    detector = Detector(rate=20_000_000, freq=np.float64(2.44e9))
    assert detector.feed(samples[:1000]) == []
    for source in path, path.parent:
        assert [one.to_dict() for one in detector.read(source)] == classified
    assert detector.feed(samples[1000:FRAME])[0].to_dict() == classified[0] | {"source": None}


def test_a_file_is_checked_at_once(tmp_path):
    with pytest.raises(DronewatchError, match="no such file"):
        Detector().read(tmp_path / "absent.cf32")


def test_samples_of_any_complex_type_or_layout_give_the_same_and_are_not_changed(samples):
    pairs = (samples[:FRAME].view("f4") * 32767).astype(np.int16).reshape(-1, 2)
    plain = pairs.astype("f4").view("c8").ravel()
    plain.flags.writeable = False
    expected = Detector(rate=20e6).feed(plain)
    for form in (
        plain.astype(complex),
        plain.astype(">c8"),
        plain.repeat(2)[::2],
        pairs,
        np.asfortranarray(pairs),
    ):
        assert Detector(rate=20e6).feed(form) == expected
        detector, pieces = Detector(rate=20e6), np.array_split(form, 300)
        assert [one for piece in pieces for one in detector.feed(piece)] == expected


@pytest.mark.parametrize(
    ("samples", "complaint"),
    [
        (np.zeros(8, np.float32), r"float32 of shape \(8,\)"),
        (np.zeros((8, 256), np.float32), "Give one channel"),
        (np.zeros((2, 8), np.complex64), r"complex64 of shape \(2, 8\)"),
        (np.zeros(8, np.int16), "int16 pairs"),
        (np.zeros((8, 2), np.uint8), "uint8"),
        (np.array(1j), r"shape \(\)"),
        (b"\0" * 8, "not bytes"),
        ([1j], "not list"),
        (None, "not NoneType"),
    ],
)
def test_wrong_samples_are_refused(samples, complaint):
    with pytest.raises(DronewatchError, match=complaint):
        Detector(rate=20e6).feed(samples)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({}, "need their rate"),
        ({"rate": "fast"}, "`rate` cannot be 'fast'"),
        ({"rate": -1}, "no sample rate"),
        ({"rate": 1e6}, "1 MS/s, and the model is for 1.875"),
        ({"freq": np.nan}, "no centre frequency"),
        ({"model": 20e6}, "`model` cannot be 20000000.0"),
        ({"model": "absent"}, "no model at absent"),
        ({"provider": "abacus"}, "no provider abacus"),
        ({"site": "/dev/null/site"}, "Not a directory"),
    ],
)
def test_wrong_settings_are_refused(settings, complaint):
    with pytest.raises(DronewatchError, match=complaint):
        Detector(**settings).feed(np.zeros(8, complex))


def test_a_restart_drops_the_unfinished_frame_and_sets_time_and_frequency(samples):
    detector = Detector(rate=20e6, freq=2.44e9)
    detector.feed(samples[:1000])
    detector.restart(freq=2.41e9)
    (retuned,) = detector.feed(samples[: FRAME + 5])
    detector.restart(time=1.8e9)
    (later,) = detector.feed(samples[:FRAME])
    assert (retuned.sample_start, retuned.time, retuned.freq_hz) == (1000, 1000 / 20e6, 2.41e9)
    assert (later.sample_start, later.time) == (FRAME + 1005, 1.8e9)
    assert later.detections == retuned.detections != []


def test_a_site_pools_and_every_detector_of_it_follows(tmp_path, recording, starter):
    pooling = Detector(replace(starter, provenance=["Mine."]), site=tmp_path)
    following, fixed = Detector(Site(tmp_path)), Detector(Site(tmp_path).model())
    list(following.read(recording))
    assert len(pooling.site.pool) == 0
    list(pooling.read(recording))
    assert [one.label for one in learn(pooling.site, tune_seconds=0)] == ["new-1"]
    named = [
        "new-1" in {one.label for one in next(detector.read(recording)).detections}
        for detector in (pooling, following, fixed)
    ]
    assert named == [True, True, False]
    assert following.model.provenance == ("Mine.",)


def test_a_link_is_not_gone_while_the_samples_are_dead(samples):
    detector, tracker = Detector(rate=20e6, freq=2.44e9), Tracker(gone_after=0.1)
    records = detector.feed(samples[: 2 * FRAME]) + detector.feed(np.zeros(4 * FRAME, "c8"))
    assert [one.fault for one in records] == [None] * 2 + ["no_signal"] * 4
    assert {one.event for record in records for one in tracker.update(record)} == {"appeared"}


def test_a_sensor_keeps_one_copy_of_one_version(tmp_path, samples, monkeypatch):
    monkeypatch.setattr("dronewatch.site.pool.CAP", 1)
    detector = Detector(rate=20e6, site=tmp_path)
    first, other = weakref.ref(detector.model), Site(tmp_path)
    other.mark("bayang", "friendly")
    assert detector.model is Detector(tmp_path).model
    assert first() is None
    monkeypatch.delattr("dronewatch.recognition.model.Model.load")
    detector.feed(samples)
    assert len(other.pool) <= 1
