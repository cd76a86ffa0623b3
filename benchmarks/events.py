"""Events from the starter model on simulated busy air: python benchmarks/events.py [PART...]

The parts are `drones`, `faint`, `unknown`, `quiet`, `background`, `rates`, `narrow`, `wider`
and `scan`.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice

import numpy as np
from contenders import share
from frames import GEOMETRY, LINKS, RATE, Simulated, in_clutter, receive, showing
from scipy import fft
from starter import KNOWN, MODEL, UNKNOWN

from dronewatch.core.bands import PRESETS
from dronewatch.core.records import Event, FrameRecord
from dronewatch.discovery.background import Survey
from dronewatch.evaluation.scoring import score_frame
from dronewatch.events.scanning import Scan
from dronewatch.events.tracker import Tracker
from dronewatch.frames.framer import Framer, Run
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import analyse
from dronewatch.simulator import Air, Transmitter, clutter
from dronewatch.site import Site

FRAME = GEOMETRY.samples / RATE
SNR_DB = (10, 30)
# From a frame's end to the first usable sample at the next step: the answer, tuning and settling.
RETUNE, LONGEST_SCAN = 0.02, 6.0
rng = np.random.default_rng(2029)


def appearances(air: Iterable[Simulated], seconds: float, model: Model = MODEL) -> list[Event]:
    tracker, frames = Tracker(), islice(air, round(seconds / FRAME))
    records = (analyse(heard.frame, model).record for heard in frames)
    return [one for record in records for one in tracker.update(record) if one.event == "appeared"]


def drones() -> None:
    """Counted from a link's first burst that is mostly inside the band, to the end of the frame."""
    delays, others = [], 0
    for link in KNOWN * 8:
        whole = []
        while not whole:
            first = next(air := in_clutter([link], SNR_DB, rng))
            whole = first.whole_bursts(link)
        events, family = appearances(chain([first], air), 1 + FRAME), LINKS[link].family
        times = [one.time + FRAME for one in events if one.label == family]
        delays.append((link, min(times, default=np.inf) - whole[0].sample_start / RATE))
        others += any(one.label not in (family, None) for one in events)
    print("Named within 1 s:", share(delay <= 1 for _, delay in delays))
    print(
        f"  median {np.median([delay for _, delay in delays]):.2f} s; another name too in {others}"
    )
    print("  missed:", dict(Counter(link for link, delay in delays if delay > 1)))


def faint() -> None:
    for snr_db in 3, 0, -3:
        runs = (
            (link, appearances(in_clutter([link], (snr_db,) * 2, rng), 2)) for link in KNOWN * 2
        )
        right = (
            {one.label for one in events} - {None} == {LINKS[link].family} for link, events in runs
        )
        print(f"At {snr_db} dB, its name and no other within 2 s:", share(right))


def unknown() -> None:
    runs = [(link, appearances(in_clutter([link], SNR_DB, rng), 3)) for link in UNKNOWN * 4]
    missed = Counter(link for link, events in runs if {one.label for one in events} != {None})
    named = sum(any(one.label for one in events) for _, events in runs)
    print(f"Unknown within 3 s: all of {len(runs)} but {dict(missed)}; named in {named}")


def quiet() -> None:
    events = [one for _ in range(120) for one in appearances(in_clutter([], SNR_DB, rng), 10)]
    print("20 minutes with no drone, at 120 places:", [one.label for one in events])


def background() -> None:
    """Two made-up links stand for the place's own kinds of traffic."""
    before, learning, after, each = 20, 180, 1200, 2
    visitors = [link for link in KNOWN[::3] if LINKS[link].fits(2.44e9, RATE)]
    first = before + learning + after
    air = receive(
        [Transmitter("generic_ladder_hopper", 18), Transmitter("generic_triplet_hopper", 14)]
        + [Transmitter(link, 20) for link in ("wifi_n", "bluetooth_audio")]
        + [
            Transmitter(link, 20, first + n * each, first + (n + 1) * each)
            for n, link in enumerate(visitors)
        ],
        2.44e9,
        seed=2028,
    )
    print("Before:", [one.label for one in appearances(air, before)])
    survey = Survey(MODEL)
    for heard in islice(air, round(learning / FRAME)):
        survey.add(analyse(heard.frame, MODEL))
    with tempfile.TemporaryDirectory() as folder:
        survey.publish_to(site := Site.open_or_start(folder))
        model = site.model()
    print("20 minutes after:", [one.label for one in appearances(air, after - 0.1, model)])
    heard = ({one.label for one in appearances(air, each, model)} for _ in visitors)
    print("Then drones, named:", share(LINKS[link].family in next(heard) for link in visitors))


