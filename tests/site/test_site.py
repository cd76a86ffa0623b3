import shutil
import sqlite3
from dataclasses import replace

import numpy as np
import pytest

from dronewatch.core.paths import SITE_DATABASE
from dronewatch.discovery.new_classes import discover
from dronewatch.errors import DronewatchError
from dronewatch.recognition import editing
from dronewatch.recognition.model import Model
from dronewatch.recognition.pipeline import analyse
from dronewatch.site import Site, folder, pool


def test_a_new_link_is_learned_and_leaves_the_pool(site, heard, starter, names):
    assert [one.label for one in discover(site, 10)] == ["new-1"]
    reopened = Site(site.folder)
    assert reopened.model().classes[:-1] == starter.classes
    assert reopened.model().classes[-1].kind == "unreviewed"
    assert sum({*found} - {None} == {"new-1"} for found in names(reopened, heard[16:])) >= 7
    assert (site.version, len(site.pool), site.discoveries.untuned) == (2, 0, {"new-1"})
    assert site.history()[-1].change == "Discovered new-1 in 16 frames."


def test_five_frames_are_enough_if_the_user_asks(tmp_path, heard, starter):
    site = Site.open_or_start(tmp_path)
    site.add(one for frame in heard[:5] for one in analyse(frame, starter).unknowns)
    assert discover(site, 10) == []
    assert [(one.label, one.frames) for one in discover(site, 5)] == [("new-1", 5)]


def test_a_link_that_is_only_heard_beside_a_known_one_is_named_alone(
    tmp_path, frames, starter, names
):
    site = Site.open_or_start(tmp_path)
    for frame in frames(16, "generic_ladder_hopper", "elrs_flrc_500hz"):
        site.add(analyse(frame, starter).unknowns)
    assert len(discover(site, 10)) == 1
    assert names(site, frames(6, "generic_ladder_hopper", seed=1)).count(["new-1"]) >= 5


def test_latecomers_to_the_pool_make_no_second_class(learned, unknowns):
    learned.add(unknowns)
    assert (discover(learned, 10), learned.version, len(learned.pool)) == ([], 2, 0)


def test_what_is_too_rare_stays_in_the_pool(site, unknowns):
    assert (discover(site, 100), site.version) == ([], 1)
    assert (len(site.pool), site.pool.unexamined) == (len(unknowns), 0)


def test_the_pool_returns_what_it_was_given_once(site, unknowns, starter):
    site.add(unknowns)
    pooled = site.pool.read(starter)
    assert np.array_equal(pooled.embeddings, [one.embedding for one in unknowns])
    views = list(map(starter.stored_view, site.pool.views(pooled.ids)))
    assert np.array_equal(views, [one.view for one in unknowns])


def test_another_encoders_embeddings_are_made_again(tmp_path, unknowns, starter):
    site = Site.open_or_start(tmp_path)
    site.add(one._replace(embedding=-one.embedding, encoder=7) for one in unknowns)
    expected = np.array([one.embedding for one in unknowns])
    assert site.pool.read(starter).embeddings == pytest.approx(expected, abs=1e-3)


def test_a_constant_emitter_cannot_crowd_out_a_rare_one(site, unknowns, starter, monkeypatch):
    monkeypatch.setattr(pool, "CAP", 300)
    rng, constant = np.random.default_rng(0), starter.gate.examples_of(4)[0]
    for _ in range(10):
        views = rng.integers(256, size=(200, 8, 65), dtype=np.uint8)
        jitters = rng.normal(0, 0.1, (200, len(constant)))
        site.add(
            unknowns[0]._replace(embedding=constant + jitter, view=view)
            for jitter, view in zip(jitters, views, strict=True)
        )
    kept = site.pool.read(starter).embeddings
    assert len(kept) <= 300
    assert np.array_equal(kept[: len(unknowns)], [one.embedding for one in unknowns])


