"""DRONEWATCH_KILLS=100 makes the full trial."""

import json
import os
import signal
import subprocess
import threading
import time
import urllib.request
from contextlib import suppress
from http.client import HTTPException

import numpy as np
import pytest

from dronewatch import History, Site, simulator

pytestmark = [pytest.mark.slow, pytest.mark.gnuradio]

KILLS = int(os.environ.get("DRONEWATCH_KILLS", "1"))
FOR_EACH_CONSOLE, CLIPS = 4, 150


def browse(address):
    with suppress(OSError, HTTPException):
        while True:
            for page in "/history?", "/parts/waterfalls?", "/api/events?":
                urllib.request.urlopen(address.replace("/?", page)).read()
                time.sleep(0.2)


def killed_while_printing(line, seconds):
    """The last that it said of each event."""
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as watch:
        text = watch.stdout.readline()
        time.sleep(seconds)
        watch.kill()
        lines = (text + watch.stdout.read()).split("\n")[:-1]
    assert watch.returncode == -signal.SIGKILL and 0 < len(lines) < 2 * CLIPS
    return {one["id"]: one for one in map(json.loads, lines)}


def test_every_event_that_was_printed_is_in_the_history(command, air, tmp_path):
    """Each clip is a frame long, and so raises two events."""
    site, rng, printed = Site.open_or_start(tmp_path / "site"), np.random.default_rng(0), {}
    clip = simulator.write_sigmf(air("elrs_flrc_500hz"), tmp_path / "clip", 0.055)
    watching = command.line("watch", *[clip] * CLIPS, "--site", site.folder, "--history-mb", 5)
    serving = command.line("console", site.folder, "--port", 0)
    for first in range(0, KILLS, FOR_EACH_CONSOLE):
        with subprocess.Popen(serving, stdout=subprocess.PIPE, text=True) as console:
            threading.Thread(target=browse, args=[console.stdout.readline().strip()]).start()
            try:
                for _ in range(first, min(first + FOR_EACH_CONSOLE, KILLS)):
                    printed |= killed_while_printing(watching, rng.uniform(0, 0.5))
            finally:
                console.kill()
        kept = {one.id: one for one in History(site).events()}
        assert printed.keys() <= kept.keys()
        assert all(kept[id].ending == "stopped" for id in printed if printed[id]["event"] == "gone")
    print(f"{len(printed)} events were printed, and {len(kept)} are kept.")
