"""Run `dronewatch learn` beside a flowgraph, in a process of its own."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from dronewatch.errors import DronewatchError
from dronewatch.site import Site

log = logging.getLogger(__name__)

NICENESS = 10


class Learner:
    def __init__(self, site: Site, min_size: int, on_failure: Callable[[Exception], None]) -> None:
        self._site, self._min_size, self._on_failure = site, min_size, on_failure
        self._process: subprocess.Popen[str] | None = None
        self._waiter: threading.Thread | None = None
        self._cancelled = False
        self._starting = threading.Lock()

    def start_if_due(self) -> None:
        """A pool full of strays is clustered again only when it has grown by a share of itself."""
        busy = self._waiter is not None and self._waiter.is_alive()
        if not busy and self._site.unexamined >= max(self._min_size, self._site.pool_size / 20):
            self._start()

    def finish(self) -> None:
        """Learn what is left, and wait for it."""
        self._wait()
        if self._site.unexamined and self._site.pool_size >= self._min_size:
            self._start()
            self._wait()

    def cancel(self) -> None:
        """Safe at any moment, because a model is published in one transaction."""
        with self._starting:
            self._cancelled = True
            if self._process is not None:
                self._process.kill()
        self._wait()

    def _start(self) -> None:
        command = ["learn", f"--min-size={self._min_size}", str(self._site.folder)]
        # Not the script's folder, where a dronewatch.py would stand in for the package.
        packages = [
            str(Path(one).absolute()) for one in sys.path if not Path(one, "dronewatch.py").exists()
        ]
        with self._starting:
            if self._cancelled:
                return
            self._process = subprocess.Popen(
                [sys.executable, "-m", "dronewatch", *command],
                # GNU Radio Companion's Python may know of our packages only through sys.path.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(packages), "OMP_NUM_THREADS": "1"},
                cwd=self._site.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,  # Ctrl-C is for the flowgraph, which then cancels this
            )
            niceness = max(NICENESS, os.getpriority(os.PRIO_PROCESS, 0))
            os.setpriority(os.PRIO_PROCESS, self._process.pid, niceness)
            self._waiter = threading.Thread(target=self._attend, args=[self._process], daemon=True)
            self._waiter.start()

    def _attend(self, process: "subprocess.Popen[str]") -> None:
        said = process.communicate()[1].strip().splitlines()
        if process.returncode == 0:
            for line in said:
                if line.startswith("Discovered"):
                    log.info("%s", line)
        elif not self._cancelled:
            self._cancelled = True
            cause = said[-1].removeprefix("Error: ") if said else "it gave no reason."
            if process.returncode < 0:
                cause = f"{signal.strsignal(-process.returncode)}. Check the machine's free memory."
            self._on_failure(DronewatchError(f"The learner failed: {cause}"))

    def _wait(self) -> None:
        if self._waiter is not None:
            self._waiter.join()
