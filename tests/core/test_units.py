import pytest

from dronewatch.core.units import hertz
from dronewatch.errors import DronewatchError


@pytest.mark.parametrize(
    "written",
    ["20M", "20m", "20e6", "20_000_000", "20 MS/s", "20Msps", "20MSa/s", "20000k", ".02GHz", 20e6],
)
def test_one_rate_in_many_forms(written):
    assert hertz(written) == 20e6


def test_a_prefix_adds_no_rounding_error():
    assert hertz("1.001M") == 1.001e6 and hertz("-5.01 MHz") == -5.01e6


@pytest.mark.parametrize("written", ["", "M", "2,4G", "20MM", "20 Mbps"])
def test_anything_else_is_refused_with_an_example(written):
    with pytest.raises(DronewatchError, match="20e6"):
        hertz(written)
