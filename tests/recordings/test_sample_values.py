"""The check of values against the stated type."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from dronewatch.errors import DronewatchError
from dronewatch.recordings import Hints, open_recording
from dronewatch.recordings.plausibility import likelier_type
from dronewatch.recordings.sample_types import FORMATS, SIGMF_TYPES
from dronewatch.recordings.signatures import refuse_other_kinds

COUNT = 4096


def received(seed=0, kind="noise", level=0.2, duty=0.3, noise=0.03, offset=0j, cycles=0.07):
    rng, time = np.random.default_rng(seed), np.arange(COUNT)
    hiss, wide = rng.standard_normal((2, 2 * COUNT)).view(complex)
    keyed = rng.choice([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j], COUNT)
    wave = {"noise": wide, "tone": 1, "qpsk": keyed, "bpsk": keyed.real}[kind]
    burst = level * wave * np.exp(2j * np.pi * cycles * time) * (time < duty * COUNT)
    return burst + noise * hiss + offset


def stored(samples, component, bits=None, shifted=False):
    """As a converter of so many bits delivers them, which clips."""
    values, width = samples.view(float), 8 * component.itemsize
    if component.kind == "f" and bits is None:
        return values.astype(component).tobytes()
    full = 2 ** (min(bits or width, width) - 1)
    values = np.clip(np.floor(values * full + 0.5), -full, full - 1)
    if component.kind == "f":
        return (values / (full - shifted)).astype(component).tobytes()
    values = values * (2 ** (width - 1) // full if shifted else 1)
    return (values + (component.kind == "u") * 2 ** (width - 1)).astype(component).tobytes()


def decades(least, most):
    return st.just(0.0) | st.integers(10 * least, 10 * most).map(lambda tenth: 10 ** (tenth / 10))


OFFSETS = st.sampled_from([0, 0, 0, 0.004, -0.004, 0.02, -0.1, 0.3, 0.45, -0.5, 0.9, -0.98])


@settings(max_examples=8 * settings().max_examples)
@given(
    samples=st.builds(
        received,
        seed=st.integers(0, 99),
        kind=st.sampled_from(["noise", "tone", "qpsk", "bpsk"]),
        level=decades(-3, 2),
        duty=st.sampled_from([0.01, 0.1, 0.5, 0.9, 1]),
        noise=decades(-5, 1),
        offset=st.builds(complex, OFFSETS, OFFSETS),
        cycles=st.sampled_from([1e-4, 0.0013, 0.07, 0.2501, 0.31]),
    ),
    component=st.sampled_from(list(dict.fromkeys(SIGMF_TYPES.values()))),
    bits=st.sampled_from([None, 8, 12, 16]),
    shifted=st.booleans(),
)
def test_fuzz_no_true_recording_is_refused(samples, component, bits, shifted):
    """Clipped, silent, weak or on a large offset."""
    data = stored(samples, component, bits, shifted)
    assert likelier_type(data, component) is None
    refuse_other_kinds(data)


USUAL = ["cf32", "cs16", "cs8", "cu8"]
MISTAKES = [(true, stated) for true in USUAL for stated in USUAL if true != stated]
MISTAKES += [("cf64", "cf32"), ("cf32", "cf64"), ("cf32_be", "cf32"), ("ci16_be", "cs16")]
MISTAKES += [("cu16", "cs16"), ("cs16", "cu16")]


@pytest.mark.parametrize(("true", "stated"), MISTAKES)
def test_a_wrong_type_is_refused_with_the_right_one(tmp_path, refusal, true, stated):
    (path := tmp_path / "air.iq").write_bytes(stored(received(level=0.1), FORMATS[true]))
    assert refusal(path, format=stated, rate=1e6).endswith(f"Give --format {true}.")


@pytest.mark.parametrize(("true", "stated"), [("cf64", "cf32"), ("cs32", "cs16")])
def test_a_wider_type_that_holds_sixteen_bits_is_noticed(true, stated):
    data = stored(received(level=0.1), FORMATS[true], bits=16)
    assert likelier_type(data, FORMATS[stated]) == FORMATS[true]


def test_overdriven_bursts_do_not_hide_a_wrong_sign():
    data = stored(received(level=3, kind="tone"), FORMATS["cs8"])
    assert likelier_type(data, FORMATS["cu8"]) == FORMATS["cs8"]


@pytest.mark.parametrize(("true", "stated"), list(permutations(["cs16", "cs8", "cu8"], 2)))
def test_a_cheap_receivers_clipped_bursts_do_not_hide_its_type(true, stated):
    """Eight bits, in any width, with noise of a few steps between bursts that overdrive it."""
    samples = received(kind="tone", level=1.3, duty=0.7, noise=0.02)
    data = stored(samples, FORMATS[true], bits=8, shifted=True)
    assert likelier_type(data, FORMATS[stated]) == FORMATS[true]
    assert likelier_type(data, FORMATS[true]) is None


def test_values_decide_between_a_file_and_the_option(tmp_path, write_sigmf, read, refusal, caplog):
    data = stored(received(), FORMATS["cs16"])
    expected = np.frombuffer(data, "<i2") / np.float32(2**15)
    (tmp_path / "wrong.cfile").write_bytes(data)
    for path in tmp_path / "wrong.cfile", write_sigmf(data):
        assert "Give --format cs16" in refusal(path, rate=1e6)
        recording = open_recording(str(path), Hints(rate=1e6, format="cs16"))
        assert_array_equal(read(recording).view("f4"), expected)
        assert "is not the cf32 that it states" in caplog.messages.pop()
    (tmp_path / "right.cs16").write_bytes(data)
    recording = open_recording(str(tmp_path / "right.cs16"), Hints(rate=1e6, format="cs8"))
    assert_array_equal(read(recording).view("f4"), expected)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (stored(received(), FORMATS["cs8"]), "Give --format cs8"),
        (b"\x28\xb5\x2f\xfd" + bytes(99), "zstd"),
        (b"\x09\x07\x02\x00\x04strt" + bytes(99), "header of GNU Radio"),
    ],
    ids=["signed", "compressed", "header"],
)
def test_a_pipe_is_checked_too(tmp_path, monkeypatch, read, data, words):
    (tmp_path / "piped").write_bytes(data)
    with (tmp_path / "piped").open() as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        with pytest.raises(DronewatchError, match=f"standard input: .*{words}"):
            read(open_recording("-", Hints(rate=1e6, format="cu8")))


def test_a_stuck_sample_is_no_text(tmp_path):
    (path := tmp_path / "air.cf32").write_bytes(b"\n1#<2&3>" * 99)
    assert open_recording(str(path), Hints(rate=1e6)).captures[0].sample_count == 99
