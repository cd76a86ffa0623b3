"""What a live sensor keeps up with: python benchmarks/realtime.py [PART...]

The parts are `paced`, `learning`, `latency`, `garbage` and `sensor`. A stand-in for a radio plays
busy simulated air as sc16 from memory, in the same process, into a live monitor. Its cost counts.
"""

import gc
import itertools
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import dronewatch, gr
from gnuradio.dronewatch._base import WORK_DONE, Block, MessageBlock
from gnuradio.dronewatch._messages import record_from_pmt
from gnuradio.dronewatch.radios import buffer_for
from machine import LINKS, describe, model_for, write_busy_air

from dronewatch.recognition.storage import read_manifest
from dronewatch.site import Site

SECONDS = 60
PACKET_SECONDS = 0.002
STRANGERS = "generic_triplet_hopper", "generic_ladder_hopper", "generic_ofdm_narrow"


class PacedRadio(Block):
    """Like a USRP, it cannot wait: samples that find its buffer full are lost."""

    def __init__(self, pairs: np.ndarray, rate: float, seconds: float) -> None:
        super().__init__(out_sig=[(np.int16, 2)])
        self.set_min_output_buffer(0, buffer_for(rate))
        self._pairs, self._rate, self._total = pairs, rate, round(seconds * rate)
        self.began, self.sent, self.lost = 0.0, 0, 0

    def step(self, output: np.ndarray) -> int:
        self.began = self.began or time.monotonic()
        position = self.sent + self.lost
        if position >= self._total:
            return WORK_DONE
        time.sleep(max(self.began + position / self._rate + PACKET_SECONDS - time.monotonic(), 0))
        due = round((time.monotonic() - self.began) * self._rate) - position
        # A USRP's source goes on filling the buffer while Python pauses, which this one cannot.
        self.lost += (overflow := max(due - buffer_for(self._rate), 0))
        start = (position + overflow) % len(self._pairs)
        count = min(due - overflow, len(output), len(self._pairs) - start)
        output[:count] = self._pairs[start : start + count]
        self.sent += count
        return count


class Arrivals(MessageBlock):
    def __init__(self) -> None:
        super().__init__("in", "`detections`")
        self.seen: list[tuple[float, int]] = []  # when each frame came, and where it ended

    def receive(self, message: Any) -> None:
        record = record_from_pmt(message)
        self.seen.append((time.monotonic(), record["sample_start"] + record["sample_count"]))


def play(
    rate: float,
    seconds: float,
    links: tuple[str, ...] = LINKS,
    site: str = "",
    freeze: bool = True,
    **settings: Any,
) -> dict:
    model = model_for(rate)
    geometry = read_manifest(model).geometry
    with tempfile.NamedTemporaryFile(suffix=".cs16") as file:
        write_busy_air(Path(file.name), geometry, 8 * geometry.samples, links)
        # Not a whole number of frames, so that no frame is the same as an earlier one.
        pairs = np.fromfile(file.name, np.int16).reshape(-1, 2)[:-12_345]
    radio, arrivals, graph = PacedRadio(pairs, rate, seconds), Arrivals(), gr.top_block()
    monitor = dronewatch.monitor(
        rate, 2.44e9, str(model), site, live=True, input_type="sc16", **settings
    )
    graph.connect(radio, monitor)
    graph.msg_connect(monitor, "detections", arrivals, "in")
    if freeze:  # as `watch` does
        gc.freeze()
    cpu = time.process_time()
    graph.run()
    assert monitor.error is None
    delays = [1e3 * (at - radio.began - end / rate) for at, end in arrivals.seen]
    return {
        "frames": len(delays),
        "dropped": monitor.framer.meter.drops,
        "samples lost": radio.lost,
        "cores": round((time.process_time() - cpu) / seconds, 2),
        "median ms": round(statistics.median(delays), 1),
        "99% ms": round(float(np.quantile(delays, 0.99)), 1),
    }


def paced() -> None:
    for rate in 200e6, 400e6:
        print(f"{rate / 1e6:g} MS/s:", result := play(rate, SECONDS))
        if result["dropped"] or result["samples lost"]:
            break


def learning() -> None:
    for rate in 56e6, 100e6:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{rate / 1e6:g} MS/s, learning:", play(rate, SECONDS, STRANGERS, folder))
            for change in Site(folder).history()[1:]:
                print("  ", change.change)


def latency() -> None:
    print("20 MS/s:", play(20e6, SECONDS))


def garbage() -> None:
    """With a full garbage collection every 5 s, as a busy host program can bring about."""

    def collect(done: threading.Event) -> None:
        while not done.wait(5):
            gc.collect()

    for rate, freeze in itertools.product([20e6, 200e6], [False, True]):
        gc.unfreeze()
        threading.Thread(target=collect, args=[done := threading.Event()]).start()
        print(f"{rate / 1e6:g} MS/s, frozen {freeze}:", play(rate, SECONDS, freeze=freeze))
        done.set()


def sensor() -> None:
    command = [sys.executable, "-m", "dronewatch"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "air.cs16")
        write_busy_air(path, read_manifest(model_for(20e6)).geometry, 200 << 20)
        watch = ["watch", str(path), "--rate=20e6", "--frames=-", f"--site={folder}/site"]
        for name, arguments in ("--help", ["--help"]), ("watch", watch):
            runs = [first_line_and_memory([*command, *arguments]) for _ in range(7)]
            seconds, megabytes = map(statistics.median, zip(*runs, strict=True))
            print(f"{name}: first output after {seconds:.2f} s, at most {megabytes:.0f} MB")


def first_line_and_memory(command: list[str]) -> tuple[float, float]:
    began = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    process.stdout.readline()
    seconds = time.monotonic() - began
    peak, status = 0.0, Path(f"/proc/{process.pid}/status")
    for _ in process.stdout:
        if found := re.search(r"VmHWM:\s*(\d+)", status.read_text()):
            peak = int(found[1]) * 1024 / 1e6
    process.wait()
    return seconds, peak


if __name__ == "__main__":
    print(describe())
    for part in sys.argv[1:] or ["paced", "learning", "latency", "garbage", "sensor"]:
        globals()[part]()
