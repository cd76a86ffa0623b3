"""Run jobs in other processes or threads, and get their results in order."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection, wait
from multiprocessing.pool import ExceptionWithTraceback  # type: ignore[attr-defined]
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from dronewatch.errors import DronewatchError

Result = TypeVar("Result")
Inboxes = dict[Connection, deque[tuple[str, Any]]]

# Results that a worker may be ahead by, which keeps memory flat for files of any length.
LEAD = 2000
MOST_THREADS = 4


def in_parallel(jobs: Sequence[Iterable[Result]]) -> Iterator[Iterator[Result]]:
    """Each job's results. A job is lazy, and is run in a forked process."""
    count = min(len(jobs), _cores()) if len(jobs) > 1 else 1
    if count < 2 or multiprocessing.current_process().daemon:  # which may have no children
        yield from map(iter, jobs)
        return
    context = multiprocessing.get_context("fork")
    workers: dict[Connection, BaseProcess] = {}
    inboxes: Inboxes = {}
    try:
        # A forked worker has none of BLAS's or OpenMP's threads, and would wait for them for ever.
        with threadpool_limits(1), warnings.catch_warnings():
            # Python warns of those idle threads too. A program's own deserve the warning.
            if threading.active_count() == 1:
                warnings.filterwarnings("ignore", ".* is multi-threaded", DeprecationWarning)
            for number in range(count):
                inbox, outbox = context.Pipe(duplex=False)
                inboxes[inbox] = deque()
                arguments = jobs[number::count], outbox, list(inboxes)
                worker = context.Process(target=_work, args=arguments, daemon=True)
                worker.start()
                workers[inbox] = worker
                outbox.close()
        for number in range(len(jobs)):
            yield _results(list(inboxes)[number % count], inboxes, workers)
    finally:
        for process in workers.values():
            process.kill()
            process.join()


def in_threads(jobs: Iterable[Callable[[], Result]]) -> list[Result]:
    """For jobs that spend their time outside Python."""
    # A thread over a container's quota costs less than `_cores` takes to import.
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), MOST_THREADS)) as threads:
        return list(threads.map(lambda job: job(), jobs))


def start_module(module: str, *arguments: object, niceness: int) -> "subprocess.Popen[str]":
    """One of ours, in a new interpreter on one thread."""
    # Not the script's folder, where a dronewatch.py would stand in for the package.
    packages = [
        str(Path(one).absolute()) for one in sys.path if not Path(one, "dronewatch.py").exists()
    ]
    process = subprocess.Popen(
        [sys.executable, "-m", module, *map(str, arguments)],
        # GNU Radio Companion's Python may know of our packages only through sys.path.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(packages), "OMP_NUM_THREADS": "1"},
        cwd="/",  # where no file stands in for a module, as one in a copied site could
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    )
    os.setpriority(os.PRIO_PROCESS, process.pid, max(niceness, os.nice(0)))
    return process


def cause_of_exit(code: int, said: str = "") -> str:
    """The last line that a process said, or else its code in words. A negative one is a signal."""
    if code > 0 and said.strip():
        return said.strip().splitlines()[-1]
    if code == -signal.SIGKILL:
        return "it was killed. Check the machine's free memory."
    return f"{signal.strsignal(-code)}." if code < 0 else f"it ended with exit code {code}."


def _cores() -> int:
    """Those that this process may use, within a container's quota too."""
    from joblib import cpu_count  # slow to import, and one job has no need of it

    return cpu_count()


def _work(jobs: Sequence[Iterable[Any]], outbox: Connection, inherited: list[Connection]) -> None:
    # It ends with its parent, silently: by a kill, or when nobody is left to read.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for inbox in inherited:
        inbox.close()
    try:
        for job in jobs:
            for result in job:
                outbox.send(("result", result))
            outbox.send(("end", None))
    except Exception as error:
        outbox.send(("error", ExceptionWithTraceback(error, error.__traceback__)))


def _results(
    own: Connection, inboxes: Inboxes, workers: dict[Connection, BaseProcess]
) -> Iterator[Any]:
    while True:
        while not inboxes[own]:
            open_ones = [
                one for one, held in inboxes.items() if not one.closed and len(held) < LEAD
            ]
            for inbox in wait(open_ones):
                assert isinstance(inbox, Connection)
                try:
                    inboxes[inbox].append(inbox.recv())
                except EOFError:
                    inbox.close()
                    workers[inbox].join()
                    cause = cause_of_exit(workers[inbox].exitcode or 0)
                    inboxes[inbox].append(("error", DronewatchError(f"A worker died: {cause}")))
        kind, value = inboxes[own].popleft()
        if kind == "end":
            return
        if kind == "error":
            raise value
        yield value
