"""A hub, sensors and Mosquitto, as processes on loopback: python benchmarks/hub.py [PART...]

The parts are `spread`, `seldom`, `kills`, `load` and `traffic`. The air is simulated.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count, islice
from pathlib import Path

import numpy as np
from frames import GEOMETRY, RATE, in_clutter

from dronewatch import Detector, History, Site, Tracker
from dronewatch.core.defaults import MIN_CLUSTER
from dronewatch.fleet.connection import Connection
from dronewatch.fleet.member import Member
from dronewatch.fleet.messages import Batch, encode
from dronewatch.fleet.unsent import UnsentHistory, unsent_unknowns
from dronewatch.history.pictures import PicturedRecord
from dronewatch.history.pruning import Caps
from dronewatch.history.writer import HistoryWriter
from dronewatch.outputs.mqtt_login import Login
from dronewatch.separation.views import deflate, inflate, stored_features
from dronewatch.simulator import Air, Transmitter, clutter

STRANGERS = [f"generic_{one}" for one in ("chirp_hopper", "ladder_hopper", "ofdm_narrow")]
STRANGERS.append("generic_triplet_hopper")
KNOWN = "elrs_flrc_500hz", "flysky_afhds", "elrs_2g4_500hz", "frsky_d16_eu"
FRAME = GEOMETRY.samples / RATE
COMMAND = sys.executable, "-m", "dronewatch"
rng = np.random.default_rng(2031)


class Fleet:
    def __init__(self, folder: Path) -> None:
        self.folder, self.running = folder, dict[str, subprocess.Popen]()
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url, settings = f"mqtt://127.0.0.1:{port}", folder / "mosquitto.conf"
        settings.write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
        self.lines = {
            "broker": ["mosquitto", "-c", settings],
            "hub": [*COMMAND, "hub", folder / "hub", "--mqtt", self.url, "--tune-seconds", "0"],
        }
        self.site = Site.open_or_start(folder / "hub")
        self.start("broker")
        self.start("hub")
        listener = self.listener("dronewatch/hub/model")
        wait_until(lambda: listener.receive(0.1))

    def start(self, name: str, **options) -> subprocess.Popen:
        with (self.folder / f"{name}.log").open("a") as log:
            self.running[name] = subprocess.Popen(self.lines[name], stderr=log, **options)
        return self.running[name]

    def kill(self, name: str) -> None:
        self.running[name].kill()
        self.running[name].wait()

    def listener(self, *topics: str) -> Connection:
        connection = Connection(Login(self.url))
        wait_until(connection.open)
        connection.subscribe([*topics])
        return connection

    def watch(self, name: str, pieces: Iterator[np.ndarray], *options: str) -> subprocess.Popen:
        """Its air comes through a pipe, and what it prints goes to the file NAME.jsonl."""
        self.lines[name] = [*COMMAND, "watch", "-", "--format", "cf32", "--rate", "20e6"]
        self.lines[name] += ["--freq", "2.44e9", "--site", self.folder / name, "--name", name]
        self.lines[name] += ["--mqtt", self.url, "--share", *options]
        with (self.folder / f"{name}.jsonl").open("a") as printed:
            process = self.start(name, stdin=subprocess.PIPE, stdout=printed)

        def feed() -> None:
            with suppress(BrokenPipeError), process.stdin as pipe:
                for piece in pieces:
                    pipe.write(piece.tobytes())

        threading.Thread(target=feed, daemon=True).start()
        return process

    def printed(self, name: str) -> list[dict]:
        lines = (self.folder / f"{name}.jsonl").read_text().splitlines(keepends=True)
        return [json.loads(line) for line in lines if line.endswith("\n")]


@contextmanager
def started() -> Iterator[Fleet]:
    # A killed hub's learner may still be writing.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        fleet = Fleet(Path(folder))
        try:
            yield fleet
        finally:
            for name in fleet.running:
                fleet.kill(name)


def wait_until(condition: Callable[[], object], seconds: float = 120) -> float:
    began = time.monotonic()
    while not condition():
        assert time.monotonic() - began < seconds, "it never happened"
        time.sleep(0.01)
    return time.monotonic() - began


def frames_of(links: list[str], frames: int, seed: int, snr_db: float = 20) -> list[np.ndarray]:
    heard = [Transmitter(one, snr_db) for one in links]
    air = Air(heard + clutter(np.random.default_rng(seed), 2.44e9, RATE), seed=seed)
    return [air.read(GEOMETRY.samples)[0] for _ in range(frames)]


def paced(frames: list[np.ndarray], pause: float = FRAME) -> Iterator[np.ndarray]:
    for number in count():
        yield frames[number % len(frames)]
        time.sleep(pause)


def spread() -> None:
    """B hears the link only once the hub has its class, so that B cannot have taught it."""
    for seed, link in enumerate(STRANGERS):
        with started() as fleet:
            later, quiet = frames_of([link], 12, seed + 10), frames_of([], 1, 0)

            def air_of_b(later=later, quiet=quiet, site=fleet.site) -> Iterator[np.ndarray]:
                while site.version == 1:
                    yield quiet[0]
                    time.sleep(0.5)
                yield from paced(later)

            fleet.watch("b", air_of_b())
            wait_until(History(fleet.site).sensors)
            fleet.watch("a", iter(frames_of([link], 24, seed)))
            try:
                wait_until(lambda: fleet.site.version > 1, 40)
            except AssertionError:
                print(f"{link}: the hub made no class of {len(fleet.site.pool)} unknowns")
                continue
            seconds = wait_until(lambda: any(one["label"] == "new-1" for one in fleet.printed("b")))
            print(f"{link}: named by B {seconds:.1f} s after the hub made its class")


def seldom() -> None:
    """Five sensors in this process, each with six frames at its own place and level."""
    found = []
    for run in range(10):
        with started() as fleet:
            for number, snr_db in enumerate(rng.permutation([10, 15, 20, 25, 30])):
                name, link = f"sensor-{number}", STRANGERS[run % len(STRANGERS)]
                member = Member(fleet.folder / name, None, name, Login(fleet.url))
                detector, air = Detector(member.site), in_clutter([link], (snr_db,) * 2, rng)
                for heard in islice(air, 6):
                    member.site.add(detector.analyse(heard.frame).unknowns)
                member.start(print)
                assert member.deliver()
                member.stop()
            pool = fleet.site.pool
            wait_until(lambda pool=pool: not pool.unexamined or len(pool) < MIN_CLUSTER)
            with fleet.site.locked():
                found.append(sum(one.is_discovered for one in fleet.site.classes()))
    print("Classes of a link that five sensors each heard in six frames:", found)


def kills(total: int = 50) -> None:
    """Four links come and go in turn. The hub's model changes now and then."""
    off, sensors = frames_of([], 2, 2), ["a", "b"]
    air = [frame for link in KNOWN for frame in frames_of([link], 4, 1) + off * 16]
    with started() as fleet:
        for name in sensors:
            fleet.watch(name, paced(air, 0))
        killed = Counter()

        def messages() -> int:
            return sum(len(fleet.printed(name)) for name in sensors)

        for number in range(total):
            wait_until(lambda before=messages(): messages() > before + 1)  # noqa: B008
            time.sleep(rng.uniform(0, 2))
            fleet.kill(name := rng.choice(["broker", "hub", *sensors]))
            killed[str(name)] += 1
            if number % 10 == 0:
                fleet.site.mark("syma", "friendly" if number % 20 else "drone")
            fleet.watch(name, paced(air, 0)) if name in sensors else fleet.start(name)
        for name in "broker", *sensors:
            fleet.kill(name)
        before = messages()
        outage = islice(paced(air, 0), round(600 / FRAME))
        assert fleet.watch("a", outage).wait() == 0
        print(f"Kills: {dict(killed)}. In the outage, {messages() - before} messages.")

        fleet.site.rename("syma", "renamed")
        fleet.start("broker")
        listener = fleet.listener("dronewatch/hub/model")
        wait_until(lambda: listener.receive(0.1))
        for name in sensors:
            assert fleet.watch(name, iter(off)).wait() == 0
        printed = {one["id"] for name in sensors for one in fleet.printed(name)}
        kept = [one.id for one in History(fleet.site).events()]
        print(f"{len(printed)} events printed; lost {len(printed - {*kept})};", end=" ")
        print(f"doubled {len(kept) - len({*kept})};", end=" ")
        gates = (Site(fleet.folder / name).model().gate for name in sensors)
        classes = (Site(fleet.folder / name).model().class_list() for name in sensors)
        model = fleet.site.model()
        print("one model:", all(one == model.gate for one in gates), end=" ")
        print(all(one == model.class_list() for one in classes))


