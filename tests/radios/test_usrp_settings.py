"""The choices for boards that UHD cannot simulate."""

import math

import pytest
from gnuradio.dronewatch._usrp import flat_rate, free_clock_for, with_usb_transfers
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("clock", "least", "rate"),
    [
        (100e6, 20e6, 25e6),  # N210
        (100e6, 25e6, 25e6),
        (200e6, 20e6, 20e6),  # X310
        (245.76e6, 20e6, 20.48e6),  # X410
        (20e6, 20e6, 20e6),
        (16e6, 20e6, 16e6),
    ],
)
def test_a_fixed_clock_is_divided_evenly(clock, least, rate):
    assert flat_rate(clock, least) == pytest.approx(rate)


@given(st.floats(1e6, 61.44e6))
def test_a_free_clock_is_the_fastest_that_halves_to_the_rate(rate):
    clock = free_clock_for(rate)
    assert 30.72e6 <= clock <= 61.44e6
    assert math.log2(clock / rate).is_integer()
    assert flat_rate(clock, rate) == pytest.approx(rate)


@pytest.mark.parametrize(
    ("arguments", "transfers"),
    [
        ({}, "256"),
        ({"type": "b200"}, "256"),
        ({"serial": "30AD2C5"}, "256"),
        ({"type": "b200", "num_recv_frames": "64"}, "64"),
        ({"type": "x300"}, None),
        ({"addr": "192.168.40.2"}, None),
        ({"resource": "RIO0"}, None),
    ],
)
def test_what_may_be_on_usb_gets_more_transfers_unless_they_are_given(arguments, transfers):
    assert with_usb_transfers(arguments).get("num_recv_frames") == transfers
