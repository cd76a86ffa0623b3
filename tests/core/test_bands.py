import pytest

from dronewatch.core.bands import Band, parse_bands
from dronewatch.errors import DronewatchError


@pytest.mark.parametrize(
    "text", ["2400-2420MHz", "2.4e9:2.42e9", " 2.4 GHz \N{EN DASH} 2420 mhz,", "2400000000-2.42e+9"]
)
def test_a_band_is_read_however_it_is_typed(text):
    assert parse_bands(text) == [Band(2400e6, 2420e6)]


@pytest.mark.parametrize("text", ["2400-2420", "2420-2400MHz", "2,4", "wifi", "1e999:2e999"])
def test_an_unclear_band_is_refused(text):
    with pytest.raises(DronewatchError, match="Cannot read the band"):
        parse_bands(text)
