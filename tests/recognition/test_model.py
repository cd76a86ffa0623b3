import json
import pickle
import shutil
from dataclasses import replace

import pytest

from dronewatch.errors import DronewatchError
from dronewatch.recognition.model import STARTER, Model
from dronewatch.recognition.pipeline import analyse
from dronewatch.recognition.storage import FILES, MANIFEST


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(STARTER, tmp_path / "model")


def labels(frames, model):
    return [{one.label for one in analyse(frame, model).record.detections} for frame in frames]


def test_the_starter_is_small():
    assert sum(path.stat().st_size for path in STARTER.iterdir()) < 20e6


@pytest.mark.parametrize(
    ("link", "label"),
    [
        ("elrs_flrc_1000hz", "elrs_flrc"),
        ("ocusync_video_10mhz", "ocusync_video"),
        ("flysky_afhds", "flysky"),
        ("generic_triplet_hopper", None),
    ],
)
def test_the_starter_names_or_rejects(starter, frames, link, label):
    assert labels(frames(8, link), starter).count({label}) >= 7


def test_the_starter_ignores_wifi_and_bluetooth(starter, frames):
    assert labels(frames(8, "wifi_g", "bluetooth_audio"), starter).count(set()) >= 7


def test_two_links_in_one_frame_are_both_named(starter, frames):
    found = labels(frames(8, "elrs_flrc_1000hz:snr=12", "ocusync_control_mini4:snr=28"), starter)
    assert sum(one >= {"elrs_flrc", "ocusync_control"} for one in found) >= 6


def test_a_saved_model_is_the_same_model(starter, tmp_path):
    starter.save(tmp_path / "saved")
    loaded = Model.load(tmp_path / "saved")
    assert loaded == starter != replace(starter, gate=starter.gate.with_thresholds([1] * 19, 1))
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]


def test_a_model_that_has_run_can_go_to_another_process_but_cannot_be_changed(starter, frames):
    (frame,) = frames(1, "syma_x")
    record = analyse(frame, starter).record
    assert analyse(frame, pickle.loads(pickle.dumps(starter))).record == record
    assert all(isinstance(part, tuple) for part in (starter.classes, starter.memory[0]))


@pytest.mark.parametrize("name", [MANIFEST, *FILES])
def test_a_damaged_or_missing_file_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-40])
    with pytest.raises(DronewatchError, match=f"{name} is damaged"):
        Model.load(copy)
    (copy / name).unlink()
    with pytest.raises(DronewatchError, match=f"{name}.* missing"):
        Model.load(copy)


@pytest.mark.parametrize(("version", "remedy"), [(1, "Train it again"), (99, "Upgrade")])
def test_another_format_is_refused(copy, version, remedy):
    (copy / MANIFEST).write_text(json.dumps({"format_version": version}))
    with pytest.raises(DronewatchError, match=f"format {version}.*{remedy}"):
        Model.load(copy)


def test_a_manifest_edited_on_windows_opens(copy):
    manifest = json.loads((copy / MANIFEST).read_text())
    manifest["classes"][0]["label"] = "Nachbars Drohne ü"
    text = json.dumps(manifest, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (copy / MANIFEST).write_bytes(text.encode("utf-8-sig"))
    assert Model.load(copy).classes[0].label == "Nachbars Drohne ü"
