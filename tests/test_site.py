import shutil
import sqlite3
from dataclasses import replace

import numpy as np
import pytest

from dronewatch import site as site_module
from dronewatch.errors import DronewatchError
from dronewatch.learning.discovery import discover
from dronewatch.model import Model
from dronewatch.records import classify
from dronewatch.site import DATABASE, Site


@pytest.fixture(scope="module")
def heard(frames):
    return frames(24, "generic_triplet_hopper")


@pytest.fixture(scope="module")
def unknowns(heard, starter):
    return [one for frame in heard[:16] for one in classify(frame, starter)[1]]


@pytest.fixture
def site(tmp_path, unknowns):
    started = Site.open_or_start(tmp_path / "site")
    started.add(unknowns)
    return started


def test_a_new_link_is_learned_and_leaves_the_pool(site, heard, starter):
    assert list(discover(site, 10)) == ["new-1"]
    model = Model.load(Site(site.folder).current)
    assert model.classes[:-1] == starter.classes
    assert model.classes[-1].kind == "unreviewed"
    names = [
        [one["label"] for one in classify(frame, model)[0]["detections"]] for frame in heard[16:]
    ]
    assert names.count(["new-1"]) >= 7
    assert (site.version, site.pool_size) == (2, 0)


def test_latecomers_to_the_pool_make_no_second_class(site, unknowns):
    discover(site, 10)
    site.add(unknowns)
    assert (discover(site, 10), site.version, site.pool_size) == ({}, 2, 0)


def test_what_is_too_rare_stays_in_the_pool(site, unknowns):
    assert (discover(site, 100), site.version) == ({}, 1)
    assert (site.pool_size, site.unexamined) == (len(unknowns), 0)


def test_the_pool_returns_what_it_was_given_once(site, unknowns, starter):
    site.add(unknowns)
    pool = site.pool(starter.gate.dimensions)
    assert np.array_equal(pool.embeddings, [one.embedding for one in unknowns])
    assert np.array_equal(site.views(pool.ids), [one.view for one in unknowns])


def test_a_full_pool_keeps_the_newest(site, unknowns, starter, monkeypatch):
    monkeypatch.setattr(site_module, "POOL_CAP", 3)
    site.add([])
    kept = site.pool(starter.gate.dimensions).embeddings
    assert np.array_equal(kept, [one.embedding for one in unknowns[-3:]])


def test_a_learner_that_died_before_publishing_lost_nothing(site, unknowns, monkeypatch):
    save = Model.save

    def save_and_die(model, folder):
        save(model, folder)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Model, "save", save_and_die)
        discover(site, 10)
    assert (site.version, site.pool_size) == (1, len(unknowns))
    assert list(discover(site, 10)) == ["new-1"]


def test_a_site_goes_on_with_its_own_model_but_not_with_another(site, starter, tmp_path):
    discover(site, 10)
    assert Site.open_or_start(site.folder, site.version_folder(1)).version == 2
    replace(starter, provenance=["Another."]).save(tmp_path / "other")
    with pytest.raises(DronewatchError, match="did not start from"):
        Site.open_or_start(site.folder, tmp_path / "other")


def test_someones_folder_is_not_taken_over(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(DronewatchError, match=r"not a site.*thesis"):
        Site.open_or_start(tmp_path)


def test_models_survive_the_loss_of_the_database(site, tmp_path):
    copy = shutil.copytree(site.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("site.*"))
    with pytest.raises(DronewatchError, match="has models but no"):
        Site.open_or_start(copy)
    (copy / DATABASE).write_bytes(b"damaged" * 1000)
    with pytest.raises(DronewatchError, match="start a new site"):
        Site(copy)
    assert Model.load(copy / "models" / "1").classes


def test_a_newer_format_is_refused(site):
    sqlite3.connect(site.folder / DATABASE).execute("PRAGMA user_version = 2").connection.close()
    with pytest.raises(DronewatchError, match=r"format 2.*Upgrade"):
        Site(site.folder)
