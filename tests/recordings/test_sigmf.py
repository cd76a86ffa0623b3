import gzip
import json
import pickle
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
import sigmf
from numpy.testing import assert_array_equal

from dronewatch.recordings import (
    Annotation,
    Capture,
    Hints,
    find_recordings,
    open_recording,
    sigmf_metadata,
)

COMPLEX_TYPES = {"ci8": "i1", "cu8": "u1"} | {
    f"c{kind}{bits}_{ending}": f"{order}{kind}{bits // 8}"
    for kind, bits in [("f", 32), ("f", 64), ("i", 16), ("i", 32), ("u", 16), ("u", 32)]
    for ending, order in [("le", "<"), ("be", ">")]
}


@pytest.mark.parametrize(("datatype", "component"), COMPLEX_TYPES.items())
def test_every_complex_type(write_sigmf, signal, encode, read, datatype, component):
    path = write_sigmf(encode(signal, component) + b"\x01", datatype=datatype)
    samples = read(open_recording(str(path)))
    assert samples.dtype == np.complex64
    assert_array_equal(samples, signal)


@pytest.mark.parametrize("datatype", ["cu8", "ci8", "ci16_le"])
def test_scaling_agrees_with_the_sigmf_package(write_sigmf, read, datatype):
    path = write_sigmf(np.random.default_rng(1).bytes(400), datatype=datatype)
    assert_array_equal(read(open_recording(str(path))), sigmf.fromfile(path).read_samples())


@pytest.mark.parametrize("ending", [".sigmf-meta", ".sigmf-data", ".sigmf-", ""])
def test_any_name_of_the_pair(write_sigmf, tmp_path, signal, read, ending):
    write_sigmf(stem="2.4 GHz")
    source = f"{tmp_path}/./2.4 GHz{ending}"
    recording = open_recording(source)
    assert (recording.source, recording.rate) == (source, 1e6)
    assert_array_equal(read(recording), signal)


@pytest.mark.parametrize("suffix", [".sigmf-meta", ".sigmf-data"])
def test_one_suffix_in_capitals(write_sigmf, tmp_path, signal, read, suffix):
    path = write_sigmf().with_suffix(suffix)
    path.rename(path.with_suffix(suffix.upper()))
    for either in tmp_path.iterdir():
        assert_array_equal(read(open_recording(str(either))), signal)


def test_captures_inherit_nothing(write_sigmf, signal, read):
    captures = [
        {"sample_start": 100, "frequency": 2.4e9, "datetime": "2024-01-01T00:00:00.250000001Z"},
        {"sample_start": 900, "frequency": 0, "datetime": "2024-01-01T00:00:07"},
        {"sample_start": 400},
        {"sample_start": 5000, "frequency": 5.8e9},
    ]
    recording = open_recording(str(write_sigmf(captures=captures)), Hints(freq=9e8))
    assert recording.captures == [
        Capture(0, 100, 9e8, None),
        Capture(100, 300, 2.4e9, 1704067200.25),
        Capture(400, 500, 9e8, None),
        Capture(900, 100, 9e8, 1704067207),
    ]
    assert_array_equal(read(recording, recording.captures[2]), signal[400:900])


@pytest.mark.parametrize(("offset", "first"), [(0, 0), (7000, 7000), (7000, 0)])
def test_annotations_count_from_the_start_of_the_file(write_sigmf, offset, first):
    path = write_sigmf(
        offset=offset,
        captures=[{"sample_start": first}, {"sample_start": first + 600}],
        annotations=[
            {"sample_start": first + 10, "sample_count": 20, "label": "whole"},
            {"sample_start": first + 50, "sample_count": 20, "comment": "no label"},
            {"sample_start": first + 500, "label": "open-ended"},
            {"sample_start": first + 990, "sample_count": 20, "label": "cut off"},
            {"sample_start": first + 1000, "sample_count": 20, "label": "lost"},
        ],
    )
    recording = open_recording(str(path))
    assert recording.captures == [Capture(0, 600, None, None), Capture(600, 400, None, None)]
    assert recording.annotations == [
        Annotation(10, 20, "whole"),
        Annotation(500, 100, "open-ended"),
        Annotation(990, 10, "cut off"),
    ]


