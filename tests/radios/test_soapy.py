"""Through the real gr-soapy and SoapySDR, from the drivers in soapy_radios.cpp."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pmt
import pytest
from gnuradio import blocks, dronewatch, gr

from dronewatch.cli.receiving import Tuning
from dronewatch.errors import DronewatchError

PREFIX = Path(gr.prefix())

pytestmark = pytest.mark.skipif(
    not (shutil.which("c++") and (PREFIX / "include/SoapySDR").is_dir()),
    reason="there is no C++ compiler, or SoapySDR's headers are missing",
)


@pytest.fixture(scope="module")
def drivers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("soapy")
    source = Path(__file__).with_name("soapy_radios.cpp")
    paths = f"-I{PREFIX}/include", f"-L{PREFIX}/lib"
    line = ["c++", "-shared", "-fPIC", *paths, source, "-lSoapySDR", "-o", folder / "radios.so"]
    subprocess.run(line, check=True)
    return folder


@pytest.fixture
def open_radio(drivers, monkeypatch):
    # The other root keeps the installed drivers, and so any real radio, out of it.
    monkeypatch.setenv("SOAPY_SDR_ROOT", str(drivers))
    monkeypatch.setenv("SOAPY_SDR_PLUGIN_PATH", str(drivers))
    monkeypatch.setattr("dronewatch.cli.receiving.import_blocks", lambda: dronewatch)

    def open_radio(driver, **options):
        settings = {"rate": None, "freq": 915e6, "gain": 30, "antenna": None, "lo_offset": 0}
        return Tuning(f"soapy:driver={driver}", **settings | options).open(20e6)

    return open_radio


@pytest.mark.parametrize(
    ("driver", "rate", "bandwidth"),
    [("hackrf", 20e6, 20e6), ("airspy", 10e6, 0), ("plutosdr", 4e6, 4e6), ("rtlsdr", 2.4e6, 2.4e6)],
)
def test_a_radio_opens_at_a_rate_that_it_delivers(open_radio, caplog, driver, rate, bandwidth):
    radio, _ = open_radio(driver)
    assert (radio.rate, radio.freq, radio.bandwidth) == (rate, 915e6, bandwidth)
    assert radio.block.get_sample_rate(0) == rate
    assert (radio.block.get_gain_mode(0), radio.block.get_gain(0)) == (False, 30)
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_a_rate_that_is_nearly_right_is_taken_for_what_it_is(open_radio):
    assert open_radio("hackrf", rate=19.2e6)[0].rate == 19e6


def test_a_rate_over_what_usb_carries_is_a_warning(open_radio, caplog):
    assert open_radio("plutosdr", rate=6e6)[0].rate == 6e6
    assert "loses samples above 4 MS/s" in caplog.text


def test_the_filter_is_widened_for_an_offset(open_radio):
    assert open_radio("lime", rate=10e6, lo_offset=-6e6)[0].bandwidth == 22e6


@pytest.mark.parametrize(
    ("driver", "options", "advice"),
    [
        ("", {}, "as in soapy:driver=hackrf"),
        ("airspy", {"rate": 20e6}, "nearest is --rate 10e6"),
        ("hackrf", {"freq": 2440}, "--freq 2440e6"),
        ("hackrf", {"freq": 5.8}, "--freq 5.8e9"),
        ("airspy", {"freq": 2.44e9}, "from 24 to 1800 MHz, and so not to 2440 MHz"),
        ("rtlsdr", {"freq": None, "scan": ["868", "2.4"]}, "to 1764 MHz, and so not to 24"),
        ("plutosdr", {"freq": 5.8e9}, "asked for 5800 MHz, and went to 100"),
        ("hackrf", {"gain": 46}, "--gain from 0 to 45"),
        ("hackrf", {"gain": float("nan")}, "--gain from 0 to 45"),
        ("hackrf", {"antenna": "RX2"}, r"antennas are: \[RX\]"),
        ("hackrf", {"lo_offset": 1e6}, "hackrf driver has no offset tuning"),
        ("lime", {"lo_offset": 11e6}, "filter of 40 MHz leaves room for an offset of 10 MHz"),
        ("lime", {"lo_offset": float("inf")}, "no frequency"),
    ],
)
def test_what_a_radio_cannot_do_is_refused(open_radio, driver, options, advice):
    with pytest.raises(DronewatchError, match=advice):
        open_radio(driver, **options)


def test_a_scan_steps_by_the_filter_where_that_is_narrower(open_radio, caplog):
    _, scanner = open_radio("lime", rate=60e6, freq=None, scan=["2400-2472MHz"])
    assert scanner.scan.plan == [2418e6, 2454e6, 2436e6]
    assert "passes only the middle 40 MHz" in caplog.text


class Retuner(gr.sync_block):
    """Sends a command at the first frequency tag, and ends at the second."""

    def __init__(self, send):
        super().__init__("retuner", [np.complex64], None)
        self.send, self.freqs = send, []

    def work(self, inputs, _):
        for tag in self.get_tags_in_window(0, 0, len(inputs[0]), pmt.intern("rx_freq")):
            self.freqs.append(pmt.to_double(tag.value))
            self.send()
        return len(inputs[0]) if len(self.freqs) < 2 else int(gr.WORK_DONE)


def test_a_scans_step_is_marked_in_the_stream_and_keeps_the_filter(open_radio):
    radio, scanner = open_radio("hackrf", freq=None, scan=["2400-2436MHz"])
    port = pmt.intern(radio.command_port)
    retuner = Retuner(lambda: radio.block.to_basic_block()._post(port, scanner.command(2427e6)))
    graph = gr.top_block()
    graph.connect(radio.block, blocks.head(gr.sizeof_gr_complex, 10**8), retuner)
    graph.run()
    assert retuner.freqs[:2] == [2409e6, 2427e6]
    assert radio.block.get_bandwidth(0) == 20e6


def test_the_drivers_buffers_lengthen_the_settling_time(open_radio):
    assert open_radio("hackrf")[0].latency == pytest.approx(0.013, abs=0.001)


def test_a_scan_is_refused_where_gr_soapy_marks_nothing(monkeypatch):
    monkeypatch.setattr(gr, "minor_version", lambda: "1")
    with pytest.raises(DronewatchError, match=r"3\.10\.5 or newer"):
        dronewatch.scanner("2.4", 20e6, "soapy")
