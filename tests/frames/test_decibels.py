import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronewatch.frames.decibels import to_db, to_power


@given(st.floats(-150, 150))
def test_both_ways_are_as_exact_as_stated(level):
    power = 10 ** (level / 10)
    assert to_db(np.float32(power)) == pytest.approx(level, abs=0.001)
    assert to_power(np.float32(level)) == pytest.approx(power, rel=2e-4)
