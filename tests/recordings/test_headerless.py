import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from dronewatch.errors import DronewatchError
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.reading import open_checked
from dronewatch.recordings import Capture, Hints, find_recordings, open_recording
from dronewatch.recordings.facts import Facts
from dronewatch.recordings.file_names import words_in_name
from dronewatch.recordings.side_files import facts_beside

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


@pytest.mark.parametrize(
    ("name", "component", "time"),
    [
        ("sigdigger_20240101_000010Z_2500000_433920000_float32_iq.raw", "<f4", 1704067210),
        ("sigdigger_2500000_433920000_float32_iq.raw", "<f4", None),
        ("name-f4.339200e+08-s2.500000e+06-t20240102120000.cfile", "<f4", None),
        ("gamutrf_recording1700000000_433920000Hz_2500000sps.s16", "<i2", None),
        ("2024-01-02_12-00-00_2500000SPS_433920000Hz.cs8", "i1", None),
        ("HackRF-20240102_120000-433_92MHz-2_5MSps-2MHz.complex16s", "i1", None),
        ("g001_433.92M_2500k.cu8", "u1", None),
        ("roof 433.92MHz 2.5 Msps 2MHz sc16.bin", "<i2", None),
    ],
)
def test_names_that_say_everything(tmp_path, signal, encode, read, name, component, time):
    (tmp_path / name).write_bytes(encode(signal, component))
    recording = open_recording(str(tmp_path / name))
    assert (recording.rate, recording.captures) == (2.5e6, [Capture(0, 1000, 433.92e6, time)])
    assert_array_equal(read(recording), signal)
    assert find_recordings(tmp_path) == [tmp_path / name]


@pytest.mark.parametrize(
    ("name", "rate", "freq"),
    [
        ("drone_915MHz", None, None),
        ("take_2_5Msps", None, None),
        ("take_2-5Msps", None, None),
        ("take_2,5Msps", None, None),
        ("20Msps_to_10Msps", None, None),
        ("20240102_20Msps_2437MHz", 20e6, 2437e6),
        ("wifi_2.4GHz_80MHz_100Msps", 100e6, None),
        ("2412MHz_2437MHz_20e6sps", 20e6, None),
    ],
)
def test_words_in_a_name_count_only_if_they_are_clear(name, rate, freq):
    assert words_in_name(f"{name}.iq") == Facts(rate, freq)


@pytest.mark.parametrize(
    "name",
    [
        "mavic-20MHz-20Msps.cf32",
        "mavic-2.4GHz-20Msps.cf32",
        "gqrx_20240101_000010_0_20000000_fc.raw",
        "gqrx_20240101_000010_2437000_20000000_fc.raw",
    ],
)
def test_a_width_a_band_or_a_centre_that_is_no_tuning_yields_to_the_option(tmp_path, signal, name):
    signal.tofile(tmp_path / name)
    recording = open_recording(str(tmp_path / name), Hints(freq=2.437e9))
    assert (recording.rate, recording.captures[0].freq) == (20e6, 2.437e9)


def test_what_is_overruled_or_left_out_is_said(tmp_path, signal, caplog):
    path = tmp_path / "gqrx_20240101_000010_433920000_1800000_fc.raw"
    geometry = Geometry(fft=32, average=1, rows=32, rate=1.8e6)
    np.resize(signal, 1500).tofile(path)
    open_checked(str(path), geometry, Hints(freq=9e8))
    assert "433.92 MHz, and that outranks --freq" in caplog.text and "32% of" in caplog.text


def test_options_outrank_words_in_a_name(tmp_path, signal):
    signal.tofile(path := tmp_path / "was_cs16_2437MHz_20Msps.iq")
    recording = open_recording(str(path), Hints(1e6, 9e8, "cf32"))
    assert (recording.rate, recording.captures) == (1e6, [Capture(0, 1000, 9e8, None)])


HOUND = """<?xml version="1.0" encoding="{}"?>
<SignalHoundIQFile Version="1.0">
  <DataType>Complex Short</DataType><SampleRate>{}</SampleRate>
  <CenterFrequency>2440000000.000</CenterFrequency><EpochNanos>1704067210500000000</EpochNanos>
</SignalHoundIQFile>"""
PORTAPACK = "center_frequency=2440000000\r\nsample_rate=500000\r\n"
ENCODINGS = "utf-8-sig", "utf-16", "utf-16-be"


@pytest.mark.parametrize(
    ("name", "side", "content", "time"),
    [
        ("air.iq", "air.xml", HOUND.format("UTF-8", 5e5).encode(), 1704067210.5),
        ("air.iq", "air.XML", HOUND.format("UTF-16", 5e5).encode("utf-16"), 1704067210.5),
        ("AIR.C16", "AIR.TXT", PORTAPACK.encode(), None),
        ("air.c16", "air.txt", b'sample_rate = "500k" # set\rCenter_Frequency: 2.44 GHz', None),
        ("air.iq", "air.xml", HOUND.format("UTF-8", 5e5).encode("utf-16"), 1704067210.5),
        *(("AIR.C16", "AIR.TXT", PORTAPACK.encode(one), None) for one in ENCODINGS),
    ],
    ids=["Signal Hound", "UTF-16", "PortaPack", "typed", "saved again", *ENCODINGS],
)
def test_side_files(tmp_path, signal, encode, read, name, side, content, time):
    (tmp_path / name).write_bytes(encode(signal, "<i2"))
    (tmp_path / side).write_bytes(content)
    recording = open_recording(str(tmp_path / name))
    assert (recording.rate, recording.captures) == (5e5, [Capture(0, 1000, 2.44e9, time)])
    assert_array_equal(read(recording), signal)


def test_side_files_that_cannot_be_read(tmp_path, signal, refusal):
    signal.tofile(path := tmp_path / "air.iq")
    (tmp_path / "air.json").write_text('{"fs": 20}')
    assert "air.json may say it" in refusal(path)
    (tmp_path / "air.xml").write_text(HOUND.format("UTF-8", "500,000"))
    assert "in air.xml beside it, '500,000' is no rate" in refusal(path)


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
        *({"rate": value} for value in (0, 20, -1e6, np.nan, np.inf)),
        *({"freq": value} for value in (-1, 2440, np.nan, np.inf)),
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


@pytest.mark.parametrize(
    ("suffix", "text", "facts"),
    [
        (".json", '{"sample_rate": 10000000.0, "center_freq":2.44e9}', Facts(1e7, 2.44e9)),
        (".yaml", "samp_rate: 1e7  # Hz\r\ncentre_frequency: '915000000'\r\n", Facts(1e7, 9.15e8)),
        (".txt", "samp_rate = 10M\ncenter_freq = 2.44e9", Facts(1e7, 2.44e9)),
        (".json", '{"sample_rate": 20, "center_freq": null}', Facts()),
        (".ini", "sample_rate = 1e6\nsample_rate = 2e6\ncenter_freq = 915000,5", Facts()),
    ],
)
def test_settings_beside_bare_samples(tmp_path, suffix, text, facts):
    (tmp_path / f"air{suffix}").write_text(text)
    assert facts_beside(tmp_path / "air.cf32") == facts
