"""The console's speed, and its cost to a sensor: python benchmarks/console.py [PART...]

The parts are `pages`, `pool`, `latency`, `cost` and `drops`. The console is the real command.
"""

import fcntl
import gc
import itertools
import json
import multiprocessing
import os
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
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from http.client import HTTPResponse
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
from gnuradio import blocks, dronewatch, gr
from gnuradio.dronewatch import _analyser, _tracker
from gnuradio.dronewatch.radios import buffer_for
from machine import describe, model_for, write_busy_air
from playwright.sync_api import sync_playwright
from realtime import play
from scale import made_up, stamped

from dronewatch.discovery.new_classes import discover
from dronewatch.frames.framer import Framer, Run
from dronewatch.history import database, live, writer
from dronewatch.recognition.pipeline import analyse
from dronewatch.recognition.storage import read_manifest
from dronewatch.simulator import Air, Transmitter
from dronewatch.site import Site

COMMAND = sys.executable, "-m", "dronewatch"
SPAWN = multiprocessing.get_context("spawn")
YEAR = 365 * 86_400
RATE, SECONDS, ROUNDS = 56e6, 10, 5
KINDS = "no history", "history", "watched"
PAGES = [
    *("/", "/history?since=24h", "/history?since=", "/history?label=unknown"),
    *("/history?label=syma", "/history?band=5.8", "/history?band=433"),
    *("/history?sensor=gate&band=2.4&since=200d&until=100d", "/history/1", "/discoveries"),
    *("/classes", "/api/events?band=433", "/api/coverage?since=30d", "/metrics"),
]
# An operator's browser is on another computer, so this one takes only the CPU that is left over.
# Playwright gives it a session of its own, and Linux shares the CPU among sessions first.
MEEK_CHROMIUM = '#!/bin/sh\necho 19 > /proc/self/autogroup\nexec nice -n 19 chromium "$@"\n'
COUNT_PICTURES = """window.drawn = 0;
new MutationObserver(() => drawn++).observe(
    document.getElementById("waterfalls"), {childList: true}
)"""


