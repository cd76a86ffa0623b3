"""A starter's class exists only in the bands of its link."""

from dataclasses import replace

import numpy as np
import pytest
from clouds import cloud, fitted, modelled

from dronewatch.core.bands import Band
from dronewatch.discovery.enrolment import enrol
from dronewatch.discovery.new_classes import discover
from dronewatch.recognition import editing
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import analyse
from dronewatch.recognition.starter_bands import STARTER_BANDS, limited
from dronewatch.simulator import load_links
from dronewatch.site import Site

LOW, HIGH = Band(1e9, 2e9), Band(5e9, 6e9)
CLASSES = [
    LinkClass(label="both", kind="drone", bands=(LOW, HIGH)),
    LinkClass(label="high", kind="drone", bands=(HIGH,)),
    LinkClass(label="free", kind="drone"),
]


@pytest.fixture(scope="module")
def model(starter):
    return replace(starter, classes=list(map(limited, starter.classes)))


@pytest.fixture(scope="module")
def at(frames):
    """The same frames of ExpressLRS, as if the radio had another centre."""
    heard = frames(14, "elrs_flrc_1000hz")
    return lambda freq: [one._replace(origin=replace(one.origin, freq_hz=freq)) for one in heard]


def test_the_shipped_starter_has_its_bands(starter):
    assert {one.label: one.bands for one in starter.classes if one.kind == "drone"} == STARTER_BANDS


def test_every_simulated_channel_lies_in_its_familys_bands():
    for link in load_links().values():
        for low, high in link.bands if link.family in STARTER_BANDS else []:
            assert any(one.low < low and high < one.high for one in STARTER_BANDS[link.family])


@pytest.mark.parametrize(
    ("freq", "named"), [(1.5e9, [0, 2]), (3e9, [2]), (5.5e9, [0, 1, 2]), (np.nan, [0, 1, 2])]
)
def test_a_class_accepts_only_in_its_bands_or_where_the_centre_is_unknown(freq, named):
    points = np.concatenate([cloud(n, 1, 1, spread=0.1) for n in range(3)])
    found = modelled(CLASSES).predict(points, np.full(3, freq))
    assert found.nearest[found.accepted].tolist() == named


def test_out_of_its_bands_a_class_is_as_good_as_removed():
    points = np.concatenate([cloud(n, 20, 1) for n in range(4)])
    found = modelled(CLASSES).predict(points, np.full(80, 1.5e9))
    without = fitted().without_class(1).predict(points)
    assert np.array_equal(found.nearest, 2 * without.nearest)
    assert found.scores == pytest.approx(without.scores, rel=1e-3)
    assert found.margins == pytest.approx(without.margins, rel=1e-3)


def test_with_every_class_ruled_out_all_is_unknown():
    found = modelled([CLASSES[1]] * 3).predict(cloud(0, 5), np.full(5, 1e9))
    assert np.isfinite(found.scores).all()
    assert not found.accepted.any()


def test_a_merged_class_exists_wherever_either_did():
    assert editing.merged(modelled(CLASSES), 0, 1).classes[0].bands == (LOW, HIGH)
    assert editing.merged(modelled(CLASSES), 2, 1).classes[1].bands == ()


@pytest.mark.parametrize(
    ("freq", "is_named"), [(2.44e9, True), (None, True), (0, True), (915e6, False), (5.8e9, False)]
)
def test_a_frames_centre_decides(model, at, freq, is_named):
    labels = {one.label for one in analyse(at(freq)[0], model).record.detections}
    assert ("elrs_flrc" in labels) == is_named


def test_a_lookalike_in_another_band_can_be_discovered(model, at, tmp_path, names):
    site = Site.open_or_start(tmp_path / "site", model)
    site.add(one for frame in at(5.8e9)[:13] for one in analyse(frame, model).unknowns)
    assert [one.label for one in discover(site, 10)] == ["new-1"]
    assert names(site, at(5.8e9)[13:]) == [["new-1"]]
    assert site.model().classes[-1].bands == ()


def test_a_person_can_teach_a_class_another_band(model, at, tmp_path, names):
    site = Site.open_or_start(tmp_path / "site", model)
    enrol(site, "elrs_flrc", at(5.8e9))
    assert names(site, at(5.8e9)[:1]) == [["elrs_flrc"]]


def test_bands_are_saved(model, tmp_path):
    model.save(tmp_path / "model")
    assert Model.load(tmp_path / "model").classes == model.classes
