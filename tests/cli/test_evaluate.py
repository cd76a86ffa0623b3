import shutil

import numpy as np
import pytest

from dronewatch.recognition.model import STARTER

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def evaluated(command, spectrograms, frames, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluated")
    dataset = shutil.copytree(spectrograms, folder / "<i>set")
    (dataset / "test" / "<script>stranger").mkdir()
    for n, frame in enumerate(frames(6, "generic_chirp_hopper", seed=1)):
        np.save(dataset / "test" / "<script>stranger" / f"{n}.npy", frame.levels)
    (figures,) = command("evaluate", dataset, "--report", folder / "r.html", "--out", folder / "m")
    return figures, dataset, folder


def test_it_trains_and_tests(command, evaluated):
    figures, dataset, folder = evaluated
    assert figures["frames"] == 18
    assert min(figures[key] for key in ("tkr", "tur", "kp", "known_right", "auroc")) >= 0.8
    assert [one["kind"] for one in figures["classes"]] == ["known", "known", "unknown"]
    assert command("evaluate", dataset, "--model", folder / "m") == [figures]
    assert "--force" in command.refuses("evaluate", dataset, "--report", folder / "r.html")
    assert "--seed is for" in command.refuses("evaluate", dataset, "--model", STARTER, "--seed", 1)


def test_a_model_is_not_tested_on_what_it_was_trained_on(command, spectrograms, tmp_path):
    dataset = shutil.copytree(spectrograms / "train", tmp_path / "set")
    (figures,) = command("evaluate", dataset, "--ambient", "two", "--out", dataset / "model")
    assert (figures["frames"], figures["tur"]) == (10, None)
    dataset = dataset.rename(tmp_path / "moved")
    (again,) = command("evaluate", dataset, "--model", dataset / "model")
    assert (again["frames"], again["background_quiet"]) == (10, figures["background_quiet"])


def test_an_annotated_unknown_keeps_its_frames_out_of_training(command, recording, tmp_path):
    for part in "train", "test":
        (tmp_path / part).symlink_to(recording.parent)
    complaint = command.refuses("evaluate", tmp_path, "--unknown", "generic_triplet")
    assert "No signal was found in a whole frame of elrs_flrc" in complaint


def test_a_browser_shows_the_report_with_class_names_as_text(evaluated, browser):
    figures, _, folder = evaluated
    page = browser(folder / "r.html")
    assert "<th>&lt;b&gt;ü &amp; co</th>" in page
    assert f"<b>{figures['auroc']:.3f}</b>" in page
    assert page.count('src="data:image/svg+xml') == page.count("src=") == 2
    assert "<script" not in page


def test_annotations_say_what_each_frame_holds(command, recording):
    (figures,) = command("evaluate", recording.parent, "--model", STARTER)
    classes = {one["label"]: one["kind"] for one in figures["classes"]}
    assert classes == {"elrs_flrc": "known", "generic_triplet": "unknown"}
    assert figures["known_right"] >= 0.7


def test_the_layout_of_the_papers_data_set(command, frames, tmp_path):
    lists = {"known_for_train": [], "known_for_test": [], "unknown": []}
    links = "ocusync_video_10mhz", "generic_ofdm_narrow", "generic_chirp_hopper"
    for folder, link, label in zip([0, 5, 4], links, [0, 1, 18], strict=True):
        (tmp_path / "Data" / str(folder)).mkdir(parents=True)
        for n, frame in enumerate(frames(6, link)):
            image = np.resize(frame.levels[::4, ::4], (128 + n % 2 * 8, 64))
            image = ((image - image.min()) / np.ptp(image)).astype(np.float16)
            np.save(tmp_path / f"Data/{folder}/{n}{'-a' * (n % 2)}.npy", image)
            name = "unknown" if label == 18 else "known_for_test" if n > 3 else "known_for_train"
            lists[name].append(f"./Data/{folder}/{n} {label}\n")
    for name, lines in lists.items():
        (tmp_path / f"1-{name}").write_text("".join(lines))

    (figures,) = command("evaluate", tmp_path, "--lists", tmp_path / "1")
    found = [(one["label"], one["kind"], one["frames"]) for one in figures["classes"]]
    assert found == [("0", "known", 2), ("5", "known", 2), ("4", "unknown", 6)]