@contextmanager
def console(site: Path) -> Iterator[str]:
    line = [*COMMAND, "console", site, "--port", "0"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.terminate()


def ask(address: str, path: str, edit: dict | None = None) -> HTTPResponse:
    base, token = address.split("/?token=")
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    body = edit and json.dumps(edit).encode()
    return urllib.request.urlopen(urllib.request.Request(base + path, body, headers))


def fetch(address: str, path: str) -> float:
    began = time.perf_counter()
    ask(address, path).read()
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


def fill_pool(site: Site) -> None:
    """20 discovered classes, and a full pool of ten clusters among strays."""
    model, air = site.model(), Air([Transmitter("generic_ladder_hopper")], rate=20e6)
    framer = Framer(model.geometry, Run("air", 0, 0, 20e6, 2.44e9))
    frames = framer.feed(air.read(4 * model.geometry.samples)[0])
    real = next(one for frame in frames for one in analyse(frame, model).unknowns)
    numbers = itertools.count()

    def add(groups: list[np.ndarray]) -> None:
        site.add(
            real._replace(embedding=one, frame=n, view=stamped(real.view, n))
            for one, n in zip(np.concatenate(groups), numbers, strict=False)
        )

    add([-one for one in made_up(20, 100, model)])
    discover(site, 10)
    add([*made_up(10, 500, model), *made_up(5000, 1, model)[10:]])


def pool() -> None:
    """Discoveries, before its part on the pool is made, and while that is made again."""

    def ask_until_made(title: str) -> None:
        began, seconds = time.monotonic(), {"/discoveries": [], "/parts/pool": []}
        while True:
            for path, own in seconds.items():
                own.append(fetch(address, path))
            if ask(address, "/parts/pool").status == 200:
                break
            time.sleep(0.5)
        print(f"  {title}: made after {time.monotonic() - began:.1f} s")
        seconds["/parts/pool"].append(fetch(address, "/parts/pool"))
        for path, own in seconds.items():
            print(f"    {path}: median {np.median(own):.3f} s, at most {max(own):.3f} s")

    with tempfile.TemporaryDirectory() as folder:
        fill_pool(site := Site.open_or_start(folder))
        print(f"A pool of {len(site.pool)}, and {site.discoveries.last_number} discovered classes")
        with console(site.folder) as address:
            ask_until_made("at the start")
            ask(address, "/api/classes/name", {"label": "new-1", "name": "quad"})
            ask_until_made("after a naming in the console")
            site.rename("new-2", "plane")
            ask_until_made("at once after a change by another process")
            site.rename("new-3", "wing")
            time.sleep(3)
            ask_until_made("3 s after such a change")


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
    """Two pages Now in Chromium, and a client that asks for the export and reads nothing."""
    with console(site) as address, sync_playwright() as playwright, socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        stalled.connect(("127.0.0.1", (url := urlsplit(address)).port))
        request = f"GET /api/events.csv?{url.query} HTTP/1.1\r\nHost: localhost\r\n\r\n"
        stalled.sendall(request.encode())
        (meek := site.with_name("chromium")).write_text(MEEK_CHROMIUM)
        meek.chmod(0o700)
        chromium = playwright.chromium.launch(executable_path=meek)
        pages = [chromium.new_page() for _ in range(2)]
        for page in pages:
            page.goto(address)
            page.evaluate(COUNT_PICTURES)
        yield
        print("    pictures that each page drew:", [page.evaluate("drawn") for page in pages])


def cost() -> None:
    """Whole sensors that differ in the history alone, on the same samples.

    A machine's speed drifts by more than the history costs, so they share one core at one time.
    """
    geometry = read_manifest(model_for(RATE)).geometry
    with tempfile.TemporaryDirectory() as folder, SPAWN.Manager() as manager:
        write_busy_air(air := Path(folder, "air.cs16"), geometry, 8 * geometry.samples)
        os.truncate(air, air.stat().st_size - 4 * 12_345)  # so that no frame comes twice
        fill(site := Site.open_or_start(Path(folder, "site"), model_for(RATE)), 100_000)
        sensor, rounds = partial(_cores, site.folder, air, manager.Barrier(len(KINDS))), []
        for _ in range(ROUNDS):
            with ProcessPoolExecutor(len(KINDS), SPAWN) as processes:
                rounds.append(list(processes.map(sensor, KINDS)))
            print("  cores:", np.round(rounds[-1], 3), flush=True)
    for kind, cores in zip(KINDS, np.transpose(rounds), strict=True):
        ratios = cores / np.transpose(rounds)[0]
        print(
            f"{kind}: {np.median(cores):.2f} cores; ratio {np.median(ratios):.3f},"
            f" from {ratios.min():.3f} to {ratios.max():.3f}"
        )


def _cores(original: Path, air: Path, together: threading.Barrier, kind: str) -> float:
    """The process's CPU time for a second of air. Its input waits, so each does the same work."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    if kind == "no history":
        _drop_history()
    with tempfile.TemporaryDirectory() as folder:
        site = shutil.copytree(original, Path(folder, "site"))
        monitor = dronewatch.monitor(RATE, 2.44e9, "", str(site), input_type="sc16", min_size=10**6)
        # The history works by the second, and here a second of air takes several.
        meter, length = monitor.framer.meter, Site(site).model().geometry.samples / RATE
        clock = SimpleNamespace(time=time.time, monotonic=lambda: meter.frames * length)
        writer.time = live.time = clock
        if kind == "watched":  # which is all that a sensor knows of any number of browsers
            fcntl.flock(os.open(site, os.O_RDONLY), fcntl.LOCK_SH)
        source, graph = blocks.file_source(4, str(air), True), gr.top_block()
        graph.connect(source, head := blocks.head(4, round(SECONDS * RATE)), monitor)
        for block in source, head:
            block.set_min_output_buffer(0, buffer_for(RATE))
        gc.freeze()
        together.wait()
        began = time.process_time()
        graph.run()
        assert monitor.error is None
        return (time.process_time() - began) / SECONDS


def _drop_history() -> None:
    _tracker.HistoryWriter = lambda *_: None
    _analyser.HELD_BYTES = 0  # so no record keeps its frame's levels


def drops() -> None:
    """A live sensor, by turns with no history and with three browsers. It needs a quiet machine."""
    for is_watched in [True, False] * 3:
        with tempfile.TemporaryDirectory() as folder:
            fill(site := Site.open_or_start(Path(folder, "site"), model_for(RATE)), 100_000)
            with (
                browsers(site.folder) if is_watched else nullcontext(),
                ProcessPoolExecutor(1, SPAWN, None if is_watched else _drop_history) as process,
            ):
                run = process.submit(play, RATE, 3 * SECONDS, site=str(site.folder), min_size=10**6)
                print("  browsers:" if is_watched else "  no history:", run.result(), flush=True)


if __name__ == "__main__":
    print(describe())
    for part in sys.argv[1:] or ["pages", "pool", "latency", "cost", "drops"]:
        globals()[part]()
