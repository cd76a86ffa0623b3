"""Data sets as people divide, name and copy them."""

import re
import shutil

import numpy as np
import pytest

from dronewatch import DronewatchError, train
from dronewatch.evaluation.splits import split_dataset
from dronewatch.recordings import Hints
from dronewatch.training.digests import content_digests
from dronewatch.training.labels import find_held_out, find_labelled


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def listed(items):
    return sorted(f"{labels}:{path.stem}" for path, labels in items)


@pytest.mark.parametrize(
    "layout",
    ["{part}/{label}", "{label}/{part}", "unpacked/{part}/{label}", "{part}/{part}/{label}"],
)
@pytest.mark.parametrize(
    "parts",
    [
        ["train", "test"],
        ["train", "valid"],
        ["tr", "te"],
        ["Training Set", "Testing Set", "Validation"],
        ["TRAIN", "DEV"],
        ["1_train_data", "3_hold-out", "2_val"],
        ["trainset", "evalset"],
        ["rf_train2024", "rf_test2024"],
        ["train_indoor", "test_outdoor"],
        ["TrainIQ", "IQTest"],
        ["train", "test_noisy"],
        ["train_val", "tests"],
    ],
)
def test_a_part_is_never_a_class(tmp_path, layout, parts):
    if layout.count("part") > 1 and any(re.search("rf_|door|IQ|noisy", one) for one in parts):
        layout = "{part}/{label}"  # alone, such a name is a class's
    for number, part in enumerate(parts):
        make(tmp_path, *(f"{layout.format(part=part, label=one)}/{number}.npy" for one in "ab"))
    assert listed(find_labelled(tmp_path, Hints())) == ["a:0", "b:0"]
    assert listed(find_held_out(tmp_path, Hints())) == ["a:1", "b:1"]


def test_folds_that_are_divided_themselves_are_read_one_at_a_time(tmp_path):
    make(tmp_path, "fold_0/train/a/0.npy", "fold_0/test/a/1.npy")
    assert listed(find_held_out(tmp_path, Hints())) == ["a:1"]
    make(tmp_path, "fold_1/train/a/1.npy", "fold_1/test/a/0.npy")
    with pytest.raises(DronewatchError, match="Name one fold"):
        find_labelled(tmp_path, Hints())


def test_seen_and_unseen_hold_classes(tmp_path):
    make(tmp_path, "seen/a/0.npy", "unseen/b/1.npy")
    assert listed(find_labelled(tmp_path, Hints())) == ["a:0", "b:1"]


def test_a_class_or_a_recording_may_have_such_a_word_in_its_name(tmp_path):
    make(tmp_path, "dev_board/test/0.npy", "test rig/flight/1.npy", "trainer/2.npy")
    assert listed(find_labelled(tmp_path, Hints())) == ["dev_board:0", "test rig:1", "trainer:2"]
    assert find_held_out(tmp_path, Hints()) == []


def test_known_and_unknown_may_group_a_tests_classes(tmp_path):
    make(
        tmp_path,
        "train/a/0.npy",
        "test/known/a/1.npy",
        "test/unknown/b/2.npy",
        "test/unknown/3.npy",
    )
    assert listed(find_held_out(tmp_path, Hints())) == ["a:1", "b:2", "unknown:3"]


def test_without_a_part_for_testing_the_recordings_are_split(tmp_path):
    make(tmp_path, *(f"fold{n % 2}/{one}/{n}.npy" for one in "ab" for n in range(3)))
    split = split_dataset(tmp_path, Hints(), [], 0)
    assert [sorted(one.labels for one in part) for part in split[:2]] == [[*"aabb"], [*"ab"]]


@pytest.mark.parametrize(
    ("names", "complaint"),
    [
        (["a/0.npy", "test/a/0.npy"], "test is named like a part .*a like a class"),
        (["a_train/0.npy", "a_test/0.npy", "b_train/0.npy", "b_test/0.npy"], "like a part"),
        (["2.4/train/a/0.npy", "2.4/test/a/1.npy", "5.8/train/a/2.npy"], r"may be a or 2\.4"),
        (["train/0.npy", "val/0.npy"], "has no label"),
        (["val/a/0.npy", "test/a/0.npy"], "none for training"),
        (["a/0.jpg", "b/0.PNG"], r"Pictures such as 0\."),
        (["a/0.npy", "b/0.png"], r"b holds no recordings\. Pictures"),
        (["a/0.npy", "Unknown/0.npy"], "Unknown/0.npy: The name 'Unknown' is kept"),
        (["new-3/0.npy"], "is kept for unnamed"),
        (["a\x1b[31m/0.npy"], "printable characters"),
        ([f"{'x' * 101}/0.npy"], "1 to 100"),
    ],
)
def test_what_cannot_be_trained_on_is_refused(tmp_path, names, complaint):
    make(tmp_path, *names)
    with pytest.raises(DronewatchError, match=complaint):
        train(tmp_path)


def test_folders_names_are_tidied_and_a_test_may_hold_unknowns(tmp_path):
    make(tmp_path, "Background /0.npy", "Zoe\N{COMBINING DIAERESIS}\n2/1.npy", "unknown/2.npy")
    assert listed(find_labelled(tmp_path, Hints())) == ["Zoë 2:1", "background:0", "unknown:2"]


def test_a_file_is_known_by_its_samples_alone(tmp_path):
    values = np.random.default_rng(0).normal(0, 0.1, 400_000).astype(np.float32)
    values.tofile(tmp_path / "a.cf32")
    shutil.copy(tmp_path / "a.cf32", tmp_path / "b.sigmf-data")
    values[-1] = 0
    values.tofile(tmp_path / "c.sigmf-data")
    for name in "bc":
        (tmp_path / f"{name}.sigmf-meta").write_text(
            '{"global": {"core:datatype": "cf32_le", "core:sample_rate": 1e6, "core:version":'
            ' "1.0.0"}, "captures": [], "annotations": []}'
        )
    image = values[:4096].reshape(64, 64)
    for name, one in ("d", image), ("e", np.asfortranarray(image, float)), ("f", image.T):
        np.save(tmp_path / name, one)
    names = "a.cf32", "b.sigmf-meta", "c.sigmf-meta", "d.npy", "e.npy", "f.npy"
    digests = content_digests((tmp_path / name for name in names), Hints(rate=1e6))
    assert list(map(digests.index, digests)) == [0, 0, 2, 3, 3, 5]
