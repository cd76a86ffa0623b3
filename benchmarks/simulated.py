"""Accuracy of the starter model on simulated air: python benchmarks/simulated.py

Every frame has random ambient traffic. The seeds are not those that the model was fitted on.
"""

import tempfile
from collections import Counter
from collections.abc import Iterator

import numpy as np
from scoring import Labels, labels, named, rejected, share

from dronewatch.defaults import MIN_CLUSTER
from dronewatch.frames.frame import Frame
from dronewatch.frames.framer import Framer, Run
from dronewatch.learning import learn
from dronewatch.model import STARTER, Model
from dronewatch.records import classify
from dronewatch.simulator import Air, Burst, Link, Transmitter, clutter, load_links
from dronewatch.site import Site
from dronewatch.tracking import Heard, Tracker

FREQ, RATE = 2.44e9, 20e6
MODEL = Model.load(STARTER)
FAMILIES = {one.label for one in MODEL.classes}
IN_VIEW = [one for one in load_links().values() if one.kind == "drone" and one.fits(FREQ, RATE)]
KNOWN = [link for link in IN_VIEW if link.family in FAMILIES]
UNKNOWN = [link for link in IN_VIEW if link.family not in FAMILIES]
rng = np.random.default_rng(2027)


def listen(
    links: list[Link], snr_db: tuple[int, int], count: int
) -> Iterator[tuple[Frame, list[Burst]]]:
    transmitters = [Transmitter(link.name, rng.uniform(*snr_db)) for link in links]
    air = Air(transmitters + clutter(rng, FREQ, RATE), seed=int(rng.integers(1 << 32)))
    framer = Framer(MODEL.geometry, Run("simulated", 0, 0.0, RATE, FREQ))
    for _ in range(count):
        samples, bursts = air.read(MODEL.geometry.samples)
        yield next(framer.feed(samples)), bursts


def one_frame(links: list[Link], snr_db: tuple[int, int]) -> Labels:
    """The labels of a frame in which each link has a burst that is mostly in view."""
    while True:
        frame, bursts = next(listen(links, snr_db, 1))
        if all(any(in_view(burst, link) for burst in bursts) for link in links):
            return labels(frame, MODEL)


def in_view(burst: Burst, link: Link) -> bool:
    shown = min(burst.sample_stop, MODEL.geometry.samples) - max(burst.sample_start, 0)
    long_enough = shown >= min(burst.sample_count, MODEL.geometry.samples / 4)
    wide_enough = burst.freq_high_hz - burst.freq_low_hz >= 0.8 * link.bandwidth_hz
    return burst.link == link.name and long_enough and wide_enough


def two_known() -> bool:
    first, second = (KNOWN[index] for index in rng.choice(len(KNOWN), 2, replace=False))
    return named(one_frame([first, second], (10, 30)), first.family, second.family)


def run(links: list[Link], seconds: float) -> tuple[Labels, int]:
    """The labels of the events, and the number of classes that a site then learns."""
    tracker, events = Tracker(), set()
    with tempfile.TemporaryDirectory() as folder:
        site = Site.open_or_start(folder)
        for frame, _ in listen(links, (10, 30), round(seconds * RATE / MODEL.geometry.samples)):
            record, unknowns = classify(frame, MODEL)
            events |= {event["label"] for event in tracker.update(Heard(**record))}
            site.add(unknowns)
        return events, len(learn(site, MIN_CLUSTER))


def main() -> None:
    for snr_db in (5, 10), (10, 20), (20, 30):
        right = share(named(one_frame([link], snr_db), link.family) for link in KNOWN * 8)
        refused = share(rejected(one_frame([link], snr_db)) for link in UNKNOWN * 25)
        print(f"Frames at {snr_db} dB: known right {right}, unknown rejected {refused}")
    print("Frames of two known links: both named", share(two_known() for _ in range(200)))
    print(
        "Frames of ambient traffic: no detection",
        share(not one_frame([], (0, 0)) for _ in range(400)),
    )

    runs = [(link, *run([link], 3)) for link in KNOWN]
    print(
        "3 s of a known link: named in an event",
        share(link.family in seen for link, seen, _ in runs),
    )
    print("  and no other name", share(named(seen, link.family) for link, seen, _ in runs))
    print("  classes learned", dict(Counter(count for *_, count in runs)))
    new = [run([link], 3) for link in UNKNOWN * 5]
    print("3 s of an unknown link: only an unknown event", share(rejected(seen) for seen, _ in new))
    print("  classes learned", dict(Counter(count for _, count in new)))
    quiet = [run([], 10) for _ in range(24)]
    print("10 s of ambient traffic: no event", share(not seen for seen, _ in quiet))
    print("  classes learned", dict(Counter(count for _, count in quiet)))


if __name__ == "__main__":
    main()
