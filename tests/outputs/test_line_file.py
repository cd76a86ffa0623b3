import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronewatch.errors import DronewatchError
from dronewatch.outputs.line_file import LineFile

ONE, TWO = '{"n": 1}', '{"n": 2}'


@pytest.fixture
def path(tmp_path):
    return tmp_path / "frames.jsonl"


@pytest.mark.parametrize(
    ("before", "kept"),
    [
        (f"{ONE}\n", [ONE]),
        (ONE, [ONE]),
        (f'{ONE}\n{{"n', [ONE]),
        (f'{ONE}\n{{"n": \0\0\0', [ONE]),
        ("{", []),
        ("my notes", ["my notes"]),
    ],
)
def test_a_restart_adds_whole_lines_and_drops_only_a_torn_record(path, before, kept):
    path.write_text(before)
    LineFile(str(path)).send([TWO])
    assert path.read_text().splitlines() == [*kept, TWO]


@pytest.mark.parametrize("made_again", [False, True])
def test_it_follows_a_rotation_by_renaming(path, made_again):
    (file := LineFile(str(path))).send([ONE])
    moved = path.rename(f"{path}.1")
    if made_again:
        path.touch()
    file.send([TWO])
    assert (moved.read_text(), path.read_text()) == (f"{ONE}\n", f"{TWO}\n")


def test_a_truncation_leaves_no_hole_and_counts_towards_the_cap(path):
    (file := LineFile(str(path), max_mb=20e-6)).send([ONE])
    os.truncate(path, 0)
    file.send([TWO])
    assert {one: one.read_text() for one in path.parent.iterdir()} == {path: f"{TWO}\n"}


@given(st.lists(st.lists(st.text("ab", min_size=1, max_size=30), max_size=12), min_size=1))
def test_the_cap_keeps_the_latest_lines_over_any_restarts(tmp_path_factory, runs):
    path = tmp_path_factory.mktemp("capped") / "lines"
    for lines in runs:
        LineFile(str(path), max_mb=200e-6).send(lines)
    kept = "".join(one.read_text() for one in sorted(path.parent.iterdir(), reverse=True))
    written = "".join(f"\n{line}" for lines in runs for line in lines) + "\n"
    assert written.endswith(f"\n{kept}")
    assert min(100, len(written) - 1) <= len(kept) <= 200


def test_a_full_disk_leaves_whole_lines(path, full_disk):
    file = LineFile(str(path))
    with pytest.raises(DronewatchError, match="Cannot write to"), full_disk(12):
        file.send([ONE, TWO])
    assert path.read_text() == f"{ONE}\n"
    file.send([TWO])
    assert path.read_text() == f"{ONE}\n{TWO}\n"


@pytest.mark.parametrize("cap", [-1, float("nan")])
def test_a_bad_cap_is_refused(path, cap):
    with pytest.raises(DronewatchError, match="Give 0 for no cap"):
        LineFile(str(path), max_mb=cap)
