import numpy as np
import pytest
import soundfile
from numpy.testing import assert_array_equal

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


def test_bad_files(write_wav, refusal):
    path = write_wav()
    assert "is 2000000, but --rate says 1000000" in refusal(path, rate=1e6)
    with path.open("r+b") as file:
        file.truncate(5 * 2**30)  # sparse
    assert "4 GiB" in refusal(path)
    path.write_bytes(bytes(100))
    assert "no readable WAV" in refusal(path)