def rates() -> None:
    for rate in 20e6, 25e6, 30.72e6, 50e6, 56e6, 100e6:
        cases = ((showing([link], (5, 30), rng, rate), link) for link in KNOWN * 8)
        results = [score_frame(heard.frame, [LINKS[link].family], MODEL) for heard, link in cases]
        print(f"{rate / 1e6:g} MS/s: known right", share(one.right for one in results))


def narrow() -> None:
    """The radio is tuned at random, where it can see a part of one of the link's channels."""
    for rate in 2e6, 5e6, 10e6, 15.36e6:
        right, wrong = [], []
        for link in KNOWN * 2:
            while not LINKS[link].fits(freq := rng.uniform(2.402e9, 2.48e9), rate):
                pass
            heard = [Transmitter(link, rng.uniform(*SNR_DB)), *clutter(rng, freq, rate)]
            events = appearances(receive(heard, freq, rng.integers(1 << 32), rate), 2)
            names = {one.label for one in events} - {None}
            width = LINKS[link].bandwidth_hz / 1e6
            wrong += [f"{link} ({width:g} MHz) as {one}" for one in names - {LINKS[link].family}]
            if LINKS[link].bandwidth_hz < rate / 2:
                right.append(names == {LINKS[link].family})
        print(f"{rate / 1e6:g} MS/s: named within 2 s {share(right)}; wrongly {wrong}")


def wider() -> None:
    """Links that are wider than the view, which may be unknown but must take no wrong name."""
    runs, wrong = 0, []
    for rate in (2e6, 2.4e6, 5e6) * 8:
        for link in (one for one in KNOWN if LINKS[one].bandwidth_hz > rate):
            tunings = (
                one for one in rng.uniform(2.402e9, 2.48e9, 2000) if LINKS[link].fits(one, rate)
            )
            if freq := next(tunings, None):
                heard = [Transmitter(link, rng.uniform(*SNR_DB)), *clutter(rng, freq, rate)]
                events = appearances(receive(heard, freq, rng.integers(1 << 32), rate), 2)
                names = {one.label for one in events} - {None, LINKS[link].family}
                runs, wrong = runs + 1, wrong + [f"{link} as {one}" for one in names]
    print(f"{runs} runs of links that are wider than the view; wrongly {wrong}")


def scan() -> None:
    """The whole band is simulated, and each step is cut out of it."""
    wide, centre, delays = 5 * RATE, 2441.75e6, []
    for link in KNOWN:
        transmitters = [Transmitter(link, rng.uniform(*SNR_DB)), *clutter(rng, centre, wide)]
        air = Air(transmitters, rate=wide, freq=centre, seed=int(rng.integers(1 << 32)))
        steps, tracker, named = Scan([PRESETS["2.4"]], RATE), Tracker(), False
        for _ in range(rng.integers(18)):
            steps.update(FrameRecord(None, 0, 0, time=0, freq_hz=steps.freq, detections=[]))
        while not named and (time := air.position / wide) < LONGEST_SCAN:
            spectrum = fft.fft(air.read(5 * GEOMETRY.samples)[0])
            middle = round((steps.freq - centre) / RATE * GEOMETRY.samples)
            bins = fft.ifftshift(np.arange(GEOMETRY.samples) - GEOMETRY.samples // 2) + middle
            framer = Framer(GEOMETRY, Run("scan", 0, time, RATE, steps.freq))
            record = analyse(next(framer.feed(fft.ifft(spectrum[bins]))), MODEL).record
            named = LINKS[link].family in {one.label for one in tracker.update(record)}
            if steps.update(record) and not named:
                air.read(round(RETUNE * wide))
        delays.append(air.position / wide if named else np.inf)
    median, most = np.quantile(delays, [0.5, 0.9], method="higher")
    missed = [link for link, delay in zip(KNOWN, delays, strict=True) if delay == np.inf]
    print(f"Scanning 2.4 GHz: median {median:.2f} s, nine in ten {most:.2f} s, missed {missed}")


if __name__ == "__main__":
    for part in sys.argv[1:] or [
        "drones",
        "faint",
        "unknown",
        "quiet",
        "background",
        "rates",
        "narrow",
        "wider",
        "scan",
    ]:
        globals()[part]()
