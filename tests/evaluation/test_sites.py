"""What a site has learned or changed is scored by the labels that it stands for."""

import numpy as np
import pytest
from small_model import shrunk
from typer.testing import CliRunner

from dronewatch import DronewatchError, Site, evaluate
from dronewatch.cli import app
from dronewatch.discovery.new_classes import discover
from dronewatch.evaluation.standing import standing_of
from dronewatch.frames.reading import read_frames
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.pipeline import analyse
from dronewatch.recordings import Hints


def link(label, ids=0, kind="unreviewed", former=()):
    return LinkClass(label=label, kind=kind, ids=[f"new-{n}" for n in range(ids)], former=former)


@pytest.mark.parametrize(
    ("classes", "frames", "expected"),
    [
        ([link("N", 1)], "x:N x:N x: y:N", "N=x"),
        ([link("N", 1), link("M", 1)], "x:N x:N x:N x:N x:M", "N=x M=x"),
        ([link("N", 2)], "x:N x:N y:N", "N=xy"),
        ([link("N", 1), link("a", 0, "drone")], "ax:aN ax:aN a:a", "N=x a=a"),
        ([link("N", 1), link("a", 0, "drone")], "a:N a:a", "N=a a=a"),
        ([link("N", 0, "drone", ["a", "b"])], "a: b:N", "N=ab"),
        ([link("N", 0, "drone")], "n:N", "N=n"),
        # None of these is what the class means.
        ([link("N", 0, "drone")], "x:N x:N", "N=N"),
        ([link("N", 1)], "x:N x: x: x: x:", "N=N"),
        ([link("N", 1)], ":N :N x:N", "N=N"),
        ([link("N", 1, "drone")], "N:N x:N x:N", "N=N"),
        ([link("N", 1, "drone"), link("a", 0, "drone")], "a:N a:N", "N=N a=a"),
        ([link("N", 0, "drone", ["a"]), link("a", 0, "drone")], "a:N", "N=N a=a"),
    ],
)
def test_what_a_class_stands_for(classes, frames, expected):
    """A frame is its links and then the classes that were named in it, a letter each."""
    pairs = [tuple(map(frozenset, frame.split(":"))) for frame in frames.split()]
    found = standing_of(classes, pairs)
    assert " ".join(f"{name}={''.join(its)}" for name, its in found.items()) == expected


def saved(folder, frames):
    folder.mkdir(parents=True)
    for number, frame in enumerate(frames):
        np.save(folder / str(number), frame.levels)
    return folder


def test_a_learned_class_is_right_on_its_link_whatever_it_is_called(starter, heard, tmp_path):
    site = Site.open_or_start(tmp_path / "site", shrunk(starter))
    for frame in heard[:16]:
        site.add(analyse(frame, site.model()).unknowns)
    discover(site, 10)
    saved(tmp_path / "set" / "triplet", heard[16:])
    for name in "new-1", "Survey quad":
        figures = evaluate(tmp_path / "set", site)
        assert figures.stands_for == {name: ["triplet"]}
        assert (figures.classes[0].kind, figures.tur, figures.kp) == ("known", None, 1)
        assert figures.known_right >= 0.75
        site.rename(name, "Survey quad" if name == "new-1" else "last")


def test_what_a_site_was_taught_from_is_not_tested_on(starter, heard, tmp_path):
    site = Site.open_or_start(tmp_path / "site", shrunk(starter))
    taught = saved(tmp_path / "taught", heard[:10])
    line = ["classes", str(site.folder), "add", "mine", str(taught)]
    assert CliRunner().invoke(app, line).exit_code == 0
    saved(tmp_path / "set" / "mine", heard[9:7:-1])
    with pytest.raises(DronewatchError, match="trained on all"):
        evaluate(tmp_path / "set", site)
    saved(tmp_path / "set" / "mine" / "later", heard[10:13])
    assert evaluate(tmp_path / "set", site).frames == 3


def test_what_a_site_discovered_a_class_from_is_not_tested_on(starter, recording, tmp_path):
    site = Site.open_or_start(tmp_path / "site", shrunk(starter))
    for frame in read_frames(str(recording), starter.geometry, Hints()):
        site.add(analyse(frame, site.model()).unknowns)
    assert discover(site, 10)
    with pytest.raises(DronewatchError, match="learned from all of these"):
        evaluate(recording.parent, site)


def test_no_link_is_called_background_in_any_case(site):
    with pytest.raises(DronewatchError, match="ambient traffic"):
        site.rename("syma", "Background")
