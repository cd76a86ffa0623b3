import json
import re

import pytest
import yaml

from dronewatch.core import paths
from dronewatch.simulator import Air, Transmitter

pytestmark = pytest.mark.slow


def events_in(output):
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def labels(events, kind):
    return {event["label"] for event in events if event["event"] == kind}


@pytest.mark.parametrize("example", sorted(paths.EXAMPLES.glob("*.grc")), ids=lambda f: f.stem)
def test_example_compiles_with_all_of_its_blocks(scripts, example):
    # grcc leaves out a block that it cannot find, and still succeeds.
    script = (scripts / f"{example.stem}.py").read_text(encoding="utf-8")
    for block in yaml.safe_load(example.read_text(encoding="utf-8"))["blocks"]:
        start = "def snipfcn_" if block["id"] == "snippet" else "self."
        assert re.search(rf"{start}{block['name']}( = |\()", script)


def test_simulated_names_both_links_and_writes_no_file(python, scripts, tmp_path):
    events = events_in(python(scripts / "simulated.py", cwd=tmp_path))
    assert labels(events, "appeared") >= {"elrs_flrc", "ocusync_control"}
    assert labels(events, "gone") == labels(events, "appeared")
    assert not list(tmp_path.iterdir())


def test_replay_takes_its_parameters(python, scripts, tmp_path):
    recording, site = tmp_path / "air.cf32", tmp_path / "site"
    samples, _ = Air([Transmitter.parse("elrs_flrc_500hz")]).read(5_000_000)
    samples.tofile(recording)
    output = python(
        scripts / "replay.py",
        *("--recording", recording, "--rate", "20e6", "--freq", "2.44e9"),
        *("--model", paths.MODELS / "starter", "--site", site),
    )
    heard = {event["label"]: event for event in events_in(output)}["elrs_flrc"]
    assert (heard["event"], heard["source"]) == ("gone", str(recording))
    assert heard["freq_low_hz"] == pytest.approx(2.44e9, abs=10e6)
    assert site.is_dir()


def test_add_to_flowgraph_feeds_both_the_alarm_and_the_probe(python):
    *alarms, power = python(paths.EXAMPLES / "add_to_flowgraph.py").splitlines()
    assert any(alarm.startswith("Alarm: elrs_flrc") for alarm in alarms)
    assert float(power.removeprefix("Mean power:").split()[0]) > 0
