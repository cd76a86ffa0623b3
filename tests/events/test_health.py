from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronewatch.core.records import Origin
from dronewatch.events.health import FAULTS, Health

LENGTH = 1 / 16


def changes(states):
    """Each state, and the second at which it begins."""
    runs = groupby(enumerate(states, 1), key=lambda pair: pair[1])
    return [(state, next(run)[0] * LENGTH) for state, run in runs][1:]


def after_frames(faults, tuned=lambda _: 0):
    health, states = Health(), []
    for number, fault in enumerate(faults):
        if fault == "dropped":
            health.add_drop(LENGTH)
        else:
            health.add_frame(Origin(None, 1, 1, 0, 1, 0, 1 / LENGTH, tuned(number), fault=fault))
        health.update()
        states.append(health.state)
    return changes(states)


def after_samples(shares, delays=None):
    """In each interval this share of the samples arrives."""
    health, states, arrived = Health(), [], 0
    for number, share in enumerate(shares):
        now = number * LENGTH
        if share:
            arrived = max(arrived, now + (0 if delays is None else delays[number]))
            health.pace.add(share * LENGTH, arrived)
        health.update(now - arrived)
        states.append(health.state)
    return changes(states)


@pytest.mark.parametrize("fault", ["no_signal", "stuck", "clipping"])
def test_bad_frames_raise_their_state_after_half_a_second_and_it_is_logged(fault, caplog):
    (raised, at), (cleared, cleared_at) = after_frames([fault] * 32 + [None] * 32)
    assert (raised, at, cleared) == (fault, 0.5, "listening")
    assert cleared_at == pytest.approx(3.5, abs=LENGTH)
    assert caplog.messages[0] == f"The sensor's state is {fault}. {FAULTS[fault]}"
    assert "listening again" in caplog.messages[1]


def test_a_few_bad_frames_raise_nothing_and_many_raise_one_state():
    assert after_frames(["clipping", *[None] * 4] * 100) == []
    assert [state for state, _ in after_frames(["clipping", None] * 100)] == ["clipping"]


def test_a_risen_floor_keeps_the_name_that_its_frames_give_it():
    states = after_frames([None, *["masked"] * 4, "jammed", *[None] * 32])
    assert [state for state, _ in states] == ["masked", "jammed", "listening"]


def test_a_jammed_step_of_a_scan_counts_until_it_is_found_clear_or_long_left():
    scan = ["jammed", *[None] * 63] * 3 + [None] * 64
    assert after_frames([None, *scan], lambda n: n % 64)[1:] == [("listening", 13 + 2 * LENGTH)]
    assert after_frames([None, "jammed", *[None] * 300], lambda n: n)[1][1] == 15 + 2 * LENGTH


def test_a_chain_that_drops_nearly_every_frame_is_overloaded():
    assert after_frames(["dropped"] * 40) == [("overloaded", 2)]
    assert after_frames(["dropped", None] * 100) == []


@pytest.mark.parametrize(
    ("share", "state"),
    [(0, "stalled"), (0.25, "falling_behind"), (0.95, "falling_behind"), (2, "too_fast")],
)
def test_samples_that_do_not_keep_to_the_clock(share, state):
    (raised, at), (cleared, cleared_at) = after_samples([1] * 48 + [share] * 80 + [1] * 48)
    assert (raised, cleared) == (state, "listening")
    assert 3 < at < 3 + 2.5
    assert 8 < cleared_at < 8 + 2.5


@pytest.mark.parametrize(("share", "state"), [(0.98, "falling_behind"), (1.024, "too_fast")])
def test_a_rate_that_is_slightly_wrong_shows_in_half_a_minute(share, state):
    ((raised, at),) = after_samples([share] * 1000)
    assert raised == state and at <= 31


@given(st.integers(0, 1000), st.integers(1, 20), st.booleans())
def test_jitter_and_one_hiccup_are_no_fault(seed, missed, catches_up):
    shares = [1] * 40 + [0] * missed + [1 + missed * catches_up] + [1] * 60
    delays = np.random.default_rng(seed).exponential(0.02, len(shares))
    assert after_samples(shares, delays) == []


@pytest.mark.parametrize("catches_up", [False, True])
def test_one_hiccup_is_no_slight_fault_either(catches_up):
    assert after_samples([1] * 500 + [0] * 20 + [1 + 20 * catches_up] + [1] * 500) == []


def test_stopping_ends_a_fault_in_the_log(caplog):
    (health := Health()).update(waited=2)
    health.stop()
    assert health.state == "stopped"
    assert caplog.messages[-1] == "The sensor has stopped, in the state stalled."
