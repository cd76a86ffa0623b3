"""Discoveries' part on the pool. It takes seconds to make, so a page gets the last one made.

A process makes it. A thread would hold up the pages, and keep hundreds of megabytes afterwards.
"""

import os
import subprocess
import threading
import time
from typing import NamedTuple

from dronewatch.core.parallel import cause_of_exit, start_module
from dronewatch.site import Site

WORKER = "dronewatch.console.pool_worker"
# Over the console's. At the lowest priority it would starve on a busy machine, also while it has
# the site's database open.
NICENESS = 5
# Times as long as the last one took. A new model is soon due, since it turns the buttons off.
REST, REST_FOR_A_MODEL = 10, 1


class Drawn(NamedTuple):
    version: int
    pooled: int
    time: float  # at which it was begun
    html: str = ""
    error: str = ""


class PoolPart:
    def __init__(self, site: Site) -> None:
        self._site, self._turn = site, threading.Lock()
        self._latest: Drawn | None = None
        self._worker: subprocess.Popen[str] | None = None
        self._ended_at = self._took = 0.0

    def latest(self) -> Drawn | None:
        """At once. Only this starts the next, so nothing is made while nobody looks."""
        with self._turn:
            if not self._worker and self._is_due():
                self._start()
            return self._latest

    def is_current(self, drawn: Drawn) -> bool:
        return (drawn.version, drawn.pooled) == (self._site.version, len(self._site.pool))

    def close(self) -> None:
        with self._turn:
            if self._worker:
                self._worker.kill()

    def _is_due(self) -> bool:
        if not (last := self._latest):
            return True
        rest = REST if last.version == self._site.version else REST_FOR_A_MODEL
        is_rested = time.monotonic() - self._ended_at >= rest * self._took
        return is_rested and (bool(last.error) or not self.is_current(last))

    def _start(self) -> None:
        begun = Drawn(self._site.version, len(self._site.pool), time.time())
        self._worker = start_module(WORKER, self._site.folder, niceness=os.nice(0) + NICENESS)
        threading.Thread(target=self._collect, args=[self._worker, begun], daemon=True).start()

    def _collect(self, worker: "subprocess.Popen[str]", begun: Drawn) -> None:
        began = time.monotonic()
        html, said = worker.communicate()
        if code := worker.returncode:
            drawn = begun._replace(error=cause_of_exit(code, said))
        else:
            drawn = begun._replace(html=html.strip())
        with self._turn:
            self._worker, self._latest, self._ended_at = None, drawn, time.monotonic()
            self._took = self._ended_at - began
