"""Wider and narrower radios and their faults, through the whole chain."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronewatch.detector import Detector
from dronewatch.events.tracker import Tracker
from dronewatch.frames.geometry import Geometry
from dronewatch.simulator import Air, Transmitter, find_link
from dronewatch.training.starter import geometry_for

FRAME = 1 << 20


def records_of(samples, model, rate=20e6):
    return Detector(model, rate, 2.44e9).feed(samples)


def events_of(records):
    tracker = Tracker()
    return [event.label for record in records for event in tracker.update(record)]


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
    bands = [one.freq_high_hz - one.freq_low_hz for r in records for one in r.detections]
    assert max(bands) > 0.6 * min(rate, 80e6)


@given(st.floats(1.875e6, 20e6))
def test_a_narrower_radio_keeps_it_too(rate):
    assert rate / Geometry(rate=20e6).at(rate).fft == pytest.approx(20e6 / 256, rel=0.021)


@pytest.mark.parametrize("rate", [2.4e6, 6e6, 10e6, 19.2e6])
def test_a_hopper_is_named_on_a_narrower_radio(air, starter, rate):
    samples = air("elrs_flrc_1000hz", rate=rate, freq=2.4404e9).read(6_000_000)[0]
    assert events_of(records_of(samples, starter, rate)) == ["elrs_flrc"]


@pytest.mark.parametrize("link", ["ocusync_video_10mhz", "lightbridge_video", "wifi_g"])
@pytest.mark.parametrize("rate", [2e6, 8e6])
def test_what_is_wider_than_the_view_takes_no_name(starter, link, rate):
    freq = min(find_link(link).centres_hz, key=lambda one: abs(one - 2.44e9)) + 1e6
    samples = Air([Transmitter(link, 25)], rate=rate, freq=freq).read(round(0.3 * rate))[0]
    records = Detector(starter, rate, freq).feed(samples)
    assert len(records) == 5
    assert {one.label for record in records for one in record.detections} <= {None}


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
    assert after.detections == records_of(later, starter)[0].detections
