"""What happens in the demo."""

import logging
from pathlib import Path
from typing import NamedTuple

from dronewatch.core.defaults import MIN_CLUSTER
from dronewatch.discovery.new_classes import discover
from dronewatch.frames.frame import Frame
from dronewatch.frames.framer import Framer, Run
from dronewatch.recognition.pipeline import Record, classify
from dronewatch.simulator import Air, Transmitter
from dronewatch.site import Site

log = logging.getLogger(__name__)

FRAMES = 40
KNOWN = [Transmitter("elrs_flrc_500hz", 22), Transmitter("ocusync_control_mini3", 18)]
AMBIENT = [Transmitter("wifi_g", 14)]
NEWCOMER = "generic_triplet_hopper"


class Act(NamedTuple):
    title: str
    labels: list[set[str | None]]  # in each frame
    frame: Frame  # one to show
    record: Record


def tell(folder: Path) -> tuple[list[Act], list[str]]:
    """Three acts on one stream of samples, and the classes that were learned after the second."""
    site = Site.open_or_start(folder)
    geometry = site.model().geometry
    assert geometry.rate is not None
    arrival = FRAMES * geometry.samples / geometry.rate
    air = Air([*KNOWN, *AMBIENT, Transmitter(NEWCOMER, 20, start=arrival)], rate=geometry.rate)
    framer = Framer(geometry, Run("demo", 0, 0.0, air.rate, air.freq))

    log.info("Two known controllers share the air with Wi-Fi. (A first run compiles for a while.)")
    acts = [_listen("Known links", air, framer, site)]
    log.info("A link that the model has never seen joins them.")
    acts.append(_listen("A new link appears", air, framer, site))
    log.info("The site clusters its %d unknowns.", len(site.pool))
    learned = discover(site, MIN_CLUSTER)
    acts.append(_listen("After learning", air, framer, site))
    return acts, [one.label for one in learned]


def _listen(title: str, air: Air, framer: Framer, site: Site) -> Act:
    model, heard = site.model(), []
    for _ in range(FRAMES):
        for frame in framer.feed(air.read(model.geometry.samples)[0]):
            record, unknowns = classify(frame, model)
            site.add(unknowns)
            heard.append((frame, record))
    labels = [{one["label"] for one in record["detections"]} for _, record in heard]
    commonest = max(labels, key=labels.count)
    return Act(title, labels, *heard[labels.index(commonest)])
