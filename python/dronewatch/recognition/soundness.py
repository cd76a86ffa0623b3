"""Check a stored gate's arrays, because the compiled loops that read them check nothing."""

import numpy as np

from dronewatch.core.arrays import unpack
from dronewatch.core.inference import LARGEST
from dronewatch.recognition.gates.base import Gate
from dronewatch.recognition.gates.neighbour import TOGETHER

REAL, WHOLE = (np.float32, np.float64), (np.int32, np.int64)


def sound_gate(kind: type[Gate], packed: bytes) -> Gate:
    """Raises ValueError, or whatever else NumPy makes of the file."""
    arrays = unpack(packed)
    classes, dimensions = len(arrays["counts"]), arrays["examples"].shape[-1]
    blocks, square = arrays.get("blocks", np.zeros(0, int)), (dimensions, dimensions)
    # The types, the shape and the lowest value of each.
    expected = {
        "counts": (WHOLE, (classes,), 1),
        "examples": (REAL, (arrays["counts"].sum(), dimensions), -LARGEST),
        "whitening": (REAL, square if kind.keeps_examples else (classes, *square), -LARGEST),
        "thresholds": (REAL, (classes,), 1 / LARGEST),
        "usual_threshold": (REAL, (), 1 / LARGEST),
        "rivals": (WHOLE, (classes,), 0),
        "blocks": (WHOLE, (blocks.size,), 1),
    }
    for name, array in arrays.items():
        types, shape, lowest = expected[name]
        if array.dtype not in types or array.shape != shape:
            raise ValueError(f"`{name}` is {array.dtype} of shape {array.shape}")
        if not lowest <= array.min(initial=1) <= array.max(initial=1) <= LARGEST:
            raise ValueError(f"`{name}` holds NaN, or a number that is out of range")
    starts = dimensions - len(blocks) - np.cumsum(blocks[::-1])
    if (starts < 0).any() or (starts % TOGETHER).any():
        raise ValueError("`blocks` does not fit the examples")
    gate = kind(**arrays)
    vars(gate)["packed"] = packed
    return gate
