import json
import os
import shutil
import tarfile
import tracemalloc

import numpy as np
import pytest
import sigmf
import soundfile
from gnuradio import dronewatch

from dronewatch.core.records import Detection, FrameRecord, Origin
from dronewatch.errors import DronewatchError
from dronewatch.outputs.annotations import Annotations
from dronewatch.recordings import Hints, open_recording
from dronewatch.recordings.sigmf_writer import write_metadata

RATE, FRAME = 1e6, 1024
PAIRS = np.random.default_rng(0).integers(-9000, 9000, (4 * FRAME, 2), np.int16)
SAMPLES = (PAIRS / 32768).view(complex).ravel()


def record(source, number, live=False):
    origin = Origin(source and str(source), 8, 16, number * FRAME, FRAME, 0.0, RATE, None, live)
    heard = [('<ü"]>', [[4, 6, 2, 4]]), (None, [[1, 2, 8, 12]])]
    detections = [Detection(label, 0.5, 2, 0, 1, 9, boxes) for label, boxes in heard]
    return FrameRecord(**vars(origin), detections=detections)


def annotate(paths, out):
    return Annotations([open_recording(str(one), Hints(rate=RATE)) for one in paths], out)


def load(path):
    loaded = sigmf.fromfile(str(path))
    loaded.validate()
    return loaded


def bare(path):
    path.parent.mkdir(exist_ok=True)
    PAIRS.tofile(path)
    return path


def make_input(kind, folder):
    if kind == "cs16":
        return bare(folder / "in.cs16")
    if kind == "wav":
        soundfile.write(folder / "in.wav", PAIRS, int(RATE))
        return folder / "in.wav"
    PAIRS.astype(">i2" if kind == "big-endian" else "<i2").tofile(folder / "in.sigmf-data")
    write_metadata(
        folder / "in.sigmf-meta", "ci16_be" if kind == "big-endian" else "ci16_le", RATE, [], []
    )
    if kind != "archive":
        return folder / "in.sigmf-meta"
    with tarfile.open(folder / "in.sigmf", "w") as archive:
        for name in "in.sigmf-meta", "in.sigmf-data":
            archive.add(folder / name, name)
    return folder / "in.sigmf"


@pytest.mark.parametrize("kind", ["sigmf", "cs16", "wav", "archive", "big-endian"])
def test_any_input_becomes_a_viewable_recording(feed, tmp_path, kind):
    source = make_input(kind, tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    graph = feed(dronewatch.sigmf_sink(str(tmp_path / "out"), str(source), RATE))
    graph.send(*(record(source, number).to_dict() for number in range(4)))
    graph.end()
    assert graph.sink.error is None

    result = load(tmp_path / "out" / "in.sigmf-meta")
    assert np.allclose(result.read_samples(), SAMPLES)
    keys = "sample_start", "sample_count", "freq_lower_edge", "freq_upper_edge", "label"
    bursts = [[one[f"core:{key}"] for key in keys] for one in result.get_annotations()]
    assert len(bursts) == 8
    assert bursts[2:4] == [
        [FRAME + 128, 128, -31250, 218750, "unknown"],
        [FRAME + 512, 256, -406250, -281250, '<ü"]>'],
    ]
    linked = any((tmp_path / "out" / "in.sigmf-data").samefile(path) for path in before)
    assert linked == (kind in ("sigmf", "cs16"))
    assert {path: path.read_bytes() for path in before} == before


def test_each_input_gets_one_file_that_is_valid_after_every_frame(tmp_path):
    first, second = bare(tmp_path / "a" / "in.cs16"), bare(tmp_path / "b" / "in.cs16")
    annotations = annotate([first, second, first], tmp_path / "out")
    for source, name, number, count in [
        (first, "in", 0, 2),
        (first, "in", 1, 4),
        (second, "in-2", 0, 2),
        (first, "in", 0, 4),
    ]:
        annotations.add(record(source, number))
        assert len(load(tmp_path / "out" / f"{name}.sigmf-meta").get_annotations()) == count


def test_a_file_source_that_repeats_needs_no_name(tmp_path):
    annotations = annotate([bare(tmp_path / "in.cs16")], tmp_path / "seen.sigmf-meta")
    for number in range(9):
        annotations.add(record(None, number))
    assert len(load(tmp_path / "seen.sigmf-meta").get_annotations()) == 8


def test_memory_stays_flat(tmp_path):
    os.truncate(source := bare(tmp_path / "in.cs16"), 4 * FRAME * 1000)
    annotations = annotate([source], tmp_path / "out")
    annotations.add(record(source, 0))
    tracemalloc.start()
    for number in range(1, 1000):
        annotations.add(record(source, number))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 200_000  # the annotations take a megabyte
    assert len(json.loads((tmp_path / "out/in.sigmf-meta").read_text())["annotations"]) == 2000


def test_nothing_is_replaced(tmp_path):
    source = make_input("sigmf", tmp_path)
    shutil.copy(source, tmp_path / "other.sigmf-data")
    for out in tmp_path, source, tmp_path / "other.sigmf-meta":
        with pytest.raises(DronewatchError, match="replace nothing"):
            annotate([source], out)


def test_what_cannot_be_annotated_is_refused(tmp_path):
    first, second = bare(tmp_path / "a.cs16"), bare(tmp_path / "b.cs16")
    os.mkfifo(pipe := tmp_path / "pipe.cs16")
    with pytest.raises(DronewatchError, match="snapshots"):
        annotate([pipe], tmp_path)
    with pytest.raises(DronewatchError, match="snapshots"):
        annotate([first], tmp_path).add(record(first, 0, live=True))
    with pytest.raises(DronewatchError, match="not a recording to annotate"):
        annotate([first], tmp_path).add(record(second, 0))
    with pytest.raises(DronewatchError, match="name a folder"):
        annotate([first, second], tmp_path / "one.sigmf-meta")


@pytest.mark.parametrize("kind", ["cs16", "wav"])
@pytest.mark.parametrize("room", [1, 100, 300])
def test_a_full_disk_leaves_whole_annotations(tmp_path, full_disk, kind, room):
    source, meta = make_input(kind, tmp_path), tmp_path / "out" / "in.sigmf-meta"
    annotations = annotate([source], meta.parent)
    annotations.add(record(source, 0))
    before = meta.read_bytes()
    with pytest.raises(DronewatchError, match="so far are whole"), full_disk(len(before) + room):
        annotations.add(record(source, 1))
    assert meta.read_bytes() == before
    annotations.add(record(source, 3))
    assert len(load(meta).get_annotations()) == 4


@pytest.mark.parametrize("kind", ["cs16", "wav"])
def test_a_disk_that_is_full_at_the_start_shifts_no_samples(tmp_path, full_disk, kind):
    annotations = annotate([source := make_input(kind, tmp_path)], tmp_path / "out")
    for number, size in enumerate([10, 600]):
        with pytest.raises(DronewatchError, match="Cannot write"), full_disk(size):
            annotations.add(record(source, number))
    annotations.add(record(source, 3))
    assert np.allclose(load(tmp_path / "out" / "in.sigmf-meta").read_samples(), SAMPLES)
