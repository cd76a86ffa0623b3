"""Wider radios, their faults, and scanning."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronewatch.core.bands import PRESETS, Band, parse_bands
from dronewatch.errors import DronewatchError
from dronewatch.events.scanning import DWELL, LONGEST_DWELL, Scan, plan
from dronewatch.events.tracker import Heard, Tracker
from dronewatch.frames.framer import Framer, Run
from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.pipeline import classify
from dronewatch.training.starter import geometry_for

FRAME = 1 << 20


def records_of(samples, model, rate=20e6):
    framer = Framer(model.geometry, Run(None, 0, 0.0, rate, 2.44e9))
    return [classify(frame, model)[0] for frame in framer.feed(samples.astype(np.complex64))]


def events_of(records):
    tracker = Tracker()
    return [event["label"] for record in records for event in tracker.update(Heard(**record))]


@given(st.floats(20e6, 1e9))
def test_a_wider_radio_keeps_the_models_resolution(rate):
    assert rate / Geometry(rate=20e6).at(rate).fft == pytest.approx(20e6 / 256, rel=0.009)


@given(st.floats(1e6, 500e6))
def test_a_model_for_any_rate_has_frames_about_as_long_as_the_starters(rate):
    assert geometry_for(rate).samples / rate == pytest.approx(0.0524, rel=0.35)


@pytest.mark.parametrize("rate", [25e6, 30.72e6, 100e6])
def test_a_hopper_is_one_event_on_a_wider_radio(air, starter, rate):
    source = air("elrs_flrc_500hz", "wifi_g", rate=rate)
    records = records_of(source.read(round(0.17 * rate))[0], starter, rate)
    assert events_of(records) == ["elrs_flrc"]
    bands = [one["freq_high_hz"] - one["freq_low_hz"] for r in records for one in r["detections"]]
    assert max(bands) > 0.6 * min(rate, 80e6)


def with_nan(samples):
    samples[FRAME // 3] = np.nan
    return samples


def gain_steps(samples):
    return samples * np.repeat([1, 10, 10, 0.3, 1], len(samples) // 5 + 1)[: len(samples)]


FAULTS = {
    "dc": lambda samples: samples + 0.3,
    "spurs": lambda samples: (
        samples
        + sum(0.05 * np.exp(1j * step * np.arange(len(samples))) for step in (0.4, -1.3, 2.2))
    ),
    "gain steps": gain_steps,
    "clipping": lambda samples: (samples.view("f4") * 300).clip(-1, 1).view("c8"),
    "unscaled integers": lambda samples: (samples * 32767).round(),
    "zeros": np.zeros_like,
    "nan": with_nan,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_receivers_fault_raises_no_event_and_spoils_no_later_frame(air, starter, fault):
    faulty = FAULTS[fault](air("wifi_g", "bluetooth_audio", seed=1).read(4 * FRAME)[0])
    later = air("elrs_flrc_500hz").read(FRAME)[0]
    *records, after = records_of(np.concatenate([faulty, later]), starter)
    assert events_of(records) == []
    assert after["detections"] == records_of(later, starter)[0]["detections"]


@pytest.mark.parametrize(
    "text", ["2400-2420MHz", "2.4e9:2.42e9", " 2.4 GHz \N{EN DASH} 2420 mhz,", "2400000000-2.42e+9"]
)
def test_a_band_is_read_however_it_is_typed(text):
    assert parse_bands(text) == [Band(2400e6, 2420e6)]


@pytest.mark.parametrize("text", ["2400-2420", "2420-2400MHz", "2,4", "wifi", "1e999:2e999"])
def test_an_unclear_band_is_refused(text):
    with pytest.raises(DronewatchError, match="Cannot read the band"):
        parse_bands(text)


@given(st.sampled_from(list(PRESETS)), st.floats(2e6, 200e6), st.floats(0, 1))
def test_a_scan_holds_any_link_of_under_half_the_span_whole(name, rate, share):
    low, high = PRESETS[name]
    half = min(0.2 * rate, (high - low) / 2)
    centre = low + half + share * (high - low - 2 * half)
    assert min(abs(centre - freq) for freq in plan(parse_bands(name), rate)) + half < rate / 2


def stays(reaches, heard_at):
    """How many frames a radio spends at each frequency, in turn."""
    scan, visits = Scan(parse_bands("2400-2454MHz"), 20e6), []
    freq = scan.freq
    for frame in range(150):
        visits.append(freq)
        asked = scan.hear(
            {"time": frame / 20, "freq_hz": freq, "detections": [1] * (freq == heard_at)}
        )
        freq = asked if asked and reaches(asked) else freq
    return [(freq / 1e6, len(list(run))) for freq, run in itertools.groupby(visits)]


def test_a_scan_stays_longer_where_something_is_heard():
    found = stays(lambda _: True, 2427e6)[:6]
    assert found == [
        (2409, DWELL),
        (2427, LONGEST_DWELL),
        *((f, DWELL) for f in (2445, 2418, 2436, 2409)),
    ]


def test_a_scan_goes_on_past_a_step_that_the_radio_cannot_reach(caplog):
    assert [freq for freq, _ in stays(lambda freq: freq != 2427e6, None)[:3]] == [2409, 2445, 2418]
    assert caplog.text.count("did not report 2427 MHz") == 1
