import struct

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_array_equal

from dronewatch.errors import DronewatchError
from dronewatch.recordings import Capture, Hints, open_recording


@pytest.fixture
def write_wav(tmp_path, signal):
    def write(name="air.wav", subtype="PCM_16", container="WAV", tracks=2, samples=signal):
        frames = samples.view(np.float32).reshape(-1, tracks)
        soundfile.write(tmp_path / name, frames, 2_000_000, subtype, format=container)
        return tmp_path / name

    return write


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64", "W64"])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_every_width(write_wav, signal, read, subtype, container):
    recording = open_recording(str(write_wav("air.WAV", subtype, container)))
    assert (recording.rate, recording.captures) == (2e6, [Capture(0, 1000, None, None)])
    assert_array_equal(read(recording), signal)


@pytest.mark.parametrize(
    ("name", "freq", "time"),
    [
        ("SDRSharp_20240101_000010Z_433920000Hz_IQ.wav", 433.92e6, 1704067210),
        ("SDRSharp_20240101_000010Z_915000kHz_IQ.wav", 915e6, 1704067210),
        ("SDRSharp_20240101_000010_915000kHz_IQ.wav", 915e6, None),
        ("SDRSharp_20249999_000010Z_915000kHz_IQ.wav", 915e6, None),
        ("HDSDR_20240101_000010Z_868000kHz_RF.wav", 868e6, 1704067210),
        ("HackRF_20240101_000010Z_2440000kHz_IQ.wav", 2.44e9, None),
        ("SDRuno_20240101_000010Z_915000kHz.wav", 915e6, 1704067210),
        ("SDRconnect_IQ_20240101_000010_433920000HZ.wav", 433.92e6, None),
        ("baseband_915000000Hz_12-00-00_02-01-2024.wav", 915e6, None),
        ("04-Jan-2023 210307.838 868.100MHz 000.wav", 868.1e6, None),
        ("tone_100Hz.wav", 5.8e9, None),
    ],
)
def test_file_names(write_wav, name, freq, time):
    recording = open_recording(str(write_wav(name)), Hints(freq=5.8e9))
    assert recording.captures == [Capture(0, 1000, freq, time)]


def test_a_long_file_cut_off_and_misnamed(write_wav, signal, read):
    samples = np.tile(signal, 140)
    path = write_wav("air.raw", samples=samples)
    path.write_bytes(path.read_bytes()[:-1])
    assert_array_equal(read(open_recording(str(path))), samples[:-1])


def test_four_tracks_are_two_channels(write_wav, signal, read, refusal):
    path = write_wav(tracks=4)
    assert "--channel" in refusal(path)
    assert_array_equal(read(open_recording(str(path), Hints(channel=1))), signal[1::2])


def test_audio_is_refused(write_wav, refusal):
    assert "real-valued" in refusal(write_wav(tracks=1))
    assert "audio" in refusal(write_wav("SDRSharp_20240101_000010Z_433920000Hz_AF.wav"))
    assert "audio" in refusal(write_wav("gqrx_20240101_000010_433920000.wav"))
    assert "audio" in refusal(write_wav("audio_915000000Hz_12-00-00_02-01-2024.wav"))


def test_bad_files(write_wav, refusal):
    path = write_wav()
    assert "is 2000000, but --rate says 1000000" in refusal(path, rate=1e6)
    assert "no plain I/Q" in refusal(write_wav(subtype="ULAW"))
    path.write_bytes(bytes(100))
    assert "no readable WAV" in refusal(path)


def test_big_endian(tmp_path, signal, read):
    path = tmp_path / "air.wav"
    soundfile.write(path, signal.view("f4").reshape(-1, 2), 2_000_000, "PCM_16", endian="BIG")
    assert_array_equal(read(open_recording(str(path))), signal)


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


@pytest.mark.parametrize("size", [0, 400, 2**31 - 1, 2**32 - 1])
def test_a_recording_that_was_never_closed(write_wav, signal, read, size):
    path = write_wav()
    content = path.read_bytes()
    path.write_bytes(
        content[:4] + bytes(4) + content[8:40] + struct.pack("<I", size) + content[44:]
    )
    assert_array_equal(read(open_recording(str(path))), signal)


