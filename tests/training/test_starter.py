"""What a starter is fitted on."""

from collections import Counter

import numpy as np

from dronewatch.recognition.starter_bands import STARTER_BANDS
from dronewatch.simulator import find_link, load_links
from dronewatch.training import starter, starter_air


def test_every_mode_of_the_named_families_is_planned_and_nothing_else():
    planned = Counter(link.name for link in starter._plan(20e6, 1) if link)
    assert set(planned) == {n for n, one in load_links().items() if one.family in STARTER_BANDS}
    assert "futaba_fasst" not in planned


def test_a_link_is_flown_in_each_of_its_bands_and_at_the_edge_of_the_view():
    rng, link = np.random.default_rng(0), find_link("lightbridge_video")
    flights = [starter_air._flight(link, 20e6, False, rng) for _ in range(300)]
    assert 0.4 < np.mean([freq > 5e9 for _, freq in flights]) < 0.6
    links = [(sent[0].link, freq) for sent, freq in flights]
    shares = [(10e6 - abs(one.centres_hz[0] - at)) / one.bandwidth_hz + 0.5 for one, at in links]
    assert 0.45 < min(shares) < 0.5
    assert 0.15 < np.mean(np.less(shares, 1)) < 0.35
    assert 0.03 < np.mean([sent[0].snr_db > 45 for sent, _ in flights]) < 0.15


def test_the_background_holds_every_ambient_kind():
    rng = np.random.default_rng(0)
    heard = {one.name for _ in range(600) for one in starter_air._place(20e6, rng)[0]}
    assert heard == {n for n, one in load_links().items() if one.kind == "ambient"} | {"made_up"}


def test_a_frame_depends_only_on_its_number():
    geometry, link = starter.geometry_for(2e6), find_link("elrs_915_200hz")
    first, again = (starter_air.simulate_clip(3, link, geometry) for _ in range(2))
    assert np.array_equal(first.frames[0].levels, again.frames[0].levels)
    assert {one.label for one in first.labels} == {"elrs_900"}
