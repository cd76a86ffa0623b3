"""A survey learns the place, and leaves out what may fly."""

import numpy as np
import pytest
from clouds import cloud, modelled

from dronewatch.core.records import Origin
from dronewatch.discovery import background
from dronewatch.discovery.beat import keeps_a_beat
from dronewatch.discovery.flights import Sighting, find_flights
from dronewatch.events.tracker import Tracker
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.pipeline import analyse
from dronewatch.site import Site

ROWS, SAMPLES = 512, 2**20
MODEL = modelled([LinkClass(label=label, kind="drone") for label in "abc"])


@pytest.fixture(scope="module")
def lookalike(frames):
    return frames(28, "lightbridge_control:snr=16", seed=1)


def beating(frame, rng):
    starts = np.arange(-frame * ROWS % 41, ROWS - 9, 41)
    return np.add.outer(starts[rng.random(len(starts)) < 0.4], [0, 9])


def irregular(frame, rng):
    return np.add.outer(rng.integers(2, ROWS - 9, 4), [0, 9])


def ceaseless(frame, rng):
    return np.array([[0, ROWS]])


def flights(frames, heard_in, bursts, name=None, snr_db=lambda _: 20, tuned=lambda _: 2e9, **rest):
    """The label of each that is found, and whether it is a fixture."""
    rng, found = np.random.default_rng(0), {"score": 0.8, "margin": 1.2} | rest
    points = cloud(5 if name is None else name, frames, spread=0.2)
    origins = [
        Origin("a", ROWS, 256, n * SAMPLES, SAMPLES, 0, 20e6, tuned(n)) for n in range(frames)
    ]
    sightings = [
        Sighting(n, points[n], b"", name, *found.values(), 2e9, snr_db(n), bursts(n, rng))
        for n in range(frames)
        if heard_in(n)
    ]
    return [(one.label, one.is_fixture) for one in find_flights(sightings, origins, MODEL)]


def always(frame):
    return True


def test_a_beat_shows_through_missing_hops_and_random_traffic_has_none():
    rng = np.random.default_rng(0)
    hops = np.round(np.arange(0, 15_000, 87.9)).astype(int)
    assert keeps_a_beat(hops[rng.random(len(hops)) < 0.25])
    assert keeps_a_beat(np.arange(15) * 5859)  # DroneID
    for count in 0, 3, 30, 300, 3000:
        starts = rng.integers(100_000, size=count)
        assert not keeps_a_beat(starts)
        assert not keeps_a_beat(np.add.outer(starts, [0, 12, 24]).ravel())


def test_an_unknown_with_a_beat_is_a_fixture_only_if_it_stays_long_and_at_one_level():
    assert flights(30, always, beating) == [(None, False)]
    assert flights(400, always, beating) == [(None, True)]
    assert flights(400, lambda n: n > 45, beating) == [(None, False)]
    assert flights(400, always, beating, snr_db=lambda n: 10 + n / 50) == [(None, False)]


@pytest.mark.parametrize("bursts", [irregular, ceaseless])
def test_an_unknown_with_no_beat_is_ambient_unless_it_visits(bursts):
    assert flights(100, always, bursts) == []
    assert flights(400, lambda n: 100 < n < 130, bursts) == [(None, False)]


def test_an_unknown_that_never_pauses_is_left_out_if_its_level_moves():
    assert flights(400, always, ceaseless, snr_db=lambda n: 10 + n / 50) == [(None, False)]


def test_what_a_scan_looks_away_from_has_not_left():
    def tuned(frame):
        return 2e9 + 1e8 * (frame // 40 % 3)

    assert flights(240, lambda n: tuned(n) == 2e9, ceaseless, tuned=tuned) == []


@pytest.mark.parametrize("bursts", [beating, ceaseless])
def test_a_known_link_is_never_a_fixture(bursts):
    assert flights(400, always, bursts, name=1) == [("b", False)]


def test_lookalikes_of_a_known_link_are_ambient_unless_they_are_clear_or_few():
    assert flights(100, always, irregular, name=1) == []
    assert flights(400, lambda n: n % 9 == 0, beating, name=1) == []
    assert flights(400, lambda n: n % 9 == 0, beating, name=1, margin=1.6) == [("b", False)]
    assert flights(100, always, irregular, name=1, score=0.4) == [("b", False)]
    assert flights(100, lambda n: n == 50, irregular, name=1) == [("b", False)]


def test_drones_that_flew_in_a_survey_are_still_reported_and_the_rest_is_not(
    frames, starter, names, tmp_path, caplog
):
    hum = tmp_path / "hum.yaml"
    hum.write_text(
        "{family: hum, kind: ambient, channels: [2447.5e6], rhythms: [{idle_s: [1e-3, 9e-3],"
        " packets: [{duration_s: [6e-3, 9e-3], modulation: {type: psk, baud: 400e3}}]}]}"
    )
    heard = frames(32, "generic_ladder_hopper", "elrs_flrc_1000hz:snr=10", str(hum))
    place = frames(3, str(hum), seed=1)
    site, survey = Site.open_or_start(tmp_path / "site"), background.Survey(starter)
    assert all(names(site, place))

    for frame in heard[:28]:
        survey.add(analyse(frame, starter))
    survey.publish_to(site)
    assert names(site, place) == [[]] * 3
    assert all(set(one) == {None, "elrs_flrc"} for one in names(site, heard[28:]))
    assert "elrs_flrc was in" in caplog.text
    assert "An unknown link was in" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("is_fixture", [False, True])
def test_a_controller_like_bluetooth_is_reported_after_a_survey_unless_it_is_a_fixture(
    is_fixture, lookalike, starter, tmp_path, monkeypatch
):
    def events(model):
        tracker, records = Tracker(), (analyse(frame, model).record for frame in lookalike)
        return [one.label for record in records for one in tracker.update(record)]

    monkeypatch.setattr("dronewatch.discovery.flights._is_fixture", lambda *_: is_fixture)
    site, survey = Site.open_or_start(tmp_path / "site"), background.Survey(starter)
    analyses = [analyse(frame, starter) for frame in lookalike]
    assert sum(bool(one.record.detections) for one in analyses) < len(analyses) / 5
    for one in analyses:
        survey.add(one)
    survey.publish_to(site)
    assert events(site.model()) == ([] if is_fixture else [None])


def test_a_long_survey_is_judged_in_stretches(frames, starter, names, tmp_path, monkeypatch):
    monkeypatch.setattr(background, "STRETCH", 5)
    site, survey = Site.open_or_start(tmp_path / "site"), background.Survey(starter)
    heard = frames(26, "elrs_flrc_1000hz:snr=10")
    for frame in heard[:24]:
        survey.add(analyse(frame, starter))
        assert len(survey._unjudged) <= 10
    survey.publish_to(site)
    assert survey.frames == 24
    assert names(site, heard[24:]) == [["elrs_flrc"]] * 2
