"""Known links that overlap never become a class, and a class of two links can be split."""

import numpy as np
import pytest
from clouds import CENTRES, cloud, fitted, modelled

from dronewatch.discovery.new_classes import _is_spoilt_link, discover
from dronewatch.errors import DronewatchError
from dronewatch.recognition import editing
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.pipeline import Unknown, analyse
from dronewatch.separation.collisions import collided_share
from dronewatch.site import Site
from dronewatch.site.pool import Pooled


def test_a_burst_collides_with_what_it_touches_unless_they_start_and_stop_together():
    hops, video = [[10, 20, 40, 50], [30, 40, 99, 110], [60, 70, 150, 160]], [[0, 50, 0, 100]]
    assert collided_share(hops, video) == pytest.approx(2 / 3)
    assert collided_share([[1, 49, 100, 110]], video) == collided_share(hops, []) == 0


@pytest.mark.parametrize(
    ("thresholds", "collided", "learned"), [(1.7, 0, 1), (1.7, 0.9, 0), (3, 0.9, 1)]
)
def test_the_more_a_cluster_collides_the_further_it_must_lie_from_known_links(
    thresholds, collided, learned, site, monkeypatch
):
    gate, towards = fitted(), CENTRES[5] - CENTRES[0]
    line = (CENTRES[0] + np.linspace(0, 1, 200)[:, None] * towards).astype("f4")
    gaps = gate.distances(line).min(axis=1) / gate.usual_threshold
    points = (cloud(0, 20, spread=0.05) - CENTRES[0] + line[np.argmax(gaps > thresholds)]).astype(
        "f4"
    )
    unknowns = [Unknown(one, 0, None, n, {}) for n, one in enumerate(points)]
    model = modelled([LinkClass(label=label, kind="drone") for label in "abc"])
    monkeypatch.setattr(site.pool, "heard", lambda ids: [{"collided": collided}] * len(ids))
    assert _is_spoilt_link(site, Pooled.of(unknowns), model) != learned


def test_hops_that_a_video_link_spoils_are_not_learned(frames, starter, tmp_path):
    site = Site.open_or_start(tmp_path / "site")
    heard = frames(30, "ocusync4_video_10mhz:snr=22", "graupner_hott:snr=23", seed=713)
    site.add(one for frame in heard for one in analyse(frame, starter).unknowns)
    assert discover(site, 10) == []


def test_a_class_of_two_links_is_split_and_that_can_be_undone(learned, frames, starter, names):
    ladder = frames(14, "generic_ladder_hopper")
    learned.add(one for frame in ladder[:12] for one in analyse(frame, starter).unknowns)
    discover(learned, 10)
    counts = learned.model().gate.counts[-2:].tolist()
    learned.merge("new-2", "new-1")
    merged = learned.version

    assert learned.split("new-1") == "new-3"
    model = learned.model()
    assert model.gate.counts[-2:].tolist() == sorted(counts, reverse=True)
    assert list(map(len, model.memory[-2:])) == sorted(counts, reverse=True)
    assert (model.classes[-1].kind, model.classes[-1].ids) == ("unreviewed", ("new-3",))
    assert names(learned, ladder[13:]) == [["new-3"]]
    assert "new-1" in names(learned, frames(1, "generic_triplet_hopper", seed=3))[0]

    learned.roll_back(merged)
    assert names(learned, ladder[13:]) == [["new-1"]]
    assert learned.split("new-1") == "new-4"


@pytest.mark.parametrize(("count", "complaint"), [(1, "one example"), (5, "all alike")])
def test_a_class_with_nothing_to_part_is_not_split(count, complaint):
    links = [LinkClass(label=label, kind="drone") for label in "abcd"]
    model = modelled(links, fitted().with_class(np.repeat(cloud(5, 1), count, axis=0)))
    with pytest.raises(DronewatchError, match=complaint):
        editing.split(model, 3, links[0])
