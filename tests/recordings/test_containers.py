"""Files with other headers are read or refused, and never taken for bare samples."""

import base64
import bz2
import gzip
import lzma
import pickle
import struct
import zlib

import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_array_equal

from dronewatch.frames.reading import is_spectrogram
from dronewatch.recordings import Capture, Hints, find_recordings, open_recording

WRITERS = {
    "gzip": lambda file, samples: file.write(gzip.compress(samples)),
    "xz": lambda file, samples: file.write(lzma.compress(samples, preset=0)),
    "bzip2": lambda file, samples: file.write(bz2.compress(samples)),
    "MATLAB": lambda file, samples: scipy.io.savemat(file, {"iq": samples}),
    "a MATLAB": lambda file, samples: scipy.io.savemat(file, {"iq": samples}, format="4"),
    "zlib": lambda file, samples: file.write(zlib.compress(samples)),
    "is text": lambda file, samples: file.write(base64.b64encode(samples)),
    "is text,": lambda file, samples: file.write(samples.tobytes().hex().encode()),
    "text": lambda file, samples: file.write(b"0,0\n" * 999),
    ".npz": np.savez,
    "pickle": lambda file, samples: pickle.dump(samples, file),
    "text,": np.savetxt,
    "text, not": lambda file, samples: file.write(str(samples.tolist()).encode("utf-16")),
    "it is text": lambda file, samples: file.write("Größe;Q\r\n0,5;-0,25\r\n".encode("cp1252") * 9),
}


@pytest.mark.parametrize("words", WRITERS)
def test_other_kinds_are_refused_under_any_name(tmp_path, signal, refusal, words):
    with (path := tmp_path / "air.cs16").open("wb") as file:
        WRITERS[words](file, signal)
    assert words in refusal(path)
    assert words in refusal(path, rate=1e6, format="cs16")


def test_arrays_that_were_saved_in_turn_are_not_cut_to_the_first(tmp_path, signal, refusal):
    with (path := tmp_path / "air.npy").open("wb") as file:
        np.save(file, signal)
        np.save(file, signal)
    assert "several arrays" in refusal(path, rate=1e6)


@pytest.mark.parametrize(("bits", "start"), [(16, 1704067210), (24, 1704067210_000)])
def test_sdrangel(tmp_path, signal, read, refusal, bits, start):
    fields = struct.pack("<IQQII", 2_000_000, 5_800_000_000, start, bits, 0)
    values = (signal.view("f4") * 2 ** (bits - 1)).astype("<i2" if bits == 16 else "<i4")
    content = fields + struct.pack("<I", zlib.crc32(fields)) + values.tobytes()
    for path in tmp_path / "renamed", tmp_path / "air.sdriq":
        path.write_bytes(content)
        recording = open_recording(str(path))
        assert (recording.rate, recording.captures) == (2e6, [Capture(0, 1000, 5.8e9, 1704067210)])
        assert_array_equal(read(recording), signal)
    assert len(find_recordings(tmp_path)) == 2
    path.write_bytes(b"\x01" + content[1:])
    assert "SDRangel header is damaged" in refusal(path, rate=2e6, format="cs16")


ARRAYS = {
    "plain": lambda samples: samples,
    "one row": lambda samples: samples[None].astype(">c16"),
    "pairs": lambda samples: (samples.view("f4") * 2**15).astype("i2").reshape(-1, 2),
    "rows": lambda samples: np.stack([-samples, samples]),
    "columns": lambda samples: np.stack([-samples, samples], axis=1),
    "transposed": lambda samples: np.stack([-samples, samples]).T,
}


@pytest.mark.parametrize("form", ARRAYS)
def test_numpy_arrays(tmp_path, signal, read, form):
    np.save(path := tmp_path / "air.npy", array := ARRAYS[form](signal))
    channel = 1 if array.size > len(signal) and array.dtype.kind == "c" else None
    assert_array_equal(read(open_recording(str(path), Hints(1e6, channel=channel))), signal)
    assert find_recordings(tmp_path) == [path]
    assert not is_spectrogram(str(path))


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.ones((2, 99), "c8"), "--channel"),
        (np.ones((99, 99), "c8"), "no I/Q recording"),
        (np.ones((2, 99), "f4"), r"of shape (n, 2)"),
        (np.array([{}]), "no I/Q recording"),
    ],
)
def test_numpy_arrays_that_are_no_one_run(tmp_path, refusal, array, words):
    np.save(tmp_path / "air.npy", array)
    assert words in refusal(tmp_path / "air.npy", rate=1e6)


def test_an_array_that_is_cut_short_is_told(tmp_path, signal, caplog):
    np.save(path := tmp_path / "air.npy", signal)
    path.write_bytes(path.read_bytes()[:-4000])
    assert open_recording(str(path), Hints(1e6)).captures[0].sample_count == 500
    assert "lacks 50%" in caplog.text