@pytest.mark.parametrize("container", ["RF64", "W64"])
def test_a_long_form_that_was_never_closed(tmp_path, signal, read, container):
    path = tmp_path / "air.wav"
    with soundfile.SoundFile(path, "w", 2_000_000, 2, "PCM_16", format=container) as sound:
        sound.write(signal.view("f4").reshape(-1, 2))
        assert_array_equal(read(open_recording(str(path))), signal)


@pytest.mark.parametrize("after", [b"", chunk(b"LIST", b"odd") + chunk(b"id3 ", bytes(40))])
@pytest.mark.parametrize("wraps", [0, 2])
def test_sizes_wrap_and_chunks_are_no_samples(write_wav, after, wraps):
    with (path := write_wav()).open("r+b") as file:
        file.seek(file.truncate(44 + 4000 + wraps * 2**32))  # sparse
        file.write(after)
    assert open_recording(str(path)).captures[0].sample_count == 1000 + wraps * 2**30


@pytest.mark.parametrize("length", [60, 68, 164])
@pytest.mark.parametrize("at", [36, 4044], ids=["before", "after"])
def test_the_centre_in_auxi(write_wav, signal, read, length, at):
    content = (path := write_wav()).read_bytes()
    auxi = chunk(b"auxi", (bytes(32) + struct.pack("<I", 915_000_000)).ljust(length, b"\0"))
    path.write_bytes(content[:at] + auxi + content[at:])
    recording = open_recording(str(path))
    assert recording.captures == [Capture(0, 1000, 915e6, None)]
    assert_array_equal(read(recording), signal)
    # It may have wrapped.
    assert open_recording(str(path), Hints(freq=5.21e9)).captures[0].freq == 5.21e9
    named = path.rename(path.with_name("SDRuno_20240101_000010Z_5210000kHz.wav"))
    assert open_recording(str(named)).captures[0].freq == 5.21e9


@pytest.mark.parametrize(
    ("true", "stored"), [(5348, "1053.03"), (5362, "1067.03"), (5635, "1340.03"), (5800, "1505.03")]
)
def test_a_centre_that_may_have_wrapped_from_a_band_needs_the_option(write_wav, true, stored):
    content = (path := write_wav()).read_bytes()
    auxi = chunk(b"auxi", bytes(32) + struct.pack("<I", true * 10**6 - 2**32) + bytes(24))
    path.write_bytes(content[:36] + auxi + content[36:])
    with pytest.raises(DronewatchError, match=f"{stored} MHz or {true} MHz.*--freq"):
        open_recording(str(path))
    assert open_recording(str(path), Hints(freq=true * 1e6)).captures[0].freq == true * 1e6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_sdr_console(write_wav, encoding):
    xml = '<?xml version="1.0"?><SDR-XML-Root><Definition RadioCenterFreq="5800000000" '
    xml += 'UTCSeconds="1704067210"/></SDR-XML-Root>'
    content = (path := write_wav()).read_bytes()
    path.write_bytes(content[:36] + chunk(b"auxi", xml.encode(encoding)) + content[36:])
    assert open_recording(str(path)).captures == [Capture(0, 1000, 5.8e9, 1704067210)]


@pytest.mark.parametrize(
    ("name", "true", "read_as"),
    [
        ("mavic_2400MHz_20Msps", 2440, 2440),
        ("fpv_5800MHz_20Msps", 5740, 5740),
        ("air", 5200, 905.032704),
    ],
)
def test_a_name_says_whether_the_centre_has_wrapped(write_wav, caplog, name, true, read_as):
    content = bytearray((path := write_wav(f"{name}.wav")).read_bytes())
    content[24:28] = struct.pack("<I", 20_000_000)
    auxi = chunk(b"auxi", bytes(32) + struct.pack("<I", true * 10**6 % 2**32) + bytes(24))
    path.write_bytes(content[:36] + auxi + content[36:])
    assert open_recording(str(path)).captures[0].freq == pytest.approx(read_as * 1e6)
    assert (f"if it is at {true} MHz" in caplog.text) == (true != read_as)
