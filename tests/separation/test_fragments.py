import numpy as np

from dronewatch.separation.base import Emitters
from dronewatch.separation.fragments import may_be_wider

VIDEO, HOP, CUT_HOP = [0, 90, 0, 31], [95, 97, 8, 14], [120, 122, 0, 5]


def test_a_stray_hop_does_not_make_a_link_that_fills_a_narrow_view_whole():
    boxes, owners = (
        np.array([VIDEO, VIDEO, HOP, HOP, CUT_HOP, CUT_HOP]),
        np.array([0, 1, 1, 2, 2, 2]),
    )
    emitters = Emitters(np.zeros((3, 1, 1)), np.zeros(3), np.zeros(3), boxes, owners)
    assert may_be_wider(emitters, 31, 256).tolist() == [True, True, False]
    assert not may_be_wider(emitters, 256, 256).any()
