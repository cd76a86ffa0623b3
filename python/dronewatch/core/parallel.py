"""Spread files over the cores, and get their results in order, as they come."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from dronewatch.errors import DronewatchError

Result = TypeVar("Result")

# Results that a worker may be ahead by, which keeps memory flat for files of any length.
LEAD = 2000


def spread(jobs: Sequence[Iterable[Result]]) -> Iterator[Iterator[Result]]:
    """Each job's results. A job is lazy, and is run in a forked process."""
    count = min(len(jobs), len(os.sched_getaffinity(0)))
    if count < 2:
        yield from map(iter, jobs)
        return
    context, workers = multiprocessing.get_context("fork"), []
    inboxes: dict[Connection, deque[tuple[str, Any]]] = {}
    try:
        for number in range(count):
            inbox, outbox = context.Pipe(duplex=False)
            inboxes[inbox] = deque()
            arguments = jobs[number::count], outbox, list(inboxes)
            workers.append(context.Process(target=_work, args=arguments, daemon=True))
            workers[-1].start()
            outbox.close()
        for number in range(len(jobs)):
            yield _results(list(inboxes)[number % count], inboxes)
    finally:
        for worker in workers:
            worker.kill()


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
    except (DronewatchError, OSError) as error:
        outbox.send(("error", error))


def _results(own: Connection, inboxes: dict[Connection, deque[tuple[str, Any]]]) -> Iterator[Any]:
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
                    died = DronewatchError("A worker died. Check the machine's free memory.")
                    inboxes[inbox].append(("error", died))
        kind, value = inboxes[own].popleft()
        if kind == "end":
            return
        if kind == "error":
            raise value
        yield value
