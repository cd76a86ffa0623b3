import itertools

from hypothesis import given
from hypothesis import strategies as st

from dronewatch.core.bands import PRESETS, parse_bands
from dronewatch.core.records import FrameRecord
from dronewatch.events.scanning import DWELL, LONGEST_DWELL, Scan, plan


@given(st.sampled_from(list(PRESETS)), st.floats(2e6, 200e6), st.floats(0, 1))
def test_a_scan_holds_any_link_of_under_half_the_span_whole(name, rate, share):
    low, high = PRESETS[name]
    half = min(0.2 * rate, (high - low) / 2)
    centre = low + half + share * (high - low - 2 * half)
    assert min(abs(centre - freq) for freq in plan(parse_bands(name), rate)) + half < rate / 2


def stays(reaches, heard_at):
    """How many frames a radio spends at each frequency, in turn."""
    scan, visits = Scan(parse_bands("2400-2454MHz"), 20e6), []
    freq = scan.freq
    for frame in range(150):
        visits.append(freq)
        asked = scan.update(
            FrameRecord(
                None, 0, 0, time=frame / 20, freq_hz=freq, detections=[1] * (freq == heard_at)
            )
        )
        freq = asked if asked and reaches(asked) else freq
    return [(freq / 1e6, len(list(run))) for freq, run in itertools.groupby(visits)]


def test_a_scan_stays_longer_where_something_is_heard():
    found = stays(lambda _: True, 2427e6)[:6]
    assert found == [
        (2409, DWELL),
        (2427, LONGEST_DWELL),
        *((f, DWELL) for f in (2445, 2418, 2436, 2409)),
    ]


def test_a_scan_goes_on_past_a_step_that_the_radio_cannot_reach(caplog):
    assert [freq for freq, _ in stays(lambda freq: freq != 2427e6, None)[:3]] == [2409, 2445, 2418]
    assert caplog.text.count("did not report 2427 MHz") == 1
