from types import SimpleNamespace

import pytest

from dronewatch.core.records import EARLIEST_UTC
from dronewatch.events import clock
from dronewatch.events.clock import Clock

TRUE, TICK = 1.8e9, 0.1


class Radio:
    """A stream, and a computer whose clock is `wrong` by some seconds."""

    def __init__(self, monkeypatch, stamp=None, wrong=0.0, live=True):
        self.passed, self.wrong, self.is_stamped = 0.0, wrong, stamp is not None
        times = {"time": lambda: TRUE + self.passed + self.wrong}
        monkeypatch.setattr(
            clock, "time", SimpleNamespace(**times, monotonic=lambda: 1 + self.passed)
        )
        self.clock, self._stamp = Clock(live), stamp or 0.0
        self.counted = self.clock.read(self._stamp, 0, None)

    @property
    def error(self):
        return self.counted - TRUE - self.passed

    def play(self, seconds, share=1.0):
        """The worst error on the way."""
        errors = []
        for _ in range(round(seconds / TICK)):
            self.passed += TICK
            self.counted += TICK * share
            self._stamp += TICK * share
            self.counted += self.clock.correction(self.counted, self.is_stamped)
            errors.append(abs(self.error))
        return max(errors)

    def stamp(self, jump):
        self._stamp += jump
        self.counted = self.clock.read(self._stamp, self.counted, jump)


@pytest.fixture
def radio(monkeypatch):
    return lambda *settings, **named: Radio(monkeypatch, *settings, **named)


@pytest.mark.parametrize("wrong", [-TRUE + 30, -3600, -2, 3600])
@pytest.mark.parametrize("stamp", [None, 5.0])
def test_times_follow_a_computer_whose_clock_is_put_right(radio, wrong, stamp):
    (one := radio(stamp, wrong)).play(1)
    one.wrong = 0
    one.play(2.2)
    assert one.play(1) < 1e-3
    one.passed += 0.2
    one.stamp(0.2)  # an overflow
    assert abs(one.error) < 1e-3


def test_a_radio_that_had_its_date_from_the_wrong_computer_follows_too(radio):
    (one := radio(TRUE - 3600, -3600)).play(1)
    one.wrong = 0
    one.play(2.2)
    assert abs(one.error) < 1e-3


def test_a_radios_own_date_stands_whether_or_not_the_computer_is_put_right(radio, caplog):
    one = radio(TRUE, -TRUE + 30)
    assert one.play(5) < 1e-3
    one.wrong = 0
    assert one.play(5) < 1e-3
    assert "times follow the radio's" in caplog.text


def test_a_computers_clock_that_is_briefly_wild_changes_nothing(radio):
    (one := radio()).wrong = 1e8
    assert one.play(1.5) < 1e-3
    one.wrong = 0
    assert one.play(5) < 1e-3


@pytest.mark.parametrize("jump", [3600, 1e9, 2.0**40, -3600])
@pytest.mark.parametrize("stamp", [5.0, TRUE])
def test_a_radios_clock_that_is_briefly_wild_changes_nothing(radio, stamp, jump):
    (one := radio(stamp)).play(1)
    for step in jump, -jump:
        one.stamp(step)
        assert one.play(3) < 0.01


def test_a_wild_stamp_does_not_outlast_itself_in_a_recording(radio):
    one = radio(5.0, live=False)
    one.stamp(1e6)
    one.stamp(-1e6)
    assert abs(one.error) < 1e-3


def test_a_radio_that_is_set_to_utc_is_believed(radio):
    for live in True, False:
        (one := radio(5.0, wrong=-20, live=live)).stamp(TRUE - 5)
        assert one.error == 0


def test_samples_that_are_lost_unannounced_do_not_leave_the_time_behind(radio):
    assert radio().play(60, share=0.25) < 2.2
    (one := radio()).play(1)
    one.passed += 7  # a stall
    assert one.play(1) < 1e-3


def test_the_earliest_date_is_a_date():
    assert Clock(live=False).read(EARLIEST_UTC, 0, None) == EARLIEST_UTC
