import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from dronewatch.errors import DronewatchError
from dronewatch.recordings import Capture, Hints, open_recording

SUFFIXES = {
    "<f4": "cf32 FC32 cfile complex",
    "<i2": "CS16 sc16 c16 complex32s",
    "i1": "cs8 Sc8 c8 complex16s",
    "u1": "cu8 UC8 complex16u",
    "<u2": "complex32u",
}


@pytest.mark.parametrize(
    ("suffix", "component"), [(name, key) for key, row in SUFFIXES.items() for name in row.split()]
)
def test_suffixes(tmp_path, signal, encode, read, suffix, component):
    path = tmp_path / f"air.{suffix}"
    path.write_bytes(encode(signal, component) + b"\x01")
    recording = open_recording(str(path), Hints(rate=2e6, freq=9e8, format="cf64"))
    assert (recording.rate, recording.captures) == (2e6, [Capture(0, 1000, 9e8, None)])
    assert_array_equal(read(recording), signal)


def test_gqrx_name(tmp_path, signal, read, refusal):
    path = tmp_path / "gqrx_20240101_000010_433920000_1800000_fc.raw"
    signal.tofile(path)
    recording = open_recording(str(path), Hints(freq=1e9))
    assert (recording.rate, recording.captures) == (1.8e6, [Capture(0, 1000, 433.92e6, 1704067210)])
    assert_array_equal(read(recording), signal)
    assert "is 1800000, but --rate says 2000000" in refusal(path, rate=2e6)


def test_nothing_is_guessed(tmp_path, refusal):
    for name in ("usrp_samples.dat", "air.cs8", "sound.f32"):
        (tmp_path / name).write_bytes(bytes(64))
    assert all(word in refusal(tmp_path / "usrp_samples.dat") for word in ("--format", "--rate"))
    assert "--rate" not in refusal(tmp_path / "usrp_samples.dat", rate=1e6)
    assert "--rate" in refusal(tmp_path / "air.cs8")
    assert "real-valued" in refusal(tmp_path / "sound.f32", rate=1e6)


def test_what_is_no_recording(tmp_path, refusal):
    (tmp_path / "empty.cf32").touch()
    np.save(tmp_path / "frame.npy", np.ones(9))
    assert "no samples" in refusal(tmp_path / "empty.cf32", rate=1e6)
    assert "no I/Q recording" in refusal(tmp_path / "frame.npy", rate=1e6, format="cf32")
    assert "no such file" in refusal(tmp_path / "absent.cf32")
    assert "folder" in refusal(tmp_path)


@pytest.mark.parametrize(
    "hint",
    [
        *({"rate": value} for value in (0, -1e6, np.nan, np.inf)),
        *({"freq": value} for value in (-1, np.nan, np.inf)),
        *({"format": value} for value in ("", "mp3", "rf32_le")),
        {"channel": -1},
    ],
)
def test_nonsense_hints(hint):
    with pytest.raises(DronewatchError, match=f"--{next(iter(hint))}"):
        Hints(**hint)


@pytest.fixture(scope="module")
def long_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "air.cs16"
    steps = np.random.default_rng(2).integers(-(2**15), 2**15, 600_000, dtype="<i2")
    steps.tofile(path)
    return path, (steps / np.float32(2**15)).view(np.complex64)


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(start=st.integers(0, 149_999), count=st.integers(1, 150_000))
def test_any_range_of_samples(long_file, read, start, count):
    path, samples = long_file
    recording = open_recording(str(path), Hints(rate=1e6))
    part = Capture(start, count, None, None)
    assert_array_equal(read(recording, part), samples[start : start + count])


@pytest.mark.parametrize("suffix", ["cf32", "cu8"])
def test_memory_is_constant(tmp_path, suffix):
    path = tmp_path / f"air.{suffix}"
    with path.open("wb") as file:
        file.truncate(2**24)
    recording = open_recording(str(path), Hints(rate=1e6))
    tracemalloc.start()
    count = sum(map(len, recording.chunks(recording.captures[0])))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == recording.captures[0].sample_count
    assert peak < 1.5 * 2**20


def test_a_file_that_changes_after_opening(tmp_path, signal, read):
    path = tmp_path / "air.cf32"
    signal.tofile(path)
    recording = open_recording(str(path), Hints(rate=1e6))
    signal[:10].tofile(path)
    with pytest.raises(DronewatchError, match=r"air\.cf32: it shrank"):
        read(recording)
    path.unlink()
    with pytest.raises(DronewatchError, match=r"air\.cf32: cannot read it"):
        read(recording)


def test_importing_is_light():
    code = "import sys, dronewatch.recordings; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"gnuradio", "pmt", "sigmf", "soundfile"} & set(loaded)
