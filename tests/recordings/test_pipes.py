import os
import shlex
import subprocess
import sys
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from dronewatch.errors import DronewatchError
from dronewatch.recordings import Capture, Hints, open_recording


@contextmanager
def piped_stdin():
    reading, writing = os.pipe()
    with (
        os.fdopen(reading) as stdin,
        os.fdopen(writing, "wb", buffering=0) as writer,
        patch.object(sys, "stdin", stdin),
    ):
        yield writer


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    sizes=st.lists(st.integers(1, 90), min_size=1, max_size=20),
    kind=st.sampled_from([("CF32", "<f4"), ("ci16_be", ">i2"), ("cu8", "u1")]),
)
def test_samples_come_out_as_their_bytes_arrive(signal, encode, sizes, kind):
    name, component = kind
    data, stride, sent = encode(signal, component), 2 * np.dtype(component).itemsize, 0
    with piped_stdin() as writer:
        recording = open_recording("-", Hints(rate=1e6, freq=9e8, format=name))
        assert recording.captures == [Capture(0, None, 9e8, None)]
        chunks = recording.chunks(recording.captures[0])
        for size in sizes:
            writer.write(data[sent : sent + size])
            assert_array_equal(next(chunks), signal[sent // stride : (sent + size) // stride])
            sent += size
        writer.close()
        assert list(chunks) == []


def test_a_named_pipe_gives_empty_chunks_while_it_waits(tmp_path, signal):
    path = tmp_path / "radio.cf32"
    os.mkfifo(path)
    recording = open_recording(str(path), Hints(rate=1e6))
    chunks = recording.chunks(recording.captures[0])
    assert next(chunks).size == 0
    with path.open("wb", buffering=0) as writer:
        assert next(chunks).size == 0
        writer.write(signal.tobytes())
        assert_array_equal(next(chunks), signal)
    assert list(chunks) == []


def test_standard_input_redirected_from_a_long_file(tmp_path, signal, read):
    samples = np.tile(signal, 300)
    samples.tofile(tmp_path / "air")
    with (tmp_path / "air").open() as stdin, patch.object(sys, "stdin", stdin):
        assert_array_equal(read(open_recording("-", Hints(rate=1e6, format="cf32"))), samples)


@pytest.mark.parametrize(
    ("line", "receiver"),
    [
        ("./hackrf_transfer | {}", "hackrf_transfer"),
        ("./rx_samples_to_file | cat | tee /dev/null | {}", "rx_samples_to_file"),
        ("./rtl_sdr > named & {} named", "rtl_sdr"),
        ("./zstd | {}", None),
        ("./rtl_sdr > named & ./zstd | {} 3< named", None),
        ("{} < rtl_sdr", None),
    ],
)
def test_a_radios_program_is_found_behind_a_pipe(tmp_path, line, receiver):
    for name in "hackrf_transfer", "rx_samples_to_file", "rtl_sdr", "zstd":
        (tmp_path / name).write_text("#!/bin/sh\nwhile echo; do sleep 0.05; done\n")
        (tmp_path / name).chmod(0o755)
    os.mkfifo(tmp_path / "named")
    (tmp_path / "reader.py").write_text(
        "import sys; from dronewatch.recordings.pipe_writers import receiver_behind\n"
        "source = [*sys.argv, '-'][1]; pipe = open(0 if source == '-' else source)\n"
        "pipe.readline(); print(receiver_behind(source))"
    )
    line = line.format(f"{shlex.quote(sys.executable)} reader.py")
    assert subprocess.check_output(line, shell=True, cwd=tmp_path, text=True) == f"{receiver}\n"


def test_standard_input_needs_its_options():
    with piped_stdin(), pytest.raises(DronewatchError, match=r"standard input: .*--format.*--rate"):
        open_recording("-")


def test_a_terminal_is_refused():
    with patch.object(sys, "stdin") as stdin, pytest.raises(DronewatchError, match="nothing is"):
        stdin.isatty.return_value = True
        open_recording("-", Hints(rate=1e6, format="cf32"))


@pytest.mark.parametrize(("stated", "centre"), [(0, 9e8), (433920, 9e8), (433920000, 433.92e6)])
def test_the_option_replaces_a_centre_that_is_no_tuning(tmp_path, stated, centre):
    os.mkfifo(pipe := tmp_path / f"gqrx_20240101_000010_{stated}_2000000_fc.raw")
    assert open_recording(str(pipe), Hints(freq=9e8)).captures[0].freq == centre
