import json
import subprocess

import pytest

from dronewatch import simulator
from dronewatch.discovery.new_classes import discover
from dronewatch.recognition.pipeline import analyse
from dronewatch.site import Site

pytestmark = pytest.mark.slow

ODD = "../<b>Zoë's {0} [red]$(drone)"


@pytest.fixture
def site(tmp_path, frames, starter):
    started = Site.open_or_start(tmp_path / "roof")
    for link in "generic_triplet_hopper", "generic_ladder_hopper":
        started.add(one for frame in frames(12, link) for one in analyse(frame, starter).unknowns)
        discover(started, 10)
    return started


def heard(site, frames):
    return {one.label for frame in frames for one in analyse(frame, site.model()).record.detections}


def test_a_class_is_named_merged_silenced_removed_and_brought_back(command, site, frames):
    both = frames(2, "generic_triplet_hopper", seed=4) + frames(2, "generic_ladder_hopper", seed=4)
    command("classes", site.folder, "name", "new-1", ODD)
    assert heard(site, both) >= {ODD, "new-2"}
    command("classes", site.folder, "merge", "new-2", "new-1")
    last = command("classes", site.folder)[-1]
    assert (last["label"], last["kind"], last["ids"]) == (ODD, "drone", ["new-1", "new-2"])
    assert heard(site, both) - {None} == {ODD}
    command("classes", site.folder, "ambient", ODD.replace("ë", "e\N{COMBINING DIAERESIS}"))
    assert heard(site, both) <= {None}
    command("classes", site.folder, "remove", "new-2")
    assert heard(site, both) == {None}

    command("models", site.folder, "--rollback", 4)
    assert heard(site, both) >= {ODD, "new-2"}
    versions = command("models", site.folder)
    assert [one["version"] for one in versions] == list(range(1, 9))
    assert versions[3]["change"] == f"Named new-1 {ODD}."
    assert [one["current"] for one in versions] == [False] * 7 + [True]
    assert {path.name for path in site.folder.parent.iterdir()} == {"roof"}


def test_a_merged_class_is_split_and_reviewed(command, site, tmp_path):
    site.merge("new-2", "new-1")
    command("classes", site.folder, "split", "new-1")
    listed = {one["label"]: one for one in command("classes", site.folder)}
    assert (listed["new-3"]["kind"], listed["new-3"]["bands"]) == ("unreviewed", [])
    command("review", site.folder, "--out", tmp_path / "review.html")
    assert "new-3" in (tmp_path / "review.html").read_text()


def test_a_bad_change_is_refused_and_changes_nothing(command, site, recording):
    for arguments, complaint in [
        (["name", "new-9", "x"], "no class 'new-9'"),
        (["name", "new-1", "frsky"], "use `merge`"),
        (["name", "new-1", "two\x1blines"], "printable"),
        (["name", "new-1", "new-7"], "kept for unnamed"),
        (["merge", "new-1", "new-1"], "with itself"),
        (["add", "again", recording], "No link that is new"),
    ]:
        assert complaint in command.refuses("classes", site.folder, *arguments)
    assert site.version == 3


def test_a_class_is_added_from_a_recording(command, recording, tmp_path, frames):
    command("classes", tmp_path / "site", "add", "mine", recording)
    site = Site(tmp_path / "site")
    assert site.model().classes[-1].kind == "drone"
    assert "mine" in heard(site, frames(3, "generic_triplet_hopper:snr=26", seed=8))
    assert heard(site, frames(3, "elrs_flrc_500hz")) == {"elrs_flrc"}


@pytest.mark.gnuradio
def test_a_drone_that_flew_during_the_background_still_raises_its_event(command, air, tmp_path):
    links = air("generic_ladder_hopper", "elrs_flrc_500hz")
    path = simulator.write_sigmf(links, tmp_path / "air", 1.6)
    said = command.attempt("classes", tmp_path / "site", "background", path).stderr
    assert "may be a drone" in said
    events = command("watch", path, "--model", tmp_path / "site")
    assert {one["label"] for one in events} == {None, "elrs_flrc"}
    for path in tmp_path.glob("*.sigmf-data"):
        path.unlink()


@pytest.mark.gnuradio
def test_a_running_watch_takes_up_a_name(command, site, recording):
    line = command.line(
        "watch", "-", "--rate=20e6", "--format=cf32", "--frames=-", "--site", site.folder
    )
    with recording.with_suffix(".sigmf-data").open("rb") as file:
        frame = file.read(8 << 20)
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def labels():
            process.stdin.write(frame)
            process.stdin.flush()
            return {one["label"] for one in json.loads(process.stdout.readline())["detections"]}

        assert "elrs_flrc" in labels()
        command("classes", site.folder, "name", "elrs_flrc", "neighbour's quad")
        assert "neighbour's quad" in labels()
        process.stdin.close()


def test_a_neighbour_in_the_recording_gets_a_class_of_its_own(command, air, tmp_path):
    both = air("generic_ladder_hopper", "generic_triplet_hopper:stop=0.6", seed=1)
    command(
        "classes", tmp_path / "site", "add", "mine", simulator.write_sigmf(both, tmp_path / "a", 1)
    )
    found = [(one["label"], one["kind"]) for one in command("classes", tmp_path / "site")[19:]]
    assert found == [("mine", "drone"), ("mine-2", "unreviewed")]


def test_an_ambient_class_stays_so_under_a_new_name(command, site):
    command("classes", site.folder, "name", "background", "Office")
    assert site.model().classes[18].kind == "ambient"
    command("classes", site.folder, "drone", "Office")
    assert site.model().classes[18].kind == "drone"
