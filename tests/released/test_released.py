"""Models and sites as 03f0441 wrote them, from simulated air.

Every later release must open them whole, so they never change.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dronewatch import DronewatchError, Model, Site
from dronewatch.core.defaults import Budget
from dronewatch.discovery.new_classes import discover
from dronewatch.discovery.replay import divide
from dronewatch.history.reader import History
from dronewatch.recognition import storage
from dronewatch.site import database
from dronewatch.training.trainers.base import trainer_for

RELEASED = Path(__file__).parent
PAPER_MODEL = RELEASED / "paper-model-format-3"


@pytest.fixture
def folder(tmp_path):
    """Both versions have the same networks, so the repository holds them once."""
    copy = shutil.copytree(RELEASED / "site-format-2", tmp_path / "site")
    for name in "encoder.onnx", "grouper.onnx", "weights.npz":
        shutil.copy(copy / "models/1" / name, copy / "models/2")
    return copy


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_site_format_2_with_model_format_3(folder, frames, names):
    site = Site(folder)
    assert [(one.label, one.kind, one.ids) for one in site.model().classes] == [
        ("elrs_flrc", "drone", ()),
        ("ocusync_video", "drone", ()),
        ("background", "ambient", ()),
        ("new-1", "unreviewed", ("new-1",)),
    ]
    assert [len(one.bands) for one in site.model().classes] == [1, 2, 0, 0]
    assert list(map(len, site.model().memory)) == [4, 4, 4, 12]
    assert site.history()[-1][1:] == (2, "Discovered new-1 in 12 frames.")
    assert len(site.discoveries.by_id()["new-1"].heard) == 12
    assert "new-1" in names(site, frames(1, "generic_triplet_hopper", seed=3))[0]
    assert names(site, frames(1, "elrs_flrc_500hz")) == [["elrs_flrc"]]
    assert [(one.label, one.frames) for one in discover(site, 5)] == [("new-2", 6)]
    site.roll_back(1)
    assert len(site.model().classes) == 3


def test_site_format_2_has_an_empty_history(folder):
    before, history = contents(folder), History(folder)
    assert (list(history.events()), history.sensors(), history.extent()) == ([], [], None)
    assert contents(folder) == before


def test_a_model_is_migrated_in_memory_and_saved_in_the_current_format(folder, tmp_path):
    before = contents(folder)
    model = Site.open_or_start(folder, folder / "models/1").model()
    assert model.gate.rivals.tolist() == [4] * 4
    assert contents(folder) == before
    model.save(tmp_path / "again")
    assert storage.read_manifest(tmp_path / "again").format_version == storage.FORMAT_VERSION
    assert Model.load(tmp_path / "again") == model
    for _ in range(2):
        assert Site.open_or_start(tmp_path / "new", folder / "models/2").model() == model


def test_the_papers_recipe_in_model_format_3():
    """Its gate accepts only what it was trained on, so that is what it is shown."""
    model = Model.load(PAPER_MODEL)
    assert (model.recipe.name, model.geometry.rows) == ("paper-compact", 32)
    assert [one.label for one in model.classes] == ["generic_ofdm_narrow", "ocusync_video_10mhz"]
    assert not any(one.bands for one in model.classes)
    found = model.gate.predict(model.embed_stored(view for its in model.memory for view in its))
    assert found.nearest.tolist() == [0] * 6 + [1] * 6
    assert found.scores.max() < 1.1


@pytest.mark.slow
def test_the_papers_encoder_in_model_format_3_can_be_trained_further():
    pytest.importorskip("torch")
    model = Model.load(PAPER_MODEL)
    replay_set, _ = divide(model, [1], Budget())
    same, _ = trainer_for(model.recipe).update(model, replay_set, [1], Budget(steps=0))
    views = replay_set.views
    assert same.embed_stored(views) == pytest.approx(model.embed_stored(views), abs=1e-3)


def test_model_migrations_run_in_turn(monkeypatch):
    def rename(files):
        return files | {storage.MANIFEST: files[storage.MANIFEST].replace(b"generic_ofdm", b"any")}

    monkeypatch.setitem(storage.MIGRATIONS, storage.FORMAT_VERSION, rename)
    monkeypatch.setattr(storage, "FORMAT_VERSION", storage.FORMAT_VERSION + 1)
    assert storage.read_manifest(PAPER_MODEL).classes[0].label == "any_narrow"
    assert Model.load(PAPER_MODEL).classes[0].label == "any_narrow"


def plan_migrations(monkeypatch, *statements):
    for version, statement in enumerate(statements, database.FORMAT_VERSION):
        monkeypatch.setitem(database.MIGRATIONS, version, lambda db, sql=statement: db.execute(sql))
    monkeypatch.setattr(database, "FORMAT_VERSION", database.FORMAT_VERSION + len(statements))


def test_site_migrations_run_in_turn_and_once(folder, monkeypatch):
    plan_migrations(monkeypatch, "CREATE TABLE later (n)", "INSERT INTO later VALUES (7)")
    assert len(Site(folder).pool) == len(Site(folder).pool) == 6
    with closing(sqlite3.connect(folder / "site.sqlite")) as db:
        assert db.execute("SELECT n FROM later").fetchall() == [(7,)]
        assert db.execute("PRAGMA user_version").fetchone() == (database.FORMAT_VERSION,)


def test_a_site_migration_that_fails_changes_nothing(folder, monkeypatch):
    before = contents(folder)
    plan_migrations(monkeypatch, "DROP TABLE pool", "no SQL")
    with pytest.raises(DronewatchError, match="Cannot use"):
        Site(folder)
    assert contents(folder) == before
