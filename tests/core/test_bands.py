import pytest

from dronewatch.core.bands import PRESETS, Band, parse_bands
from dronewatch.errors import DronewatchError
from dronewatch.simulator.catalogue import load_links


@pytest.mark.parametrize(
    "text", ["2400-2420MHz", "2.4e9:2.42e9", " 2.4 GHz \N{EN DASH} 2420 mhz,", "2400000000-2.42e+9"]
)
def test_a_band_is_read_however_it_is_typed(text):
    assert parse_bands(text) == [Band(2400e6, 2420e6)]


@pytest.mark.parametrize("text", ["2400-2420", "2420-2400MHz", "2,4", "wifi", "1e999:2e999"])
def test_an_unclear_band_is_refused(text):
    with pytest.raises(DronewatchError, match="Cannot read the band"):
        parse_bands(text)


@pytest.mark.parametrize(
    ("name", "lowest", "highest", "width"),
    [
        ("433", 423.5, 438, 0.5),
        ("868", 860.168, 885.908, 0.26),
        ("915", 902.168, 927.908, 0.26),
        ("1.2", 1080, 1360, 20),
        ("2.4", 2399.5, 2477.5, 10),
        ("5.3", 5362, 5621, 27),
        ("5.8", 5645, 5945, 20),
    ],
)
def test_a_named_band_holds_its_outermost_channels_whole(name, lowest, highest, width):
    ((low, high),) = parse_bands(name)
    assert low / 1e6 <= lowest - width / 2
    assert high / 1e6 >= highest + width / 2


def test_every_channel_of_a_simulated_drone_is_in_a_named_band():
    outside = {
        (link.name, centre)
        for link in load_links().values()
        for centre in link.centres_hz
        if link.kind == "drone"
        and not any(
            low <= centre - link.bandwidth_hz / 2 and centre + link.bandwidth_hz / 2 <= high
            for low, high in PRESETS.values()
        )
    }
    assert not outside