@pytest.mark.parametrize("named", ["air.sigmf-meta", "air.dat"])
def test_non_conforming_data_set(write_sigmf, tmp_path, signal, read, named):
    write_sigmf(
        b"head" + signal[:500].tobytes() + b"mid" + signal[500:].tobytes() + b"a long footer",
        [{"sample_start": 0, "header_bytes": 4}, {"sample_start": 500, "header_bytes": 3}],
        dataset="air.dat",
        trailing_bytes=13,
    )
    assert_array_equal(read(open_recording(str(tmp_path / named))), signal)


@pytest.mark.parametrize(("datatype", "component"), [("cf32_le", "<f4"), ("cu8", "u1")])
def test_channels(write_sigmf, signal, encode, read, refusal, datatype, component):
    path = write_sigmf(encode(signal, component), datatype=datatype, num_channels=2)
    assert_array_equal(read(open_recording(str(path), Hints(channel=1))), signal[1::2])
    assert "--channel (0 to 1)" in refusal(path)
    assert "no channel 2" in refusal(path, channel=2)


def test_rate_is_asked_for_and_never_overruled(write_sigmf, refusal):
    path = write_sigmf(sample_rate=None)
    assert "--rate" in refusal(path)
    assert open_recording(str(path), Hints(rate=5e6)).rate == 5e6
    path = write_sigmf(sample_rate=1e7 / 3)
    assert open_recording(str(path), Hints(rate=3333333)).rate == 1e7 / 3
    assert "is 3333333.333, but --rate says 2000000" in refusal(path, rate=2e6)


def test_metadata_saved_on_windows(write_sigmf):
    path = write_sigmf(annotations=[{"sample_start": 0, "label": "drone"}])
    expected = open_recording(str(path))
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert open_recording(str(path)) == expected


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"datatype": "ri16_le"}, "real-valued"),
        ({"datatype": "ci12"}, "'ci12' is no SigMF sample type"),
        ({"datatype": None}, "global/core:datatype: Field required"),
        ({"sample_rate": -1}, "sample rate is -1"),
        ({"sample_rate": 20}, "sample rate is 20, which cannot be"),
        ({"captures": [{"frequency": 2440}]}, "centre frequency is 2440, which cannot be"),
        ({"num_channels": 10**9}, "core:num_channels"),
        ({"sample_rate": float("nan")}, "core:sample_rate = nan"),
        ({"sample_rate": "20,5"}, "core:sample_rate = '20,5'"),
        ({"captures": [{"datetime": "01/02/2024"}]}, "captures/0/core:datetime"),
        ({"captures": [{"datetime": "20240102"}]}, "captures/0/core:datetime"),
        ({"data": gzip.compress(bytes(99))}, "compressed with gzip"),
        ({"data": bytes(7)}, "no samples"),
    ],
)
def test_bad_metadata(write_sigmf, refusal, fields, words):
    assert words in refusal(write_sigmf(**fields))


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"", "Invalid JSON"), (b"[]", "top level"), ("{}".encode("utf-16"), "Save it as UTF-8")],
)
def test_unreadable_metadata(write_sigmf, refusal, content, words):
    path = write_sigmf()
    path.write_bytes(content)
    assert words in refusal(path)


def test_slightly_invalid_metadata(write_sigmf, signal, read):
    path = write_sigmf()
    metadata = {
        "global": {
            "core:datatype": "cf32",
            "sample_rate": "20 MS/s",
            "core:frequency": "2.44GHz",
            "core:num_channels": None,
        },
        "captures": {"core:sample_start": 0.0, "core:datetime": ""},
        "annotations": [
            {"core:sample_start": 9.6, "core:sample_count": 20.2, "core:label": 7},
            {"core:sample_start": -5, "core:sample_count": 10, "core:description": " older "},
        ],
    }
    path.write_text(json.dumps(metadata))
    recording = open_recording(str(path))
    assert (recording.rate, recording.captures) == (20e6, [Capture(0, 1000, 2.44e9, None)])
    assert recording.annotations == [Annotation(0, 5, "older"), Annotation(10, 20, "7")]
    assert_array_equal(read(recording), signal)


