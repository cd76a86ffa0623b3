import csv
import json
import shutil

import numpy as np
import pytest

import dronewatch
from dronewatch import DronewatchError
from dronewatch.experiments import simulated
from dronewatch.experiments.results import Trial
from dronewatch.experiments.trial import Task
from dronewatch.recognition.model import Model

pytest.importorskip("torch")
pytestmark = pytest.mark.slow

FORMULA, MARKUP = "=1+$x$", "_<b>無人機"
# The first column, width, length and period of each class's bursts.
BURSTS = {"0": (12, 4, 3, 8), "1": (12, 20, 20, 32), MARKUP: (30, 30, 4, 8), FORMULA: (3, 8, 2, 8)}
RECIPES = ["paper-compact", "default"]


def picture(label, rng):
    low, width, length, period = BURSTS[label]
    power = rng.gamma(8, size=(64, 64))
    power[(np.arange(64) + rng.integers(period)) % period < length, low : low + width] *= 100
    return np.log(power).astype(np.float16)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """In the layout of DroneRFb-Spectra."""
    root, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    lists = {"known_for_train": [], "known_for_test": [], "unknown": []}
    for number, label in enumerate(BURSTS):
        (root / "Data" / label).mkdir(parents=True)
        for n in range(24):
            np.save(root / f"Data/{label}/{n}{'-a' * (n % 2)}.npy", picture(label, rng))
            name = "unknown" if number > 1 else "known_for_test" if n > 17 else "known_for_train"
            lists[name].append(f"./Data/{label}/{n} {number}\n")
    for name, lines in lists.items():
        (root / f"1-{name}").write_text("".join(lines))
    return root


@pytest.fixture(scope="module")
def out(command, dataset):
    recipes = (f"--recipe={one}" for one in RECIPES)
    options = "--lists", dataset / "1", "--out", dataset / "out", *recipes
    (printed,) = command("experiment", dataset, "--min-size=8", *options)
    assert printed.items() <= json.loads((dataset / "out/figures.json").read_text()).items()
    return dataset / "out"


def sheet(out, name):
    with (out / "tables" / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_both_recipes_name_reject_cluster_and_learn(out):
    figures = json.loads((out / "figures.json").read_text())
    assert [one["recipe"] for one in figures["summaries"]] == RECIPES
    for key in "known_right", "tur", "purity", "old_accuracy", "new_accuracy":
        means = [one["figures"][key]["mean"] for one in figures["summaries"]]
        assert figures[key] == means[0]
        # The paper's encoder has seen only two classes, which says little of any others.
        assert means[0] > (0.8 if key in ("known_right", "old_accuracy") else 0.3), key
        assert means[1] > 0.8, key


def test_table_2_takes_the_better_of_k_means_and_gmm(out):
    means, mixture, composite, _ = sheet(out, "clustering")[:4]
    better = max(means, mixture, key=lambda row: float(row["composite"]))
    assert composite == better | {"method": "Composite"}


def test_table_3_replays_as_many_frames_as_each_cap_says(out):
    frozen, *caps = sheet(out, "updates")[:4]
    sizes = [int(row["trained_on"]) for row in caps]
    assert (frozen["trained_on"], [row["cap"] for row in caps]) == ("0", ["0", "5", "10"])
    # Of a class's 18 frames, half are kept for a site's check.
    assert np.diff(sizes).tolist() == [2 * 5, 2 * 4]


def test_the_classes_arrive_one_after_another(out):
    rows = [row for row in sheet(out, "sequence") if row["recipe"] == "default"]
    assert [row["arrivals"] for row in rows] == list("011222")
    assert min(float(row["closed_set"]) for row in rows) > 0.8


def test_the_report_has_figures_2_and_3_and_keeps_names_as_text(out, browser, tmp_path):
    document = browser(shutil.copy(out / "report.html", tmp_path / "a.html"))
    assert document.count('src="data:image/svg+xml') == 6 == document.count("src=")
    assert "_&lt;b&gt;無人機" in document
    assert "1399.6" in document and "The paper (other data)" in document
    for kind in "confusion", "tsne":
        drawing = (out / f"plots/{kind}-default-2-2.svg").read_text()
        assert FORMULA in drawing and "_&lt;b&gt;無人機" in drawing
    assert len(list(out.glob("plots/*.png"))) == 6
    assert {row["class"] for row in sheet(out, "confusion")} == {"0", "1", MARKUP, f"'{FORMULA}"}


def test_it_goes_on_after_an_interruption_to_the_same_figures(out, dataset, tmp_path, monkeypatch):
    again = shutil.copytree(out, tmp_path / "out")
    (again / "trials/list-1-1/default/trial.json").unlink()
    monkeypatch.setattr("dronewatch.training.train.train_model", None)
    results = dronewatch.experiment(dataset, again, lists=dataset / "1", recipe=RECIPES, min_size=8)
    assert results.to_dict() == json.loads((out / "figures.json").read_text())


def test_other_work_is_not_overwritten(out, dataset):
    with pytest.raises(DronewatchError, match=r"other options.*--force"):
        dronewatch.experiment(dataset, out, lists=dataset / "1", seed=1)
    with pytest.raises(DronewatchError, match="is no experiment"):
        dronewatch.experiment(dataset, dataset / "Data", force=True)
    assert (out / "trials/list-1-1/default/trial.json").exists()


def test_a_site_learns_by_the_papers_algorithms(command, out, dataset, tmp_path):
    model = out / "trials/list-1-1/paper-compact/model"
    assert Model.load(model).gate.dimensions == 128
    strangers = (dataset / "Data" / one for one in (FORMULA, MARKUP))
    command("classify", *strangers, "--model", model, "--site", tmp_path)
    assert dronewatch.learn(tmp_path, tune_seconds=0.5)
    assert command("models", tmp_path)[-1]["change"].startswith("Fine-tuning was")


def test_without_a_data_set_it_simulates_one_and_tries_each_ratio(out, tmp_path, monkeypatch):
    done = Trial.model_validate_json((out / "trials/list-1-1/default/trial.json").read_text())
    monkeypatch.setattr(simulated, "LINKS", simulated.LINKS[1:6])
    monkeypatch.setattr(simulated, "FRAMES", 2)
    monkeypatch.setattr("dronewatch.experiments.run.write_report", lambda *_: None)
    plans = []
    monkeypatch.setattr(Task, "result", lambda task: plans.append(task.plan) or done)
    dronewatch.experiment(out=tmp_path, recipe="default", unknown_share=[0.2, 0.4], splits=3)
    assert [len(one.unknown) for one in plans] == [1, 1, 1, 2, 2, 2]
    assert len({frozenset(one.unknown) for one in plans}) > 3
    assert np.load(tmp_path / "simulated/bayang/1.npy").shape == (256, 256)
