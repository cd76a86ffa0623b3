"""Let Python remember a block's thread between calls.

GNU Radio's threads are not Python's. For each call from one, Python maps a new stack and then
forgets it, with all that is local to the thread. That happens some forty times a frame.
"""

import ctypes
import threading

_local = threading.local()


def remember_thread() -> None:
    if not hasattr(_local, "token"):
        _local.token = ctypes.pythonapi.PyGILState_Ensure()


def forget_thread() -> None:
    """In any other thread, it does nothing."""
    if hasattr(_local, "token"):
        ctypes.pythonapi.PyGILState_Release(vars(_local).pop("token"))
