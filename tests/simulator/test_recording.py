"""SigMF output, from the library and from the command."""

import json

import numpy as np
import pytest
import typer
from sigmf import sigmffile
from typer.testing import CliRunner

from dronewatch.cli.simulate import simulate
from dronewatch.errors import DronewatchError
from dronewatch.simulator import Air, Transmitter, load_links, write_sigmf


def make_air():
    return Air([Transmitter("generic_ofdm_narrow"), Transmitter("elrs_flrc_1000hz")], seed=3)


def run(*arguments):
    app = typer.Typer()
    app.command()(simulate)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("skipped", [0, 123_456])
def test_a_recording_is_valid_and_holds_every_burst_once(tmp_path, skipped):
    air, twin = make_air(), make_air()
    air.read(skipped)
    twin.read(skipped)
    recording = sigmffile.fromfile(write_sigmf(air, tmp_path / "air.v1", 0.11))
    recording.validate()
    samples, bursts = twin.read(2_200_000)
    assert np.array_equal(recording.read_samples(), samples)
    assert recording.get_captures()[0]["core:frequency"] == 2.44e9
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "air.v1.sigmf-data",
        "air.v1.sigmf-meta",
    ]
    for note, burst in zip(recording.get_annotations(), bursts, strict=True):
        assert note["core:label"] == burst.family
        assert note["core:freq_lower_edge"] == burst.freq_low_hz
        assert note["core:freq_upper_edge"] == burst.freq_high_hz
        assert note["core:sample_start"] == max(burst.sample_start - skipped, 0)
        stop = note["core:sample_start"] + note["core:sample_count"]
        assert stop == min(burst.sample_stop - skipped, samples.size)


def test_overwriting_must_be_asked_for(tmp_path):
    meta = write_sigmf(make_air(), tmp_path / "air", 0.001)
    with pytest.raises(DronewatchError, match="--force"):
        write_sigmf(make_air(), meta, 0.002)
    write_sigmf(make_air(), meta, 0.002, overwrite=True)
    assert (tmp_path / "air.sigmf-data").stat().st_size == 8 * 40_000


def test_an_interruption_leaves_the_folder_as_it_was(tmp_path):
    def interrupt(seconds):
        raise KeyboardInterrupt

    write_sigmf(make_air(), tmp_path / "old", 0.001)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name in "old", "new":
        with pytest.raises(KeyboardInterrupt):
            write_sigmf(make_air(), tmp_path / name, 0.002, overwrite=True, progress=interrupt)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "duration", "message"),
    [
        ("air", 0, "duration"),
        ("air", np.inf, "duration"),
        ("a/b", 1, "no folder"),
        ("", 1, "folder"),
    ],
)
def test_bad_requests_are_refused(tmp_path, name, duration, message):
    with pytest.raises(DronewatchError, match=message):
        write_sigmf(make_air(), tmp_path / name, duration)


@pytest.mark.parametrize(
    ("options", "label"),
    [
        ([], "ocusync_video"),
        (["--freq", "915e6"], "crossfire"),
        (["--link", "droneid:snr=12", "--link", "bayang", "--clutter"], "droneid"),
    ],
)
def test_the_command_records_its_links(tmp_path, options, label):
    assert run(tmp_path / "air", "--duration", 0.045, *options).exit_code == 0
    notes = json.loads((tmp_path / "air.sigmf-meta").read_text())["annotations"]
    assert label in {note["core:label"] for note in notes}


def test_the_command_lists_every_link():
    assert set(load_links()) <= set(run("--list").stdout.split())


def test_the_command_needs_somewhere_to_write():
    with pytest.raises(DronewatchError, match="--list"):
        run()