def test_an_id_is_never_used_again(learned, unknowns):
    learned.roll_back(1)
    assert len(learned.model().classes) == len(Model.load(learned.version_folder(1)).classes)
    learned.add(unknowns)
    assert [one.label for one in discover(learned, 10)] == ["new-2"]


def test_old_versions_go_but_the_first(learned, monkeypatch):
    monkeypatch.setattr(folder, "KEPT_VERSIONS", 2)
    stale = Site(learned.folder)
    assert stale.version == 2
    for label in "abcd":
        learned.publish(editing.relabelled(learned.model(), 0, label=label), "Renamed.")
    assert {path.name for path in (learned.folder / "models").iterdir()} == {"1", "4", "5", "6"}
    assert stale.model().classes[0].label == "d"
    with pytest.raises(DronewatchError, match="no version 2"):
        learned.roll_back(2)


def test_a_learner_that_died_before_publishing_lost_nothing(site, unknowns, monkeypatch):
    save = Model.save

    def save_and_die(model, folder):
        save(model, folder)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Model, "save", save_and_die)
        discover(site, 10)
    assert (site.version, len(site.pool)) == (1, len(unknowns))
    assert [one.label for one in discover(site, 10)] == ["new-1"]


def test_a_site_goes_on_with_its_own_model_but_not_with_another(site, starter, tmp_path):
    discover(site, 10)
    assert Site.open_or_start(site.folder, site.version_folder(1)).version == 2
    replace(starter, provenance=["Another."]).save(tmp_path / "other")
    with pytest.raises(DronewatchError, match="did not start from"):
        Site.open_or_start(site.folder, tmp_path / "other")


def test_a_kept_version_is_known_without_loading_any(site, monkeypatch):
    discover(site, 10)
    assert Site.open_or_start(site.folder, site.model()).version == 2
    monkeypatch.delattr(Model, "load")
    assert Site.open_or_start(site.folder, site.current).version == 2


def test_someones_folder_is_not_taken_over(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(DronewatchError, match=r"not a site.*thesis"):
        Site.open_or_start(tmp_path)


def test_models_survive_the_loss_of_the_database(site, tmp_path):
    copy = shutil.copytree(site.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("site.*"))
    with pytest.raises(DronewatchError, match="has models but no"):
        Site.open_or_start(copy)
    (copy / SITE_DATABASE).write_bytes(b"damaged" * 1000)
    with pytest.raises(DronewatchError, match="start a new site"):
        Site(copy)
    assert Model.load(copy / "models" / "1").classes


@pytest.mark.parametrize(("version", "remedy"), [(1, "Start a new site"), (99, "Upgrade")])
def test_another_format_is_refused(site, version, remedy):
    database = sqlite3.connect(site.folder / SITE_DATABASE)
    database.execute(f"PRAGMA user_version = {version}").connection.close()
    with pytest.raises(DronewatchError, match=f"format {version}.*{remedy}"):
        Site(site.folder)


def test_a_published_version_cannot_be_saved_over(learned, starter):
    with pytest.raises(DronewatchError, match="never changes"):
        starter.save(learned.current, replace=True)
    with pytest.raises(DronewatchError, match="is a site"):
        Model.load(learned.folder)


def test_each_edit_is_a_version(learned):
    learned.rename("new-1", "Survey quad")
    learned.merge("sik", into="new-1")
    learned.mark("Survey quad", "ambient")
    learned.remove("syma")
    classes = {one.label: one for one in Site(learned.folder).model().classes}
    assert (classes["Survey quad"].kind, classes["Survey quad"].ids) == ("ambient", ("new-1",))
    assert not {"sik", "syma"} & set(classes)
    assert [one.version for one in learned.history()] == [1, 2, 3, 4, 5, 6]
    with pytest.raises(DronewatchError, match="`kind` cannot be 'unreviewed'"):
        learned.mark("frsky", "unreviewed")
