"""Through the real UHD driver, from a simulated USRP.

DRONEWATCH_WITH_USRP names a program, `with-usrp FILE COMMAND...`, that runs the command beside a
simulated USRP on loopback, which plays the file's int16 pairs in a loop.
"""

import json
import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import sigmf

from dronewatch.simulator import Air, Transmitter

WITH_USRP = os.environ.get("DRONEWATCH_WITH_USRP")
ADDRESS = "addr=127.0.0.1,mgmt_addr=127.0.0.1"
LINK, LABEL = "elrs_flrc_500hz", "elrs_flrc"
FREQ, RATE = 2.44e9, 20e6
PATIENCE = 300
DAY = 86400
# The command runs out of our signals' reach, so a shell beside it sends SIGTERM when stdin closes.
UNTIL_STDIN_CLOSES = "bash", "-c", 'exec 3<&0; (read <&3; kill $$) >&- & exec "$@"', "bash"

pytestmark = [
    pytest.mark.slow,
    # UHD gives the simulator 20 ms to answer as it opens, which a busy machine sometimes misses.
    pytest.mark.flaky(reruns=2),
    pytest.mark.skipif(not WITH_USRP, reason="DRONEWATCH_WITH_USRP does not name a USRP simulator"),
]


@pytest.fixture(scope="module")
def python_beside_usrp(settings, tmp_path_factory):
    file = tmp_path_factory.mktemp("usrp") / "air.sc16"
    samples, _ = Air([Transmitter.parse(LINK)], rate=RATE, freq=FREQ).read(5_000_000)
    np.round(samples.view(np.float32) * 32767).astype("<i2").tofile(file)
    # Set inside, because the simulator is installed in the real home folder.
    variables = [f"{key}={value}" for key, value in settings.items()]
    return WITH_USRP, file, *UNTIL_STDIN_CLOSES, "env", *variables, sys.executable


@pytest.fixture
def start(python_beside_usrp, tmp_path):
    """Starts Python beside the USRP. Closing its stdin stops it, as does a hang."""
    started = []

    def start(*arguments):
        process = subprocess.Popen(
            [*python_beside_usrp, *arguments],
            cwd=tmp_path,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        watchdog = threading.Timer(PATIENCE, process.stdin.close)
        watchdog.start()
        started.append((process, watchdog))
        return process

    yield start
    for process, watchdog in started:
        watchdog.cancel()
        process.stdin.close()
        process.wait(PATIENCE)
        process.stdout.close()


def assert_utc(seconds):
    assert seconds == pytest.approx(time.time(), abs=DAY)


def assert_in_band(heard):
    assert FREQ - RATE / 2 <= heard["freq_low_hz"] < heard["freq_high_hz"] <= FREQ + RATE / 2


@pytest.mark.parametrize("script", ["usrp_headless.py", "usrp_live.py", "usrp_scan.py"])
def test_example_reports_the_link_and_ends_on_a_signal(start, scripts, tmp_path, script):
    process = start(scripts / script, "--address", ADDRESS)
    events = (json.loads(line) for line in process.stdout if line.startswith("{"))
    heard = next((event for event in events if event["label"] == LABEL), None)
    assert heard, f"{LABEL} was never reported"
    assert_utc(heard["time"])
    if script != "usrp_scan.py":
        assert_in_band(heard)

    process.stdin.close()
    assert process.wait(PATIENCE) == 0
    assert (tmp_path / "site").is_dir()


def test_watch_records_utc_and_absolute_frequencies(start, tmp_path):
    source, frames = f"uhd:{ADDRESS}", tmp_path / "frames.jsonl"
    process = start(
        *("-m", "dronewatch", "watch", source),
        *("--freq", str(FREQ), "--duration", "0.3", "--frames", frames),
    )
    assert LABEL in {json.loads(line)["label"] for line in process.stdout}
    assert process.wait(PATIENCE) == 0

    records = [json.loads(line) for line in frames.read_text().splitlines()]
    for record in records:
        assert record["source"] == source
        assert_utc(record["time"])
    named = [one for record in records for one in record["detections"] if one["label"] == LABEL]
    assert named
    for detection in named:
        assert_in_band(detection)


def test_a_scan_visits_each_step_and_says_where_it_was(start):
    process = start(
        *("-m", "dronewatch", "watch", f"uhd:{ADDRESS}"),
        *("--scan", "2400-2436MHz", "--scan", "863-870MHz", "--duration", "2.5", "--frames", "-"),
    )
    freqs = [round(json.loads(line)["freq_hz"], -4) for line in process.stdout]
    assert process.wait(PATIENCE) == 0
    assert list(dict.fromkeys(freqs)) == [2409e6, 2427e6, 871.8e6, 2418e6]


REFUSALS = """
import sys
from gnuradio.dronewatch.radios import Radio
from dronewatch.errors import DronewatchError

radio = Radio.open(sys.argv[1], lo_offset=11e6)
tunings = (2440, 30, None), (7e9, 30, None), (2.44e9, 90, None)
for setting, values in [(radio.set_rate, (None, 20e6)), *((radio.tune, one) for one in tunings)]:
    try:
        setting(*values)
    except DronewatchError as error:
        print(error)
"""


def test_what_the_usrp_would_coerce_is_refused(start):
    offset, megahertz, too_high, gain = start("-c", REFUSALS, f"uhd:{ADDRESS}").stdout
    assert "as in --freq 2440e6" in megahertz
    assert "from 70 to 6000 MHz, and so not to 7000 MHz" in too_high
    assert "--gain from 0 to 76" in gain
    assert "At 20 MS/s, the radio's clock of 20 MHz leaves room for an offset of 0 MHz" in offset


def test_a_recording_lands_in_its_class_and_is_valid(start, tmp_path, command):
    options = "--label", "my drone", "--out", "data", "--freq", str(FREQ), "--duration", "0.16"
    process = start("-m", "dronewatch", "record", f"uhd:{ADDRESS}", *options)
    meta = tmp_path / process.stdout.read().strip()
    assert process.wait(PATIENCE) == 0
    assert meta.parent == tmp_path / "data" / "my drone"
    sigmf.fromfile(meta).validate()
    records = command("classify", meta)
    assert_utc(records[0]["time"])
    assert LABEL in {one["label"] for record in records for one in record["detections"]}


def test_the_background_is_learned_from_the_radio(start, tmp_path, command):
    options = f"uhd:{ADDRESS}", "--freq", "2.44e9", "--rate", "40e6", "--duration", "0.11"
    process = start("-m", "dronewatch", "classes", "roof", "background", *options)
    assert process.wait(PATIENCE) == 0
    assert "ambient emitters" in command("models", tmp_path / "roof")[-1]["change"]
