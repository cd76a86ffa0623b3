"""Link files and transmitter specifications, good and bad."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dronewatch.errors import DronewatchError
from dronewatch.simulator import Air, Transmitter, find_link, load_links

MANUAL = (Path(__file__).parents[2] / "docs" / "simulator.md").read_text(encoding="utf-8")
EXAMPLE = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[0]


def test_the_catalogue_is_broad_and_in_the_manual():
    links = load_links().values()
    assert sum(link.kind == "drone" for link in links) >= 24
    assert len({(link.family, link.kind) for link in links}) == len({link.family for link in links})
    assert [link.name for link in links if f"`{link.name}`" not in MANUAL] == []


def test_a_link_reports_each_of_its_bands():
    low, high = find_link("droneid").bands
    assert low == pytest.approx((2395e6, 2464e6), abs=1e4)
    assert high == pytest.approx((5752e6, 5801e6), abs=1e4)


def test_the_manuals_example_plays_from_a_path(tmp_path):
    path = tmp_path / "my:link.yaml"
    path.write_text(EXAMPLE)
    _, bursts = Air([Transmitter.parse(f"{path}:snr=12")]).read(2**20)
    assert {(burst.link, burst.family) for burst in bursts} == {("my:link", "my_radio")}


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        (EXAMPLE, "", "must hold fields"),
        (EXAMPLE, "a: [", "line 1"),
        ("kind: drone", "kind: bird", "kind: Input should be 'drone' or 'ambient'"),
        ("kind: drone", "kind: drone\ncolour: red", "colour"),
        ("type: fsk", "type: morse", "morse"),
        ("baud: 250e3", "baud: 250e9", "bandwidth"),
        ("period_s: 5e-3", "period_s: 1e-3", "more than period_s"),
        ("period_s: 5e-3", "period_s: [6e-3, 5e-3]", "least, most"),
        ("period_s: 5e-3", "chance: 1", "either period_s or idle_s"),
        ("channels: 20", "channels: 200", "more than the 70 channels"),
        ("baud: 250e3", "baud: {between: [fast, 2]}", "fast"),
        ("baud: 250e3", "baud: {between: [[1], 2]}", "two numbers"),
        ("baud: 250e3", "baud: {one_of: []}", "baud"),
        ("duration_s: 1.2e-3", "duration_s: 1.2e-3\n        slot_s: 1e-3", "whole slots"),
    ],
    ids=range(14),
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, good, bad, message):
    path = tmp_path / "bad.yaml"
    path.write_text(EXAMPLE.replace(good, bad))
    with pytest.raises(DronewatchError, match=f"bad.yaml.*{message}"):
        find_link(str(path))


@pytest.mark.parametrize("name", load_links())
def test_whatever_is_drawn_is_a_valid_link_with_nothing_left_to_draw(name):
    rng = np.random.default_rng(0)
    for link in (find_link(name).drawn(rng) for _ in range(60)):
        assert link.drawn(rng) is link
        assert link.uplink is None or link.uplink in load_links()


def test_each_transmitter_draws_its_own_values_and_both_ends_share_an_anchor(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(EXAMPLE.replace("baud: 250e3", "baud: {between: [100e3, 400e3]}"))
    link, rng = find_link(str(path)), np.random.default_rng(0)
    assert link.packets[0].modulation.baud == pytest.approx(200e3)
    bauds = np.array([[one.modulation.baud for one in link.drawn(rng).packets] for _ in range(200)])
    assert np.array_equal(bauds[:, 0], bauds[:, 1])
    assert np.percentile(bauds, [0, 50, 100]) == pytest.approx([100e3, 200e3, 400e3], rel=0.1)


def test_a_bad_draw_is_named_with_its_fault(tmp_path):
    path = tmp_path / "bad.yaml"
    path.write_text(EXAMPLE.replace("period_s: 5e-3", "period_s: {one_of: [5e-3, 1e-3]}"))
    with pytest.raises(DronewatchError, match=r"drawn for bad.*more than period_s"):
        Air([Transmitter(str(path))] * 20)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(DronewatchError, match="Did you mean droneid"):
        find_link("dronid")


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.floats(-50, 90), st.floats(0, 1e3), st.floats(1e-3, 1e3))
def test_a_specification_keeps_its_numbers(snr, start, length):
    spec = f"droneid:stop={start + length}:snr={snr}:start={start}"
    assert Transmitter.parse(spec) == Transmitter("droneid", snr, start, start + length)


@pytest.mark.parametrize(
    "options", ["snr=loud", "gain=3", "snr=nan", "uplink=nan", "start=-1", "start=2:stop=1"]
)
def test_a_bad_specification_is_refused(options):
    with pytest.raises(DronewatchError, match="droneid"):
        Transmitter.parse(f"droneid:{options}")
