"""Learn beside a flowgraph, in processes of low priority."""

import logging
import subprocess
import threading
import time
from collections.abc import Callable

from dronewatch.core.parallel import cause_of_exit, start_module
from dronewatch.core.pytorch import has_pytorch
from dronewatch.errors import DronewatchError
from dronewatch.site import Site

log = logging.getLogger(__name__)

NICENESS = {"discover": 5, "tune": 19}
# After a fruitless run, discovery rests this many times as long as the run took.
REST = 4
POLL, RETRY_AFTER = 0.1, 60.0  # seconds


class Learner:
    """Discovery and fine-tuning each have a process, so that the slow one delays no new class."""

    def __init__(
        self,
        site: Site,
        min_size: int,
        tune_seconds: float,
        fail: Callable[[Exception], None],
        every: int = 0,
    ) -> None:
        """It looks again after `every` so many new unknowns: by default, `min_size`.

        A failure must not end the watch, so `fail` hears only of one in the last try.
        """
        self._every = every or min_size
        self._site, self._min_size, self._fail = site, min_size, fail
        self._tune_seconds = tune_seconds if has_pytorch() else 0
        self._processes: set[subprocess.Popen[str]] = set()
        self._starting = threading.Lock()
        self._ending, self._cancelled = threading.Event(), False
        self._discovering = threading.Thread(target=self._discover, daemon=True)
        self._reported = site.history()[-1].time

    def start(self) -> None:
        self._discovering.start()
        if self._tune_seconds:
            threading.Thread(target=self._tune, daemon=True).start()

    def finish(self) -> None:
        """Learn what is left, and wait for that. Fine-tuning can wait for the next run."""
        self._ending.set()
        if self._discovering.is_alive():
            self._discovering.join()

    def cancel(self) -> None:
        """Safe at any moment, because a model is published in one transaction."""
        with self._starting:
            self._cancelled = True
            for process in self._processes:
                process.kill()
        self.finish()

    def _discover(self) -> None:
        pool, rest = self._site.pool, 0.0
        while not self._ending.wait(rest or POLL):
            rest, began = 0, time.monotonic()
            try:
                is_due = pool.unexamined >= self._every and len(pool) >= self._min_size
                if is_due and not self._learn("discover", self._min_size):
                    rest = REST * (time.monotonic() - began)
            except (DronewatchError, OSError) as error:
                log.warning("%s It is tried again in %g s.", error, rest := RETRY_AFTER)
        try:
            if pool.unexamined and len(pool) >= self._min_size:
                self._learn("discover", self._min_size)
        except (DronewatchError, OSError) as error:
            self._fail(error)

    def _tune(self) -> None:
        try:
            while not self._ending.wait(10 * POLL):
                if self._site.discoveries.untuned:
                    self._learn("tune", self._tune_seconds)
        except (DronewatchError, OSError) as error:
            log.warning("%s The monitor goes on without fine-tuning.", error)

    def _learn(self, job: str, amount: float) -> bool:
        """Whether it found a new class."""
        with self._starting:
            if self._cancelled:
                return False
            arguments = self._site.folder, job, amount
            process = start_module("dronewatch.discovery", *arguments, niceness=NICENESS[job])
            self._processes.add(process)
        found, said = process.communicate()
        with self._starting:
            self._processes.remove(process)
            self._report()
        if process.returncode and not self._cancelled:
            raise DronewatchError(f"The learner failed: {cause_of_exit(process.returncode, said)}")
        return bool(found)

    def _report(self) -> None:
        for change in self._site.history():
            if change.time > self._reported:
                self._reported = change.time
                log.info("%s", change.change)
