import json
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from host import in_a_host
from without_pytorch import WITHOUT_PYTORCH

import dronewatch
from dronewatch import DronewatchError, simulator
from dronewatch.recognition.model import STARTER, Model

pytestmark = pytest.mark.slow

ISM_FRAME = "--fft", 128, "--average", 1, "--rows", 512
LEFT_OUT = "schrader_tpms tfa_twin_plus xc0324 efergy_e2 radiohead_ask fineoffset_wh1080".split()  # noqa: SIM905


def names(record):
    return {one["label"] for one in record["detections"]} - {None}


def share_right(records):
    return np.mean([names(one) == {Path(one["source"]).parent.name} for one in records])


def test_spectrograms(command, spectrograms, tmp_path):
    command("train", spectrograms, "--out", tmp_path)
    records = command("classify", spectrograms / "test", "--model", tmp_path)
    assert share_right(records) >= 0.9
    assert {one["freq_low_hz"] for record in records for one in record["detections"]} == {None}
    assert [one.kind for one in Model.load(tmp_path).classes] == ["drone", "drone", "ambient"]

    assert "--force" in command.refuses("train", spectrograms / "train", "--out", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    command("train", spectrograms / "test", "--out", tmp_path, "--force")
    assert "data set test" in Model.load(tmp_path).provenance[0]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_without_pytorch_it_fits_the_classes_and_says_so(spectrograms, tmp_path):
    program = WITHOUT_PYTORCH + "from dronewatch.cli import main; main()"
    line = [sys.executable, "-c", program, "train", spectrograms / "train", "--out", tmp_path / "m"]
    refused = subprocess.run([*line, "--recipe", "paper"], capture_output=True, text=True)
    assert "needs PyTorch" in refused.stderr
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "PyTorch is not installed" in done.stderr
    assert Model.load(tmp_path / "m").networks == Model.load(STARTER).networks


@pytest.fixture(scope="module")
def fine_tuned(spectrograms, tmp_path_factory):
    """By a program, in an empty folder: that folder, and what was printed."""
    pytest.importorskip("torch")
    folder = tmp_path_factory.mktemp("host")
    call = f"dronewatch.train({str(spectrograms / 'train')!r}, 'whole', steps=12, seed=5)"
    return folder, in_a_host(f"import dronewatch; {call}", folder, "import torch")


def test_fine_tuning_is_silent_and_changes_nothing_global(fine_tuned):
    folder, printed = fine_tuned
    assert (printed, [one.name for one in folder.iterdir()]) == ("", ["whole"])


def test_fine_tuning_that_is_killed_goes_on_to_the_same_model(
    command, spectrograms, fine_tuned, tmp_path
):
    options = spectrograms / "train", "--steps", 12, "--seed", 5, "--out"
    checkpoint = tmp_path / "cut" / ".training" / "encoder.pt"
    eager = "import dronewatch.neural.fitting as f, dronewatch.cli as c; f.CHECKPOINT_SECONDS = 0"
    arguments = map(str, ["train", *options, tmp_path / "cut"])
    with subprocess.Popen([sys.executable, "-c", eager + "; c.main()", *arguments]) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    resumed = command.attempt("train", *options, tmp_path / "cut")
    assert "which read 36 clips" in resumed.stderr
    assert "Going on from step" in resumed.stderr

    whole, cut = Model.load(fine_tuned[0] / "whole"), Model.load(tmp_path / "cut")
    assert np.array_equal(whole.gate.examples, cut.gate.examples)
    assert whole.networks.encoder != Model.load(STARTER).networks.encoder
    assert (
        share_right(command("classify", spectrograms / "test", "--model", tmp_path / "cut")) >= 0.9
    )
    assert not checkpoint.parent.exists()


def test_empty_frames_do_not_teach_a_class(command, spectrograms, frames, tmp_path):
    dataset = shutil.copytree(spectrograms / "train", tmp_path / "set")
    (tmp_path / "quiet").mkdir()
    for seed, folder in enumerate([*dataset.iterdir(), tmp_path / "quiet"]):
        for n, frame in enumerate(frames(18, "bluetooth_audio", "wifi_g", seed=20 + seed)):
            np.save(folder / f"{n % 6}_empty_{n}.npy", frame.levels)
    command("train", dataset, "--out", tmp_path / "model")
    model = "--model", tmp_path / "model"
    assert not any(map(names, command("classify", tmp_path / "quiet", *model)))
    assert share_right(command("classify", spectrograms / "test", *model)) >= 0.9


def test_annotations_label_the_links_of_one_recording(command, recording, air, tmp_path):
    command("train", recording.parent, "--out", tmp_path / "model")
    other = simulator.write_sigmf(air("generic_triplet_hopper", seed=8), tmp_path / "other", 0.22)
    records = command("classify", other, "--model", tmp_path / "model")
    assert [names(one) for one in records].count({"generic_triplet"}) >= 3


def test_a_faulty_data_set_is_refused(tmp_path):
    def complaint():
        with pytest.raises(DronewatchError) as raised:
            dronewatch.train(tmp_path / "set", tmp_path / "model")
        return str(raised.value)

    assert "not a folder of recordings" in complaint()
    (tmp_path / "set" / "quiet").mkdir(parents=True)
    np.save(tmp_path / "set" / "quiet" / "a.npy", np.random.default_rng(0).normal(size=(64, 64)))
    assert "No signal was found in a whole frame of quiet" in complaint()
    np.save(tmp_path / "set" / "quiet" / "b.npy", np.zeros((64, 64), bool))
    assert "b.npy holds bool" in complaint()
    (tmp_path / "set" / "empty").mkdir()
    assert "empty holds no recordings" in complaint()
    assert not (tmp_path / "model").exists()
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "manifest.json").write_text("mine")
    assert "is not a model" in complaint()


