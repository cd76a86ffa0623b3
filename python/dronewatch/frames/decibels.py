"""Between power and decibels, in a form that a compiled loop can run on eight numbers at once.

A float's bits are nearly its logarithm, and a polynomial mends the rest.
"""

import math

import numpy as np

from dronewatch.core.compiled import compiled

_DB_PER_OCTAVE = np.float32(10 * math.log10(2))
_BIAS, _MANTISSA = np.int32(127), np.int32(23)
_FRACTION, _ONE = np.int32((1 << 23) - 1), np.int32(127 << 23)


@compiled(fastmath=True)
def to_db(power: np.float32) -> np.float32:
    """To 0.001 dB, of a positive and finite power."""
    bits = np.float32(power).view(np.int32)
    rest = np.int32(bits & _FRACTION | _ONE).view(np.float32) - np.float32(1)
    rest *= np.float32(1.43854) + rest * (
        np.float32(-0.67808) + rest * (np.float32(0.32363) - rest * np.float32(0.08409))
    )
    return (np.float32(np.int32((bits >> _MANTISSA) - _BIAS)) + rest) * _DB_PER_OCTAVE


@compiled(fastmath=True)
def to_power(level: np.float32) -> np.float32:
    """To 0.02%, of a level within 370 dB of 0."""
    octaves = np.float32(level) * (np.float32(1) / _DB_PER_OCTAVE) + np.float32(_BIAS)
    whole = np.int32(octaves)
    rest = octaves - np.float32(whole)
    gain = np.float32(1) + rest * (
        np.float32(0.69542) + rest * (np.float32(0.22631) + rest * np.float32(0.07827))
    )
    return np.int32(whole << _MANTISSA).view(np.float32) * gain
