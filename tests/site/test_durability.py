"""DRONEWATCH_KILLS=200 makes the full trial."""

import os
import pickle
import runpy
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from dronewatch.site import Site

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("DRONEWATCH_KILLS", "4"))
BUSY = Path(__file__).with_name("busy_site.py")
check = runpy.run_path(str(BUSY))["check"]


@pytest.fixture
def busy(tmp_path, unknowns):
    (tmp_path / "unknowns").write_bytes(pickle.dumps(unknowns))
    return lambda folder, name: [sys.executable, BUSY, folder, tmp_path / "unknowns", name]


def whole_lines(text):
    return text.split("\n")[:-1]


def test_killed_learners_lose_nothing_that_they_confirmed(busy, tmp_path):
    """Two at a time, on one site."""
    rng, confirmed = np.random.default_rng(0), []
    for trial in range(0, KILLS, 2):
        lines = (busy(tmp_path / "site", f"{side}{trial}") for side in "ab")
        pair = [subprocess.Popen(line, stdout=subprocess.PIPE, text=True) for line in lines]
        confirmed += [process.stdout.readline().strip() for process in pair]
        for process in pair:
            time.sleep(rng.uniform(0, 0.5))
            process.kill()
            confirmed += whole_lines(process.stdout.read())
            assert process.wait() == -signal.SIGKILL
            check(tmp_path / "site", confirmed)
    assert len(list((tmp_path / "site" / "models").iterdir())) <= 23


@pytest.mark.gnuradio
def test_a_killed_monitor_leaves_a_site_that_goes_on(command, recording, tmp_path):
    rng = np.random.default_rng(0)
    for _ in range(KILLS // 2):
        line = command.line("watch", recording, "--site", tmp_path / "site", "--frames=-")
        with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(rng.uniform(0, 1.2))
            tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
            learners = [int(pid) for task in tasks for pid in task.read_text().split()]
            process.kill()
            subprocess.run(["kill", "-KILL", *map(str, learners)], capture_output=True, check=False)
        check(tmp_path / "site", [])
        site = Site(tmp_path / "site")
        if site.version > 1:
            assert site.model().classes[-1].label == "new-1"
            shutil.rmtree(site.folder)


def test_a_full_disk_loses_nothing(busy, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    small_disk += ['mount -t tmpfs -o size=200m tmpfs "$0"; exec "$@"', disk]
    if not shutil.which("unshare") or subprocess.run([*small_disk, "true"], check=False).returncode:
        pytest.skip("cannot mount a small file system")
    line = [*small_disk, *busy(disk / "site", "full")]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "pooled" in done.stdout and "named" in done.stdout
