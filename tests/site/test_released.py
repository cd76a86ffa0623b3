"""Sites as a release wrote them. Every later one must open them whole, so they never change."""

import shutil
from pathlib import Path

from dronewatch.discovery.new_classes import discover
from dronewatch.site import Site

RELEASED = Path(__file__).with_name("released")


def test_site_format_2_with_model_format_3(tmp_path, frames, names):
    site = Site(shutil.copytree(RELEASED / "format-2", tmp_path / "site"))
    assert [(one.label, one.kind, one.ids) for one in site.model().classes] == [
        ("elrs_flrc", "drone", ()),
        ("ocusync_video", "drone", ()),
        ("background", "ambient", ()),
        ("new-1", "unreviewed", ("new-1",)),
    ]
    assert list(map(len, site.model().memory)) == [4, 4, 4, 12]
    assert site.history()[-1][1:] == (2, "Discovered new-1 in 12 frames.")
    assert len(site.discoveries.by_id()["new-1"].heard) == 12
    assert "new-1" in names(site, frames(1, "generic_triplet_hopper", seed=3))[0]
    assert names(site, frames(1, "elrs_flrc_500hz")) == [["elrs_flrc"]]
    assert [(one.label, one.frames) for one in discover(site, 5)] == [("new-2", 6)]
    site.roll_back(1)
    assert len(site.model().classes) == 3
