"""The console's speed, and its cost to a sensor: python benchmarks/console.py [PART...]

The parts are `pages`, `latency` and `cost`. The console is the real command.
"""

import json
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from machine import describe, model_for
from playwright.sync_api import sync_playwright
from realtime import play

from dronewatch.history import database
from dronewatch.history.writer import HistoryWriter
from dronewatch.simulator import Air, Transmitter
from dronewatch.site import Site

COMMAND = sys.executable, "-m", "dronewatch"
YEAR, SECONDS = 365 * 86_400, 40
PAGES = [
    *("/", "/history?since=24h", "/history?since=", "/history?label=unknown"),
    *("/history?label=syma", "/history?band=5.8", "/history?band=433"),
    *("/history?sensor=gate&band=2.4&since=200d&until=100d", "/history/1", "/discoveries"),
    *("/classes", "/api/events?band=433", "/api/coverage?since=30d", "/metrics"),
]
# What the page Now asks for, and how often.
POLLS = {"/parts/health": 0.5, "/parts/now": 0.15, "/parts/waterfalls": 0.25}


@contextmanager
def console(site: Path) -> Iterator[str]:
    line = [*COMMAND, "console", site, "--port", "0"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.terminate()


def fetch(address: str, path: str) -> float:
    base, token = address.split("/?token=")
    request = urllib.request.Request(base + path, headers={"Authorization": f"Bearer {token}"})
    began = time.perf_counter()
    urllib.request.urlopen(request).read()
    return time.perf_counter() - began


def fill(site: Site, count: int) -> None:
    """A year at two sensors. `syma` has the oldest event alone, and nothing is at 433 MHz."""
    rng, now = np.random.default_rng(0), time.time()
    labels = ["syma", "", *(one.label for one in site.classes() if one.label != "syma")]
    links = [(sensor, label, label) for label in labels for sensor in ("roof", "gate")]
    starts, lengths = np.sort(rng.uniform(now - YEAR, now, count)), rng.exponential(60, count)
    chosen, lows = rng.integers(3, len(links) + 1, count), rng.choice([2.4e9, 5.8e9], count)
    chosen[0], levels = 1, json.dumps([[second, 20.5] for second in range(20)])
    events = zip(chosen.tolist(), starts, starts + lengths, lows, strict=True)
    spans = [(n, now - YEAR + n * YEAR / 5000) for n in range(5000)]
    with closing(database.open_for_writing(site.folder)) as db, database.transaction(db):
        db.executemany("INSERT INTO links (sensor, key, label) VALUES (?, ?, ?)", links)
        db.executemany(
            "INSERT INTO events VALUES (NULL, ?1, 1, ?2, 'uhd:', 1, ?3, ?4, ?3, ?4, ?5, ?5 + 2e7,"
            f" 20, 25, 99, '{levels}', 'gone', NULL, ?4)",
            ((id, *one) for id, one in enumerate(events, 1)),
        )
        db.executemany(
            "INSERT INTO spans VALUES (1, ?1, 'roof', 'uhd:', 1, 'listening', ?2, ?2 + 6000, 2.4e9,"
            " 5.9e9, ?2)",
            spans,
        )


def pages() -> None:
    for count in 100_000, 1_000_000:
        with tempfile.TemporaryDirectory() as folder:
            fill(site := Site.open_or_start(folder), count)
            print(f"{count} events, {(site.folder / 'history.sqlite').stat().st_size / 1e6:.0f} MB")
            with console(site.folder) as address:
                for path in PAGES:
                    first, *later = (fetch(address, path) for _ in range(4))
                    print(f"  {path}: first {first:.2f} s, then {statistics.median(later):.2f} s")
                print(f"  30 days as CSV: {fetch(address, '/api/events.csv?since=30d'):.2f} s")
            for filters in ["--since", "24h"], ["--band", "433"], ["--since", "30d"]:
                began = time.perf_counter()
                subprocess.run([*COMMAND, "events", folder, *filters], stdout=subprocess.DEVNULL)
                print(f"  events {' '.join(filters)}: {time.perf_counter() - began:.2f} s")


def latency() -> None:
    """From the line that `watch` prints to the event's row in Chromium's page."""
    rate, delays = 5e6, []
    link, quiet = (
        Air(links, rate=rate).read(round(seconds * rate))[0].tobytes()
        for links, seconds in [
            ([Transmitter("wifi_b"), Transmitter("elrs_flrc_1000hz")], 1),
            ([], 3.4),
        ]
    )
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        Site.open_or_start(folder)
        line = [*COMMAND, "watch", "-", f"--rate={rate}", "--freq=2.44G", "--format=cf32"]
        line += [f"--site={folder}", "--min-size=100000"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with console(Path(folder)) as address, subprocess.Popen(line, **pipes) as watch:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(address)
            page.evaluate(
                """window.seen = {};
                new MutationObserver(() => document.querySelectorAll("#now h3 a").forEach(
                    (one) => seen[one.id] ??= Date.now() / 1000
                )).observe(document.getElementById("now"), {childList: true})"""
            )
            threading.Thread(target=_pace, args=[watch.stdin, (link + quiet), 8 * rate]).start()
            for event in map(json.loads, watch.stdout):
                if event["event"] == "appeared":
                    delays.append((f"event-{event['id']}", time.time()))
            seen = page.evaluate("seen")
    seconds = [seen[id] - printed for id, printed in delays]
    print(f"{len(seconds)} events: median {np.median(seconds):.2f} s, at most {max(seconds):.2f} s")


def _pace(pipe, samples: bytes, bytes_a_second: float) -> None:
    began, step, sent = time.monotonic(), 1 << 20, 0
    with pipe:
        for _ in range(12):
            for first in range(0, len(samples), step):
                time.sleep(max(began + sent / bytes_a_second - time.monotonic(), 0))
                sent += pipe.write(samples[first : first + step])


@contextmanager
def browsers(site: Path) -> Iterator[None]:
    """Two that ask as the page Now does, and one that asks for much and reads nothing.

    They are stand-ins, because an operator's browser does not run on the sensor's cores.
    """

    def poll(path: str, every: float) -> None:
        while not done.wait(max(every - fetch(address, path), 0)):
            pass

    with console(site) as address, socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        stalled.connect(("127.0.0.1", (url := urlsplit(address)).port))
        request = f"GET /api/events.csv?{url.query} HTTP/1.1\r\nHost: localhost\r\n\r\n"
        stalled.sendall(request.encode())
        done = threading.Event()
        polling = [threading.Thread(target=poll, args=one) for one in [*POLLS.items()] * 2]
        for thread in polling:
            thread.start()
        yield
        done.set()
        for thread in polling:
            thread.join()


def cost() -> None:
    """The CPU time inside the history's calls, since whole runs differ by more than that."""
    spent = [0.0]

    def timed(method):
        def call(*arguments):
            began = time.thread_time()
            method(*arguments)
            spent[0] += time.thread_time() - began

        return call

    for name in "add_events", "add_frame", "add_status":
        setattr(HistoryWriter, name, timed(getattr(HistoryWriter, name)))
    for rate in 20e6, 56e6:
        print(f"{rate / 1e6:g} MS/s, no site:", play(rate, SECONDS))
        for viewers in None, browsers:
            with tempfile.TemporaryDirectory() as folder:
                fill(Site.open_or_start(folder, model_for(rate)), 100_000)
                with viewers(Path(folder)) if viewers else nullcontext():
                    spent[0] = 0.0
                    result = play(rate, SECONDS, site=folder, min_size=10**6)
            share = spent[0] / (result["cores"] * SECONDS - spent[0])
            print(f"  {'three browsers' if viewers else 'history'}: {share:.1%} more CPU,", result)


if __name__ == "__main__":
    print(describe())
    for part in sys.argv[1:] or ["pages", "latency", "cost"]:
        globals()[part]()
