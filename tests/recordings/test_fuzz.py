"""Whatever a file holds, it gives samples or one DronewatchError. See --fuzz-seconds."""

import io
import json
import math
import struct
import tarfile
import zipfile
import zlib
from contextlib import suppress
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
import soundfile
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from dronewatch import simulator
from dronewatch.core.records import LATEST_UTC
from dronewatch.errors import DronewatchError
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.reading import read_frames
from dronewatch.recordings import Hints, find_recordings, open_recording
from dronewatch.simulator import catalogue

PAIRS = np.random.default_rng(0).normal(0, 900, (64, 2)).astype("<i2")
HINTS = st.sampled_from([Hints(), Hints(1e6, 9e8, "cs16"), Hints(format="cf32", channel=1)])
EDGES = [0, 1, 2, 3, 255, 2**15, 2**16 - 1, 2**31, 2**32 - 1, 2**63, 2**64 - 1]
WORDS = st.one_of(
    st.binary(max_size=4),
    st.builds(
        lambda number, size, order: (number % 256**size).to_bytes(size, order),
        st.sampled_from(EDGES),
        st.sampled_from([1, 2, 4, 8]),
        st.sampled_from(["little", "big"]),
    ),
    st.floats().map(struct.Struct(">d").pack),
)
VALUES = st.recursive(
    st.one_of(
        st.sampled_from([None, True, -1, 10**400, 1e-300, 1e300, "", "..", "/", "1e999", *EDGES]),
        st.floats(),
        st.integers(-12, 12).map(lambda power: 10.0**power),
        st.text(max_size=5),
    ),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["between", "one_of", "x", 1]), inner, max_size=1)
    ),
    max_leaves=3,
)
thorough = settings(max_examples=2 * settings().max_examples)


@st.composite
def damaged(draw, *originals):
    """With bytes overwritten, put in or taken out, and perhaps cut short."""
    content = bytearray(draw(st.sampled_from(originals)))
    for _ in range(draw(st.integers(0, 4))):
        at, word = draw(st.integers(0, len(content))), draw(WORDS)
        content[at : at + draw(st.sampled_from([len(word)] * 4 + [0, 9]))] = word
    return bytes(content[: draw(st.none() | st.none() | st.integers(0, len(content)))])


@st.composite
def altered(draw, *originals):
    """JSON's values, with some of them replaced or removed."""

    def places(node):
        keys = node if isinstance(node, dict) else range(len(node) if type(node) is list else 0)
        return [one for key in keys for one in [(node, key), *places(node[key])]]

    fields = json.loads(json.dumps(draw(st.sampled_from(originals))))
    for _ in range(draw(st.integers(1, 2))):
        if found := places(fields):
            node, key = found[draw(st.integers(0, len(found) - 1))]
            node[key] = draw(VALUES)
            if draw(st.integers(0, 9)) == 9:
                del node[key]
    return fields


@pytest.fixture(scope="module")
def attempt(tmp_path_factory):
    """Write these files, and read the first."""
    folder = tmp_path_factory.mktemp("fuzz")

    def attempt(files, hints):
        for old in folder.iterdir():
            old.unlink()
        for name, content in files.items():
            (folder / name).write_bytes(content)
        assert set(find_recordings(folder)) <= set(folder.iterdir())
        source = str(folder / next(iter(files)))
        with suppress(DronewatchError):
            recording = open_recording(source, hints)
            assert 1e3 <= recording.rate <= 1e12
            for capture in recording.captures:
                assert sum(map(len, recording.chunks(capture))) == capture.sample_count
                assert math.isfinite(capture.freq or 0) and 0 <= (capture.time or 0) < LATEST_UTC
        return source

    return attempt


def saved(save):
    save(file := io.BytesIO())
    return file.getvalue()


def wav(container, subtype):
    return saved(lambda file: soundfile.write(file, PAIRS[:8], 10**6, subtype, format=container))


PLAIN = wav("WAV", "PCM_16")
AUXI = PLAIN[:36] + b"auxi\x24\0\0\0" + bytes(32) + b"\0\0\0\x30" + PLAIN[36:] + b"LIST\0\0\0\0"


@thorough
@given(damaged(AUXI, wav("WAVEX", "PCM_24"), wav("RF64", "FLOAT"), wav("W64", "PCM_U8")), HINTS)
def test_fuzz_wav(attempt, content, hints):
    attempt({"air.wav": content}, hints)


def core(**fields):
    return {f"core:{key}": value for key, value in fields.items()}


SIGMF = {
    "global": core(
        datatype="ci16_le", sample_rate=1e6, num_channels=1, offset=0, dataset="", trailing_bytes=0
    ),
    "captures": [
        core(sample_start=0, header_bytes=0, frequency=9e8, datetime="2024-01-01T00:00:00Z"),
        core(sample_start=9, header_bytes=4),
    ],
    "annotations": [core(sample_start=1, sample_count=2, label="a", freq_lower_edge=1)],
}
PAIR = {"air.sigmf-meta": json.dumps(SIGMF).encode(), "air.sigmf-data": PAIRS.tobytes()}


@thorough
@given(
    altered(SIGMF).map(json.dumps).map(str.encode) | damaged(PAIR["air.sigmf-meta"]),
    HINTS,
)
def test_fuzz_sigmf(attempt, content, hints):
    attempt(PAIR | {"air.sigmf-meta": content}, hints)


def zipped(file):
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in PAIR.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def tarred(file):
    with tarfile.open(fileobj=file, mode="w:xz", preset=0) as archive:
        for name, content in PAIR.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


