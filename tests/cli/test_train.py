import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from dronewatch import simulator
from dronewatch.model import Model

ISM_FRAME = "--fft", 128, "--average", 1, "--rows", 512
LEFT_OUT = "schrader_tpms tfa_twin_plus xc0324 efergy_e2 radiohead_ask fineoffset_wh1080".split()  # noqa: SIM905


def names(record):
    return {one["label"] for one in record["detections"]} - {None}


def share_right(records):
    return np.mean([names(one) == {Path(one["source"]).parent.name} for one in records])


@pytest.fixture(scope="module")
def spectrograms(frames, tmp_path_factory):
    """Two links under the same Bluetooth, saved with differing scales, and tested on other air."""
    root, rng = tmp_path_factory.mktemp("spectrograms"), np.random.default_rng(0)
    for split, seeds in ("train", range(6)), ("test", [9, 10]):
        for label, link in ("<b>ü & co", "generic_ofdm_narrow"), ("two", "generic_triplet_hopper"):
            (root / split / label).mkdir(parents=True)
            for seed in seeds:
                for n, frame in enumerate(frames(3, link, "bluetooth_audio:snr=10", seed=seed)):
                    image = frame.levels * rng.uniform(2, 4) + rng.uniform(60, 80)
                    np.save(
                        root / split / label / f"{seed}_{n}.npy",
                        image.clip(0, 255).astype(np.uint8),
                    )
    return root


def test_spectrograms(command, spectrograms, tmp_path):
    command("train", spectrograms / "train", "--out", tmp_path)
    records = command("classify", spectrograms / "test", "--model", tmp_path)
    assert share_right(records) >= 0.9
    assert {one["freq_low_hz"] for record in records for one in record["detections"]} == {None}
    assert [one.kind for one in Model.load(tmp_path).classes] == ["drone", "drone", "ambient"]

    assert "--force" in command.refuses("train", spectrograms / "train", "--out", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    command("train", spectrograms / "test", "--out", tmp_path, "--force")
    assert "data set test" in Model.load(tmp_path).provenance[0]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_annotations_label_the_links_of_one_recording(command, recording, air, tmp_path):
    command("train", recording.parent, "--out", tmp_path / "model")
    other = simulator.write_sigmf(air("generic_triplet_hopper", seed=8), tmp_path / "other", 0.22)
    records = command("classify", other, "--model", tmp_path / "model")
    assert [names(one) for one in records].count({"generic_triplet"}) >= 3


def test_a_faulty_data_set_is_refused(command, tmp_path):
    def complaint():
        return command.refuses("train", tmp_path / "set", "--out", tmp_path / "model")

    assert "not a folder of recordings" in complaint()
    (tmp_path / "set" / "quiet").mkdir(parents=True)
    np.save(tmp_path / "set" / "quiet" / "a.npy", np.random.default_rng(0).normal(size=(64, 64)))
    assert "No signal was found in a whole frame of quiet" in complaint()
    np.save(tmp_path / "set" / "quiet" / "b.npy", np.zeros((64, 64), complex))
    assert "b.npy holds complex128" in complaint()
    (tmp_path / "set" / "empty").mkdir()
    assert "empty holds no recordings" in complaint()
    assert not (tmp_path / "model").exists()


def test_real_devices_are_named_through_the_flowgraph(command, real_data, tmp_path):
    command("train", real_data / "ism433/train", "--out", tmp_path / "model", *ISM_FRAME)
    inputs = real_data / "ism433/test", "--model", tmp_path / "model"
    command("watch", *inputs, "--frames", tmp_path / "frames")
    records = [json.loads(line) for line in (tmp_path / "frames").read_text().splitlines()]
    assert records == command("classify", *inputs)
    assert len(records) == 217
    assert share_right(records) >= 0.9


def test_real_devices_that_were_left_out_are_learned(command, real_data, tmp_path):
    train, test = real_data / "ism433/train", real_data / "ism433/test"
    (tmp_path / "known").mkdir()
    for folder in train.iterdir():
        if folder.name not in LEFT_OUT:
            (tmp_path / "known" / folder.name).symlink_to(folder)
    command("train", tmp_path / "known", "--out", tmp_path / "model", *ISM_FRAME)
    site = "--site", tmp_path / "site"
    command("watch", *(train / name for name in LEFT_OUT), "--model", tmp_path / "model", *site)

    new = command("classify", *(test / name for name in LEFT_OUT), *site)
    pairs = Counter((name, Path(one["source"]).parent.name) for one in new for name in names(one))
    learned = {pair: count for pair, count in pairs.items() if pair[0].startswith("new-")}
    assert len({name for name, _ in learned}) == len(learned) >= 2
    assert sum(learned.values()) >= len(new) / 2
    old = command("classify", *(test / one.name for one in (tmp_path / "known").iterdir()), *site)
    assert share_right(old) >= 0.9
