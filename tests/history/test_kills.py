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


def browse(address):
    with suppress(OSError, HTTPException):
        while True:
            for page in "/history?", "/parts/waterfalls?", "/api/events.csv?":
                urllib.request.urlopen(address.replace("/?", page)).read()
                time.sleep(0.05)


def test_every_event_that_was_printed_is_in_the_history(command, air, tmp_path):
    """Each clip is a frame long, and so raises two events."""
    site, rng, printed = Site.open_or_start(tmp_path / "site"), np.random.default_rng(0), {}
    clip = simulator.write_sigmf(air("elrs_flrc_500hz"), tmp_path / "clip", 0.06)
    watching = command.line("watch", *[clip] * 100, "--site", site.folder, "--history-mb", 5)
    serving = command.line("console", site.folder, "--port", 0)
    for _ in range(KILLS):
        with subprocess.Popen(serving, stdout=subprocess.PIPE, text=True) as console:
            with subprocess.Popen(watching, stdout=subprocess.PIPE, text=True) as watch:
                address = console.stdout.readline().strip()
                threading.Thread(target=browse, args=[address], daemon=True).start()
                text = watch.stdout.readline()
                for process in rng.permutation([console, watch]):
                    time.sleep(rng.uniform(0, 0.4))
                    process.kill()
                text += watch.stdout.read()
            assert console.wait() == -signal.SIGKILL
        printed |= {one["id"]: one for one in map(json.loads, text.split("\n")[:-1])}
        kept = {one.id: one for one in History(site).events()}
        assert printed and printed.keys() <= kept.keys()
        assert all(kept[id].ending == "stopped" for id in printed if printed[id]["event"] == "gone")
    print(f"{len(printed)} events were printed, and {len(kept)} are kept.")