@pytest.mark.parametrize("named", ["../air.dat", "C:\\data\\air.dat", "/old/name.sigmf-data"])
def test_samples_are_only_looked_for_beside_the_metadata(write_sigmf, signal, read, named):
    path = write_sigmf()
    path.write_text(path.read_text().replace('"core:version": "1.2.0"', '"core:dataset": @'))
    path.write_text(path.read_text().replace("@", json.dumps(named)))
    if named.endswith(".dat"):
        path.with_suffix(".sigmf-data").rename(path.with_suffix(".dat"))
    assert_array_equal(read(open_recording(str(path))), signal)


@pytest.mark.parametrize("content", [b" " * 2**22, b"{}" * 1_000_001], ids=["long", "many"])
def test_metadata_past_the_limit(tmp_path, refusal, monkeypatch, content):
    monkeypatch.setattr(sigmf_metadata, "MOST_BYTES", 2**21)
    with zipfile.ZipFile(tmp_path / "big.sigmf.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.sigmf-meta", content)
    assert "over the limit" in refusal(tmp_path / "big.sigmf.zip")


def test_half_a_pair(write_sigmf, signal, read, refusal):
    meta = write_sigmf()
    data = meta.with_suffix(".sigmf-data").rename(meta.with_name("lone.sigmf-data"))
    assert "Put air.sigmf-data beside" in refusal(meta)
    assert "Put lone.sigmf-meta beside" in refusal(data)
    assert_array_equal(read(open_recording(str(data), Hints(rate=1e3, format="cf32"))), signal)


@pytest.mark.parametrize("suffix", [".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip"])
def test_archives(write_sigmf, tmp_path, signal, read, refusal, suffix):
    meta = write_sigmf(captures=[{"sample_start": 0}, {"sample_start": 300, "frequency": 9e8}])
    path = tmp_path / f"packed{suffix}"
    sigmf.fromfile(meta).archive(path, compression=suffix[7:] or None)
    recording = pickle.loads(pickle.dumps(open_recording(str(path))))
    assert recording.captures[1] == Capture(300, 700, 9e8, None)
    assert_array_equal(read(recording), signal)
    path.write_bytes(path.read_bytes()[:2000])
    assert "damaged" in refusal(path)


def test_an_archive_holds_one_recording(write_sigmf, tmp_path, signal, read, refusal):
    def pack():
        with tarfile.open(tmp_path / "all.sigmf", "w") as tar:
            for path in tmp_path.glob("*.sigmf-*"):
                tar.add(path, f"./deep/down/{path.name}")
        return tmp_path / "all.sigmf"

    shutil.copy(write_sigmf(), tmp_path / "._air.sigmf-meta")
    assert_array_equal(read(open_recording(str(pack()))), signal)
    write_sigmf(stem="other")
    assert "holds 2 SigMF recordings" in refusal(pack())


def test_a_rate_and_a_centre_under_other_keys(write_sigmf):
    path = write_sigmf(sample_rate=None, captures=[{"sample_rate": 2e6, "center_frequency": 9e8}])
    recording = open_recording(str(path))
    assert (recording.rate, recording.captures[0].freq) == (2e6, 9e8)


def test_samples_that_have_kept_their_suffix(write_sigmf, tmp_path):
    meta = write_sigmf(captures=[{"frequency": 9e8}])
    samples = meta.with_suffix(".sigmf-data").rename(tmp_path / "air.cf32")
    assert find_recordings(tmp_path) == [meta]
    assert [open_recording(str(one)).captures[0].freq for one in (meta, samples)] == [9e8] * 2


@pytest.mark.parametrize(("start", "is_cut"), [(1000, False), (1001, True)])
def test_a_capture_past_the_end_is_told(write_sigmf, caplog, start, is_cut):
    open_recording(str(write_sigmf(captures=[{"sample_start": 0}, {"sample_start": start}])))
    assert ("is cut short" in caplog.text) == is_cut