@pytest.fixture(scope="module")
def real_model(command, real_data, tmp_path_factory):
    """Of the real devices that are not left out."""
    known, model = tmp_path_factory.mktemp("known"), tmp_path_factory.mktemp("model")
    for folder in kept(real_data / "ism433/train"):
        (known / folder.name).symlink_to(folder)
    command("train", known, "--out", model, *ISM_FRAME)
    return model


def kept(split):
    return [one for one in sorted(split.iterdir()) if one.name not in LEFT_OUT]


@pytest.mark.gnuradio
def test_real_devices_are_named_through_the_flowgraph(command, real_data, real_model, tmp_path):
    inputs = *kept(real_data / "ism433/test"), "--model", real_model
    command("watch", *inputs, "--frames", tmp_path / "frames")
    records = [json.loads(line) for line in (tmp_path / "frames").read_text().splitlines()]
    assert records == command("classify", *inputs)
    assert len(records) == 152
    assert share_right(records) >= 0.9


@pytest.mark.gnuradio
def test_real_devices_that_were_left_out_are_learned(command, real_data, real_model, tmp_path):
    train, test = real_data / "ism433/train", real_data / "ism433/test"
    site = "--site", tmp_path / "site"
    command("watch", *(train / name for name in LEFT_OUT), "--model", real_model, *site)

    new = command("classify", *(test / name for name in LEFT_OUT), *site)
    pairs = Counter((name, Path(one["source"]).parent.name) for one in new for name in names(one))
    learned = {pair: count for pair, count in pairs.items() if pair[0].startswith("new-")}
    names_learned = {name for name, _ in learned}
    purest = (max(n for pair, n in learned.items() if pair[0] == name) for name in names_learned)
    assert len(names_learned) >= 3
    assert sum(purest) >= 0.9 * sum(learned.values())
    assert sum(learned.values()) >= len(new) / 2
    old = command("classify", *kept(test), *site)
    assert share_right(old) >= 0.9
