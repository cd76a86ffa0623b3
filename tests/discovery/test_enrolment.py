import pytest

from dronewatch.discovery.enrolment import enrol
from dronewatch.discovery.new_classes import discover
from dronewatch.recognition import editing
from dronewatch.reports.review import entries
from dronewatch.site.folder import Site


@pytest.fixture
def enrolled(tmp_path, frames):
    site = Site.open_or_start(tmp_path)
    enrol(
        site, "mine", frames(18, "generic_ladder_hopper", "generic_triplet_hopper:stop=0.6", seed=1)
    )
    return site


def test_added_classes_are_there_to_review_with_their_sightings(enrolled):
    found = entries.listed_classes(enrolled, enrolled.model())
    assert [(one.label, one.kind) for one in found] == [("mine-2", "unreviewed"), ("mine", "drone")]
    assert [[link.id for link in one.links] for one in found] == [["added-2"], ["added-1"]]
    assert all(len({sighting["frame"] for sighting in one.heard}) >= 5 for one in found)


def test_one_that_the_first_release_added_is_there_too(enrolled):
    model = editing.relabelled(enrolled.model(), -1, ids=())
    assert entries.listed_classes(enrolled, model)[0].label == "mine-2"


def test_adding_changes_nothing_about_discovery(enrolled, unknowns, frames):
    assert not enrolled.discoveries.untuned
    assert not any(one.is_discovered for one in enrolled.model().classes)
    enrolled.add(unknowns)
    assert [one.label for one in discover(enrolled, 10)] == ["new-1"]
    enrolled.remove("mine-2")
    enrol(enrolled, "mine", frames(8, "generic_ofdm_narrow"))
    assert enrolled.model().classes[19].ids == ("added-1", "added-3")
