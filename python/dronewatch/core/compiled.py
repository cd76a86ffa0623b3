"""Numba's compiler, for the inner loops."""

import functools
import logging
from collections.abc import Callable
from typing import Any

from numba import njit

log = logging.getLogger(__name__)


def compiled(**options: Any) -> Callable[[Any], Any]:
    """`njit`, with the machine code kept on disk wherever Numba finds a place for it."""

    def decorate(function: Any) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:
            _warn_of_slow_starts()
            return njit(**options)(function)

    return decorate


@functools.cache
def _warn_of_slow_starts() -> None:
    log.warning(
        "No folder can be written for compiled code, so every start takes longer. Set"
        " NUMBA_CACHE_DIR to one that can."
    )
