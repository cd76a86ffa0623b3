import pytest

from dronewatch.discovery.new_classes import discover
from dronewatch.recognition.pipeline import classify
from dronewatch.site import Site


@pytest.fixture(scope="session")
def heard(frames):
    return frames(24, "generic_triplet_hopper")


@pytest.fixture(scope="session")
def unknowns(heard, starter):
    return [one for frame in heard[:16] for one in classify(frame, starter)[1]]


@pytest.fixture
def site(tmp_path, unknowns):
    started = Site.open_or_start(tmp_path / "site")
    started.add(unknowns)
    return started


@pytest.fixture
def learned(site):
    discover(site, 10)
    return site


@pytest.fixture(scope="session")
def names():
    """What a site calls each of these frames."""

    def of(site, frames):
        records = (classify(frame, site.model())[0] for frame in frames)
        return [[one["label"] for one in record["detections"]] for record in records]

    return of
