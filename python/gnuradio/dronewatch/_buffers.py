"""GNU Radio's buffers as arrays, with no copy."""

import ctypes
from types import SimpleNamespace
from typing import Any

import numpy as np

_address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def as_array(capsule: Any, item: np.dtype, count: int) -> np.ndarray:
    """It is good only until the call that brought the capsule returns."""
    interface = {
        "data": (_address(capsule, None), False),
        "typestr": item.base.str,
        "shape": (count, *item.shape),
        "version": 3,
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))
