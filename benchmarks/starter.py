"""Accuracy of the starter model on simulated air: python benchmarks/starter.py

Every frame has random ambient traffic. The seeds are not those that the model was fitted on.
"""

import tempfile
from collections import Counter
from itertools import islice

import numpy as np
from contenders import open_set, share
from frames import GEOMETRY, LINKS, RATE, in_clutter, showing

from dronewatch.defaults import MIN_CLUSTER
from dronewatch.evaluation.marking import Mark, mark
from dronewatch.learning.discovery import discover
from dronewatch.model import STARTER, Model
from dronewatch.records import classify
from dronewatch.site import Site
from dronewatch.tracking import Heard, Tracker

MODEL = Model.load(STARTER)
FAMILIES = {one.label for one in MODEL.classes}
IN_VIEW = [name for name, one in LINKS.items() if one.kind == "drone" and one.fits(2.44e9, RATE)]
KNOWN = [link for link in IN_VIEW if LINKS[link].family in FAMILIES]
UNKNOWN = [link for link in IN_VIEW if link not in KNOWN]
rng = np.random.default_rng(2027)


def one_frame(links: list[str], snr_db: tuple[int, int] = (10, 30)) -> Mark:
    families = [LINKS[link].family for link in links]
    return mark(showing(links, snr_db, rng).frame, families, MODEL)


def run(links: list[str], seconds: float) -> tuple[set[str | None], int]:
    """The labels of the events, and the number of classes that a site then learns."""
    tracker, events, count = Tracker(), set(), round(seconds * RATE / GEOMETRY.samples)
    with tempfile.TemporaryDirectory() as folder:
        site = Site.open_or_start(folder)
        for heard in islice(in_clutter(links, (10, 30), rng), count):
            record, unknowns = classify(heard.frame, MODEL)
            events |= {event["label"] for event in tracker.update(Heard(**record))}
            site.add(unknowns)
        return events, len(discover(site, MIN_CLUSTER))


def main() -> None:
    marks = [one_frame([link], (5, 30)) for link in KNOWN * 20 + UNKNOWN * 60]
    print("Frames of one link:", open_set([marks]))
    pairs = (rng.choice(KNOWN, 2, replace=False).tolist() for _ in range(200))
    print("Frames of two known links:", share(one_frame(pair).right for pair in pairs))
    print("Frames of ambient traffic: no detection", share(one_frame([]).right for _ in range(400)))

    runs = [(LINKS[link].family, *run([link], 3)) for link in KNOWN]
    alone = share(seen - {None} == {family} for family, seen, _ in runs)
    print("3 s of a known link: an event with its name, and with no other", alone)
    print("  classes learned", dict(Counter(count for *_, count in runs)))
    new = [run([link], 3) for link in UNKNOWN * 5]
    print("3 s of an unknown link: only an unknown event", share(seen == {None} for seen, _ in new))
    print("  classes learned", dict(Counter(count for _, count in new)))
    quiet = [run([], 10) for _ in range(24)]
    print("10 s of ambient traffic: no event", share(not seen for seen, _ in quiet))
    print("  classes learned", dict(Counter(count for _, count in quiet)))


if __name__ == "__main__":
    main()
