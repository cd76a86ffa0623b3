"""Show long work: a bar on a terminal, and a line now and then in a log."""

import logging
import sys
import time
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

log = logging.getLogger(__name__)

Item = TypeVar("Item")
LOG_EVERY = 20.0
# The command line turns them on. The library alone prints nothing.
DRAW_BARS = ContextVar("DRAW_BARS", default=False)


def shown(items: Sequence[Item], doing: str) -> Iterator[Item]:
    if DRAW_BARS.get() and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        yield from track(items, doing, console=Console(stderr=True), transient=True)
        return
    began = logged = time.monotonic()
    for done, item in enumerate(items):
        if (now := time.monotonic()) - logged > LOG_EVERY:
            logged, left = now, (now - began) / done * (len(items) - done)
            log.info("%s: %d of %d, about %.0f s left.", doing, done, len(items), left)
        yield item
