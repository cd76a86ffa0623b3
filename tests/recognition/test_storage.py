"""A model's folder as an accident, an editor or a stranger leaves it."""

import io
import json
import os
import shutil
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from small_model import resigned, shrunk

from dronewatch import DronewatchError, Model
from dronewatch.core.arrays import pack, unpack
from dronewatch.recognition.storage import FILES, MANIFEST
from dronewatch.training.train import check_out

PAPER_MODEL = Path(__file__).parents[1] / "released" / "paper-model-format-3"


@pytest.fixture(scope="module")
def small(starter):
    return shrunk(starter)


@pytest.fixture
def folder(small, tmp_path):
    small.save(tmp_path / "model")
    return tmp_path / "model"


def relabel(folder, *labels):
    manifest = json.loads((folder / MANIFEST).read_text())
    for link, label in zip(manifest["classes"], labels, strict=False):
        link["label"] = label
    (folder / MANIFEST).write_text(json.dumps(manifest))


@pytest.mark.parametrize("is_first", [True, False])
def test_a_save_that_is_killed_at_any_step_leaves_a_whole_model(small, tmp_path, is_first):
    """A copy before each call that changes the disk is what a kill would leave."""
    (out := tmp_path / "out").mkdir()
    old, left = None if is_first else small, []
    new = replace(small, provenance=["New."], memory=small.memory[::-1])
    new = replace(new, gate=new.gate.with_thresholds([2] * 3, 2))
    if old:
        old.save(out)

    def copying(call):
        def copy_first(*arguments, **options):
            left.append(tmp_path / str(len(left)))
            shutil.copytree(out, left[-1], copy_function=os.link)
            return call(*arguments, **options)

        return copy_first

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in (os, "fsync"), (Path, "rename"), (Path, "replace"), (Path, "rmdir"):
            patch.setattr(owner, name, copying(getattr(owner, name)))
        new.save(out, replace=True)
    found = [
        Model.load(one) if any(one.glob("[!.]*")) or any(one.glob(".r*")) else None for one in left
    ]
    assert found == [old] * found.count(old) + [new] * found.count(new)
    assert old in found and new in found
    for one in left[2], left[-4]:
        check_out(one, force=True)
        small.save(one, replace=True)
        assert {path.name for path in one.iterdir()} == {MANIFEST, *FILES}
        assert Model.load(one) == small


def test_a_full_disk_spares_the_old_model(small, folder, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(DronewatchError, match="No space"):
        replace(small, provenance=["New."]).save(folder, replace=True)
    assert {path.name for path in folder.iterdir()} == {MANIFEST, *FILES}
    assert Model.load(folder) == small


@pytest.mark.parametrize("name", [one for one in FILES if one.endswith(".onnx")])
@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_network_cannot_read_another_file(folder, tmp_path, monkeypatch, name, is_absolute):
    onnx = pytest.importorskip("onnx")
    network, outside = onnx.load(folder / name), tmp_path / "outside.bin"
    tensor = max(network.graph.initializer, key=lambda one: len(one.raw_data))
    outside.write_bytes(tensor.raw_data)
    onnx.external_data_helper.set_external_data(
        tensor, str(outside) if is_absolute else outside.name
    )
    tensor.ClearField("raw_data")
    resigned(folder, name, network.SerializeToString())
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DronewatchError, match=f"{name} is damaged: it refers to another file"):
        Model.load(folder)


@pytest.mark.parametrize("name", [MANIFEST, "gate.npz"])
def test_a_link_may_lead_to_the_folder_but_not_out_of_it(small, folder, tmp_path, name):
    (tmp_path / "current").symlink_to(folder)
    assert Model.load(tmp_path / "current") == small
    (folder / name).symlink_to((folder / name).rename(tmp_path / name))
    with pytest.raises(DronewatchError, match="leads out of the model's folder"):
        Model.load(folder)


@pytest.mark.parametrize(
    ("key", "change", "complaint"),
    [
        ("counts", lambda _: np.array([{}]), "Object arrays"),
        ("counts", lambda counts: counts + 1, "`examples` is float32 of shape"),
        ("counts", lambda counts: counts * [0, 2, 1], "`counts` holds"),
        ("thresholds", lambda each: each * np.nan, "`thresholds` holds NaN"),
        ("thresholds", lambda each: each * 0, "out of range"),
        ("whitening", lambda square: square[1:], "`whitening` is"),
        ("blocks", lambda blocks: blocks + 1, "`blocks` does not fit"),
        ("examples", lambda _: np.zeros(5_000_000, "f4"), "unpacks to far more"),
    ],
)
def test_an_unsound_gate_is_refused(folder, key, change, complaint):
    arrays = unpack((folder / "gate.npz").read_bytes())
    resigned(folder, "gate.npz", pack(arrays | {key: change(arrays[key])}))
    with pytest.raises(DronewatchError, match=f"gate.npz is damaged: .*{complaint}"):
        Model.load(folder)


def test_what_is_past_a_limit_is_refused_unread(small, folder):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("views.npy", b"")
    resigned(folder, "memory.npz", packed.getvalue())
    with pytest.raises(DronewatchError, match="not packed as NumPy packs"):
        Model.load(folder)
    for name, limit in ("encoder.onnx", 2000), (MANIFEST, 50):
        os.truncate(folder / name, 10**10)
        with pytest.raises(DronewatchError, match=f"{name} is damaged: it is over {limit} MB"):
            Model.load(folder)
    for view in zlib.compress(bytes(65 * 5000)), small.memory[0][0][:30], b"no view":
        with pytest.raises(DronewatchError, match=r"view .* is damaged"):
            small.embed_stored([view])


def test_files_of_two_models_are_refused(small, tmp_path):
    networks = small.networks
    for number, (change, complaint) in enumerate(
        [
            ({"reads_iq": False}, "embeddings are not those of the gate"),
            ({"encoder": networks.grouper}, "A network of the model failed"),
            ({"grouper": b""}, "a network that its recipe needs is empty"),
        ]
    ):
        replace(small, networks=replace(networks, **change)).save(tmp_path / str(number))
        with pytest.raises(DronewatchError, match=complaint):
            Model.load(tmp_path / str(number))


@pytest.mark.parametrize(
    ("labels", "complaint"),
    [(["a\x1b[31m"], "printable"), (["Unknown"], "kept for unnamed"), (["a", " a"], "of its own")],
)
def test_a_manifest_cannot_bring_in_a_bad_name(folder, labels, complaint):
    relabel(folder, *labels)
    with pytest.raises(DronewatchError, match=f"{MANIFEST} is damaged: classes.*{complaint}"):
        Model.load(folder)


@pytest.mark.parametrize(
    ("stored", "opened"),
    [
        (["unknown", "a\x1bb\nc"], ["unknown-1", "a?b c"]),
        (["a", "a "], ["a", "a-1"]),
        (["x" * 200, " "], ["x" * 100, "-1"]),
    ],
)
def test_a_released_model_with_bad_names_still_opens(tmp_path, stored, opened):
    relabel(copy := shutil.copytree(PAPER_MODEL, tmp_path / "model"), *stored)
    assert [one.label for one in Model.load(copy).classes] == opened
