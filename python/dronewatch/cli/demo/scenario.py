"""What happens in the demo."""

import logging
from pathlib import Path
from typing import NamedTuple

from dronewatch.core.records import FrameRecord
from dronewatch.detector import Detector
from dronewatch.discovery.learn import learn
from dronewatch.frames.frame import Frame
from dronewatch.frames.framer import Framer, Run
from dronewatch.simulator import Air, Transmitter
from dronewatch.site.folder import Site

log = logging.getLogger(__name__)

FRAMES = 40
KNOWN = [Transmitter("elrs_flrc_500hz", 22), Transmitter("ocusync_control_mini3", 18)]
AMBIENT = [Transmitter("wifi_g", 14)]
NEWCOMER = "generic_triplet_hopper"


class Stage(NamedTuple):
    title: str
    labels: list[set[str | None]]  # in each frame
    frame: Frame  # one to show
    record: FrameRecord


def run_scenario(folder: Path) -> tuple[list[Stage], list[str]]:
    """Three stages of one stream of samples, and the classes that were learned after the second."""
    log.info("Loading the starter model. (A first run compiles for a while.)")
    site = Site.open_or_start(folder)
    detector, geometry = Detector(site), site.model().geometry
    assert geometry.rate is not None
    arrival = FRAMES * geometry.samples / geometry.rate
    air = Air([*KNOWN, *AMBIENT, Transmitter(NEWCOMER, 20, start=arrival)], rate=geometry.rate)
    framer = Framer(geometry, Run("demo", 0, 0.0, air.rate, air.freq))

    def stage(title: str) -> Stage:
        heard = []
        for _ in range(FRAMES):
            for frame in framer.feed(air.read(geometry.samples)[0]):
                record, unknowns, *_ = detector.analyse(frame)
                site.add(unknowns)
                heard.append((frame, record))
        labels = [{one.label for one in record.detections} for _, record in heard]
        commonest = max(labels, key=labels.count)
        return Stage(title, labels, *heard[labels.index(commonest)])

    log.info("Two known controllers share the air with Wi-Fi.")
    stages = [stage("Known links")]
    log.info("A link that the model has never seen joins them.")
    stages.append(stage("A new link appears"))
    log.info("The site clusters its %d unknowns.", len(site.pool))
    learned = learn(site, tune_seconds=0)
    stages.append(stage("After learning"))
    return stages, [one.label for one in learned]
