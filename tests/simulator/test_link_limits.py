"""Link files that would take all the time or memory there is, or say a thing twice."""

import pytest

from dronewatch.errors import DronewatchError
from dronewatch.simulator.catalogue import find_link

LINK = """
family: mine
kind: drone
channels: [2.44e9]
rhythms:
  - period_s: 0.01
    packets: [{modulation: {type: ook, chip_rate: 1e4}, duration_s: 1e-3}]
"""
DOUBLINGS = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)
)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("uplink: " + "[" * 5000 + "]" * 5000, "levels deep"),
        ("hopping: &self [*self]", "levels deep"),
        (DOUBLINGS, "20,000 values"),
        ("#" * 100_000, "longer than"),
        ("kind: ambient", "line 8 gives kind a second time"),
        ("description: 2024-13-01", "month must be"),
        ("partly_seen: !!bool perhaps", "line 8 has a tag"),
        (
            "  - {idle_s: 1, packets: [{modulation: {type: ook, chip_rate: 1e8}, duration_s: .2}]}",
            "too long for so wide",
        ),
        ("hopping: {every: 1000000000}", "hopping.every"),
    ],
    ids=lambda text: text[:12],
)
def test_refusals(tmp_path, more, words):
    (path := tmp_path / "mine.yaml").write_text(LINK)
    assert find_link(str(path)).family == "mine"
    path.write_text(LINK + more)
    with pytest.raises(DronewatchError, match=words):
        find_link(str(path))