def real_rows(folder: Path, seconds: float) -> tuple[dict[str, dict], list[dict]]:
    """One row of each table of a sensor's history, and its unknowns from ambient traffic."""
    detector, tracker = Detector(site=folder), Tracker(name="real")
    owed = UnsentHistory(detector.site, lambda: 1)
    (history := HistoryWriter(folder, tracker, Caps(1, 100))).start()
    for heard in islice(in_clutter(["elrs_flrc_500hz"], (20, 20), rng), 5):
        record = PicturedRecord(**vars(detector.analyse(heard.frame).record), levels=heard.frame[1])
        history.add_events(tracker.update(record))
        history.add_frame(record)
    history.stop()
    for _ in range(round(seconds / FRAME / 10)):
        for heard in islice(in_clutter([], (0, 0), rng), 10):
            detector.site.add(detector.analyse(heard.frame).unknowns)
    return {one["table"]: one for one in owed(100).rows}, unsent_unknowns(detector.site, 100).rows


def load(sensors: int = 100, seconds: float = 60) -> None:
    """Each stand-in sends its state, and an unknown, every second, and an event every 20."""
    with started() as fleet:
        rows, unknowns = real_rows(fleet.folder / "real", 20)
        hub, cores = fleet.running["hub"], sorted(os.sched_getaffinity(0))
        for thread in Path(f"/proc/{hub.pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), {cores[0]})
        os.sched_setaffinity(0, {cores[-1]})
        client, history = fleet.listener("dronewatch/hub/answers/+"), History(fleet.site)
        sent, delays, busy = dict[int, float](), [], dict[str, float]()
        began, ids, memory = time.monotonic(), count(10**14), 0

        def send(sensor: int, channel: str, *rows: dict) -> str:
            payload = encode(Batch(token=(token := secrets.token_hex(8)), rows=[*rows]))
            client.publish(f"dronewatch/sensor-{sensor}/{channel}", payload)
            return token

        for turn in range(round(sensors * seconds)):
            while (early := began + turn / sensors - time.monotonic()) > 0:
                for answer in client.receive(early):
                    busy.pop(answer.payload.decode(), None)
            second, sensor = divmod(turn, sensors)
            news = [rows["runs"] | {"age": 0, "status": {"state": "listening"}}, rows["spans"]]
            if (second + sensor) % 20 == 0:
                sent[id := next(ids)] = time.monotonic()
                news += [rows["events"] | {"id": id}, rows["pictures"] | {"id": id}]
            send(sensor, "history", *news)
            if sensor not in busy.values():
                busy[send(sensor, "unknowns", _varied(unknowns[turn % len(unknowns)]))] = sensor
            if turn % (sensors // 10) == 0:
                shown = [id for id in sent if history.event(id)]
                delays += [time.monotonic() - sent.pop(id) for id in shown]
                memory = max(memory, _resident_mb(hub.pid))
        os.sched_setaffinity(0, cores)
        print(
            f"{sensors} sensors: {len(delays)} events shown after a median of"
            f" {np.median(delays):.2f} s, at most {max(delays):.2f} s, and {len(sent)} still on"
            f" their way; {sum(one.is_running for one in history.sensors())} sensors running;"
            f" {fleet.site.pool.newest(1)[0][0]} unknowns pooled; {memory} MB with its learner"
        )


def _varied(row: dict) -> dict:
    """Or the pool would know it for a repeat."""
    view = inflate(stored := urlsafe_b64decode(row["view"])).copy()
    view[-3:, -1] = rng.integers(256, size=3)
    varied = urlsafe_b64encode(deflate(view, stored_features(stored))).decode()
    return row | {"view": varied, "frame": int(rng.integers(1 << 32))}


def _resident_mb(pid: int) -> int:
    total = 0
    with suppress(OSError):
        total = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 // 10**6
        for task in Path(f"/proc/{pid}/task").iterdir():
            total += sum(map(_resident_mb, map(int, (task / "children").read_text().split())))
    return total


def traffic(seconds: float = 30) -> None:
    """All that a sensor publishes. The air changes place every ten frames, and is played slowly
    if the machine is slow, which overstates the heartbeats."""
    with started() as fleet:
        places = range(round(seconds / FRAME / 10))
        air = (frame for seed in places for frame in frames_of([], 10, seed))
        listener, sensor = fleet.listener("dronewatch/a/#", "dronewatch"), fleet.watch("a", air)
        sizes = Counter()
        while sensor.poll() is None:
            for topic, payload, _ in listener.receive(0.1):
                sizes[topic] += len(topic) + len(payload) + 4
        print(f"Ambient traffic: {sizes.total() / seconds / 1e3:.1f} kB for each second of signal")
        print(" ", dict(sizes))
    with started() as fleet:
        listener = fleet.listener("dronewatch/hub/pieces/+", "dronewatch/hub/model")
        fleet.watch("a", iter(frames_of([STRANGERS[1]], 100, 0))).wait()
        wait_until(lambda: fleet.site.version > 1)
        new, until = 0, time.monotonic() + 5
        while time.monotonic() < until:
            new += sum(len(one.payload) for one in listener.receive(0.1) if not one.is_retained)
        print(f"{fleet.site.version - 1} versions with a new class: {new / 1e3:.0f} kB in all")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["spread", "seldom", "kills", "load", "traffic"]:
        globals()[part]()
