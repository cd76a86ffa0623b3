"""A site after a backup is restored, a row is damaged, or the site that it came from moves on."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from small_model import shrunk

from dronewatch import DronewatchError, Site
from dronewatch.core.paths import SITE_DATABASE
from dronewatch.discovery.new_classes import discover
from dronewatch.site import folder
from dronewatch.site.pool import Pooled


@pytest.fixture(scope="module")
def small(starter):
    return shrunk(starter)


@pytest.fixture
def site(small, unknowns, tmp_path):
    started = Site.open_or_start(tmp_path / "site", small)
    started.add(unknowns)
    return started


@pytest.mark.parametrize("is_running", [False, True])
def test_restoring_the_database_deletes_no_model(site, unknowns, is_running):
    backup = (site.folder / SITE_DATABASE).read_bytes()
    discover(site, 10)
    site.rename("new-1", "Survey quad")
    (site.folder / SITE_DATABASE).write_bytes(backup)
    if not is_running:
        site = Site(site.folder)
        assert (site.version, site.model().classes[-1].label) == (3, "Survey quad")
    site.remove("Survey quad")
    assert [one.version for one in site.history()] == [1, 2, 3, 4]
    assert [one.label for one in discover(site, 10)] == ["new-2"]
    site.roll_back(3)
    assert site.model().classes[-1].label == "Survey quad"


def test_a_backup_that_is_older_than_every_kept_version_serves(site, monkeypatch):
    monkeypatch.setattr(folder, "KEPT_VERSIONS", 1)
    site.rename("background", "a")
    backup = (site.folder / SITE_DATABASE).read_bytes()
    for old, new in "ab", "bc", "cd":
        site.rename(old, new)
    (site.folder / SITE_DATABASE).write_bytes(backup)
    assert Site(site.folder).model().classes[-1].label == "d"


def test_a_change_that_failed_is_not_taken_for_a_lost_one(site, small):
    with pytest.raises(KeyboardInterrupt), site.locked(), site.publishing(small, "Failed."):
        raise KeyboardInterrupt
    reopened = Site(site.folder)
    assert reopened.version == 1
    reopened.rename("background", "a")
    assert {path.name for path in (site.folder / "models").iterdir()} == {"1", "2"}
    assert reopened.model().classes[-1].label == "a"


def test_a_site_outlives_the_version_that_it_started_from(site, small, tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "KEPT_VERSIONS", 1)
    site.rename("background", "a")
    sources = {"of the site": site.folder, "of a version": site.current}
    for name, source in sources.items():
        Site.open_or_start(tmp_path / name, source)
    for old, new in "ab", "bc", "cd":
        site.rename(old, new)
    assert not site.version_folder(2).exists()
    for name, source in sources.items():
        assert Site.open_or_start(tmp_path / name, source).model().classes[-1].label == "a"
    Site.open_or_start(tmp_path / "unrelated", small)
    with pytest.raises(DronewatchError, match="did not start from"):
        Site.open_or_start(tmp_path / "unrelated", site.folder)


def test_a_site_that_does_not_say_where_it_started_is_matched_by_its_model(site, tmp_path):
    Site.open_or_start(tmp_path / "second", site)
    (tmp_path / "second" / folder.ORIGIN).unlink()
    site.rename("background", "a")
    assert Site.open_or_start(tmp_path / "second", shutil.move(site.folder, tmp_path / "moved"))


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE pool SET heard = '{\"sour' WHERE id = 2",
        "UPDATE pool SET heard = json_set(heard, '$.freq_high_hz', NULL)",
        "UPDATE pool SET embedding = x'00'",
        "UPDATE pool SET frame = 'x'",
        "UPDATE history SET version = NULL",
        "DELETE FROM counters",
    ],
)
def test_a_damaged_row_is_named(site, damage):
    with closing(sqlite3.connect(site.folder / SITE_DATABASE)) as db, db:
        db.execute(damage)
    with pytest.raises(DronewatchError, match=r"Cannot use .*site\.sqlite.* restore it"):
        discover(Site(site.folder), 10)


def test_an_unknown_that_could_not_be_read_back_stays_out(site, unknowns):
    with pytest.raises(DronewatchError, match="no unknown: rows"):
        site.add([unknowns[0]._replace(heard=unknowns[0].heard | {"rows": None})])


def test_a_pooled_unknown_lies_where_it_was_named(unknowns):
    band = {"freq_hz": 2.55e9, "freq_low_hz": 2.541e9, "freq_high_hz": 2.553e9}
    changes = [{"mean_freq_hz": 2.552e9}, {"mean_freq_hz": None}, {"freq_hz": None}]
    pooled = Pooled.of(
        [unknowns[0]._replace(heard=unknowns[0].heard | band | one) for one in changes]
    )
    assert np.array_equal(pooled.freqs, [2.552e9, 2.547e9, np.nan], equal_nan=True)
