"""Accuracy of the starter model on simulated air: python benchmarks/starter.py

Every frame has random ambient traffic. The seeds are not those that the model was fitted on.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

import numpy as np
from clustering import site_of
from contenders import open_set, share
from frames import GEOMETRY, LINKS, RATE, in_clutter, showing

from dronewatch.core.defaults import MIN_CLUSTER
from dronewatch.discovery.new_classes import discover
from dronewatch.evaluation.scoring import FrameResult, score_frame
from dronewatch.recognition.model import STARTER, Model
from dronewatch.recognition.pipeline import analyse

MODEL = Model.load(STARTER)
FAMILIES = {one.label for one in MODEL.classes}
IN_VIEW = [name for name, one in LINKS.items() if one.kind == "drone" and one.fits(2.44e9, RATE)]
KNOWN = [link for link in IN_VIEW if LINKS[link].family in FAMILIES]
UNKNOWN = [link for link in IN_VIEW if link not in KNOWN]
rng = np.random.default_rng(2030)


def one_frame(links: list[str], snr_db: tuple[int, int] = (10, 30)) -> FrameResult:
    families = [LINKS[link].family for link in links]
    return score_frame(showing(links, snr_db, rng).frame, families, MODEL)


def learned(links: list[str], seconds: float) -> tuple[int, Model]:
    """How many classes a site finds in this air, looking every 10 s and at the end."""
    count, found = round(seconds * RATE / GEOMETRY.samples), 0
    with site_of(MODEL) as site:
        for number, heard in enumerate(islice(in_clutter(links, (10, 30), rng), count), 1):
            site.add(analyse(heard.frame, site.model()).unknowns)
            if number % 200 == 0 or number == count:
                found += len(discover(site, MIN_CLUSTER))
        return found, site.model()


def tally(runs: Iterable[tuple[int, Model]]) -> dict[int, int]:
    return dict(Counter(count for count, _ in runs))


def main() -> None:
    results = [one_frame([link], (5, 30)) for link in KNOWN * 20 + UNKNOWN * 60]
    print("Frames of one link:", open_set([results]))
    pairs = (rng.choice(KNOWN, 2, replace=False).tolist() for _ in range(200))
    print("Frames of two known links:", share(one_frame(pair).right for pair in pairs))
    print("Frames of ambient traffic: no detection", share(one_frame([]).right for _ in range(400)))

    print("Classes learned, and in how many runs:")
    print("  3 s of an unknown link:", tally(learned([link], 3) for link in UNKNOWN * 5))
    print("  3 s of a known link:", tally(learned([link], 3) for link in KNOWN))
    print("  10 s of ambient traffic:", tally(learned([], 10) for _ in range(20)))
    pair = ["elrs_2g4_250hz", "ocusync_video_10mhz"]
    print("  five minutes of two known links:", tally([learned(pair, 300)]))
    beside = [learned([link, rng.choice(KNOWN)], 3) for link in UNKNOWN * 5]
    print("  3 s of an unknown link beside a known one:", tally(beside))
    alone = (
        score_frame(showing([link], (10, 30), rng).frame, [], model).named == {"new-1"}
        for link, (_, model) in zip(UNKNOWN * 5, beside, strict=True)
        for _ in range(10)
    )
    print("    then frames of it alone at other places, named:", share(alone))


if __name__ == "__main__":
    main()
