import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dronewatch.core.records import Origin
from dronewatch.frames.frame import Frame
from dronewatch.frames.geometry import Geometry
from dronewatch.separation.whole_frame import WholeFrameSeparator


@given(st.floats(0.1, 10), st.floats(-50, 50))
def test_a_frame_is_one_emitter_and_min_max_scaled(scale, offset):
    ramp = np.linspace(0, 1, 32 * 32, dtype=np.float32).reshape(32, 32)
    separator = WholeFrameSeparator(Geometry(fft=32, rows=32), b"", b"")
    (view,) = separator.separate(Frame(Origin(None, 32, 32), ramp * scale + offset)).views
    assert (view.min(), view.max()) == (0, 255)
    assert np.abs(view - 255 * ramp).max() < 0.51