@given(
    st.tuples(st.just("air.sigmf.zip"), damaged(saved(zipped)))
    | st.tuples(st.just("air.sigmf.xz"), damaged(saved(tarred)))
)
def test_fuzz_sigmf_archives(attempt, file):
    attempt(dict([file]), Hints())


def meta_header(seconds):
    fields = {
        b"strt": b"\x0b" + struct.pack(">Q", 171),
        b"bytes": b"\x0b" + struct.pack(">Q", 32),
        b"cplx": b"\0",
        b"type": b"\x03" + struct.pack(">i", 1),
        b"size": b"\x03" + struct.pack(">i", 4),
        b"rx_time": b"\x0c" + struct.pack(">IBQBd", 2, 0x0B, seconds, 0x04, 0.5),
        b"rx_rate": b"\x04" + struct.pack(">d", 1e6),
        b"version": b"\x03" + bytes(4),
    }
    extras = {b"rx_freq": b"\x04" + struct.pack(">d", 9e8)}
    return b"".join(
        b"".join(b"\x09\x07\x02\0" + bytes([len(key)]) + key + one for key, one in part.items())
        + b"\x06"
        for part in (fields, extras)
    )


HEADERS = meta_header(1_700_000_000), meta_header(1_700_000_001)
INLINE = b"".join(header + PAIRS[:8].tobytes() for header in HEADERS)


@thorough
@given(
    damaged(INLINE).map(lambda content: {"air": content})
    | damaged(b"".join(HEADERS)).map(lambda content: {"air": bytes(64), "air.hdr": content}),
    HINTS,
)
def test_fuzz_gnuradio_headers(attempt, files, hints):
    attempt(files, hints)


def test_the_undamaged_files_are_recordings(attempt):
    for files in {"air": INLINE}, {"air.wav": AUXI}, PAIR, {"air.sigmf.zip": saved(zipped)}:
        assert open_recording(attempt(files, Hints())).rate == 1e6


NAMES = [
    "gqrx_20240101_000010_433920000_1800000_fc.raw",
    "sigdigger_20240102_120000Z_20000000_2440000000_float32_iq.raw",
    "SDRuno_20240102_120000Z_915000kHz.wav",
    "name-f2.440000e+09-s2.000000e+07-t20240102120000.cfile",
    "HackRF-20240102_120000-2_44GHz-20MSps-20MHz.complex16s",
    "g001_433.92M_250k.cu8",
    "2024-01-02_12-00-00_20000000SPS_2440000000Hz.s16",
    "roof 2437MHz 20e6sps cs16.hdr",
]
EDITS = st.tuples(
    st.integers(0, 70),
    st.integers(0, 9),
    st.text("0123456789_.,-e+ kMGHzsp\n²٣\u017f", max_size=30),
)


def edit(name, change):
    at, removed, added = change
    return name[:at] + added + name[at + removed :]


@thorough
@given(st.sampled_from(NAMES), st.lists(EDITS, max_size=2), st.booleans(), HINTS)
def test_fuzz_file_names(attempt, name, edits, is_wav, hints):
    name = reduce(edit, edits, name)
    attempt({name if name.strip(".") else "air": PLAIN if is_wav else PAIRS.tobytes()}, hints)


XML = (
    b'<?xml version="1.0" encoding="UTF-8"?><SignalHoundIQFile><DataType>Complex Short</DataType>'
    b"<SampleRate>1e6</SampleRate><CenterFrequency>9e8</CenterFrequency>"
    b"<EpochNanos>1700000000000000000</EpochNanos></SignalHoundIQFile>"
)
ARRAYS = [PAIRS[:4], np.ones((2, 3), "c8"), np.ones((32, 32), "u1")]


def sdriq(fields):
    return {"air.sdriq": fields + struct.pack("<I", zlib.crc32(fields)) + PAIRS.tobytes()}


@thorough
@given(
    st.one_of(
        damaged(XML).map(lambda content: {"air.iq": PAIRS.tobytes(), "air.xml": content}),
        damaged(b"sample_rate=500000\r\ncenter_frequency=433920000\r\n").map(
            lambda content: {"air.C16": PAIRS.tobytes(), "air.TXT": content}
        ),
        damaged(struct.pack("<IQQII", 10**6, 9 * 10**8, 17 * 10**11, 24, 0)).map(sdriq),
        damaged(*(saved(lambda file, one=one: np.save(file, one)) for one in ARRAYS)).map(
            lambda content: {"air.npy": content}
        ),
    ),
    HINTS,
)
def test_fuzz_side_files_and_other_headers(attempt, files, hints):
    source = attempt(files, hints)
    if source.endswith(".npy"):
        with suppress(DronewatchError):
            read_frames(source, Geometry(fft=32, rows=32, rate=1e6), hints)


LINKS = {
    name: Path(catalogue.__file__).with_name("links") / f"{name}.yaml"
    for name in (
        *("elrs_2g4_500hz", "frsky_d16_fcc", "droneid", "wifi_b", "zigbee", "meter_ook"),
        *("bluetooth_data", "lte_tdd_idle", "analog_video_pal", "microwave_oven_50hz"),
    )
}
TEXTS = [path.read_bytes() for path in LINKS.values()]


@pytest.fixture(scope="module")
def link_path(tmp_path_factory):
    return tmp_path_factory.mktemp("link") / "mine.yaml"


@given(damaged(*TEXTS) | altered(*map(yaml.safe_load, TEXTS)).map(yaml.dump).map(str.encode))
def test_fuzz_link_files(link_path, content):
    link_path.write_bytes(content)
    with suppress(DronewatchError):
        link = catalogue.find_link(str(link_path))
        air = simulator.Air([simulator.Transmitter(link)], rate=2e6, freq=link.suggested_freq)
        assert np.isfinite(air.read(2000)[0]).all()
