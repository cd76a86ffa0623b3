"""The public API as a whole: its guide, its errors, and its manners in a host program."""

import re
from pathlib import Path

import pytest
from host import in_a_host

import dronewatch
from dronewatch import DronewatchError, evaluate, learn, train

GUIDE = Path(__file__).parents[1] / "docs" / "python.md"


def test_every_name_is_there_and_is_in_the_guide():
    for name in dronewatch.__all__:
        assert getattr(dronewatch, name).__name__ == name in dir(dronewatch)
        assert f"`{name}" in GUIDE.read_text()
    assert not hasattr(dronewatch, "Detecter")


@pytest.mark.slow
def test_the_guides_examples_print_what_it_says_and_nothing_else(tmp_path):
    blocks = re.findall(r"```(python|text)\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    program, output = (
        "".join(text for its, text in blocks if its == kind) for kind in ("python", "text")
    )
    assert in_a_host(program, tmp_path) == output != ""


def test_a_warning_is_not_printed(tmp_path):
    (tmp_path / "brief.cf32").write_bytes(bytes(800))
    (tmp_path / "passed over.mat").write_bytes(bytes(800))
    program = "import dronewatch; assert list(dronewatch.Detector(rate=20e6).read('.'))"
    assert in_a_host(program, tmp_path) == ""


def test_bad_arguments_are_refused_by_name(tmp_path, starter, spectrograms):
    for call, complaint in [
        (lambda: train(tmp_path), "not a folder of recordings"),
        (lambda: train(None), "`dataset` cannot be None"),
        (lambda: train(tmp_path, accept=2), "`accept` cannot be 2"),
        (lambda: train(tmp_path, recipe="mine"), "`recipe` cannot be 'mine'.*paper-compact"),
        (lambda: train(tmp_path, ambient=7), "`ambient` cannot be 7"),
        (lambda: train(spectrograms, ambient="wifi"), "wifi: there is no such class"),
        (lambda: train(tmp_path, epochs=3), "no keyword `epochs`"),
        (lambda: evaluate(tmp_path, starter, seed=1), "--seed is for training"),
        (lambda: learn(tmp_path), "no site"),
        (lambda: learn(tmp_path, min_size=1), "`min_size` cannot be 1"),
        (lambda: starter.save(tmp_path.parent), "not empty"),
    ]:
        with pytest.raises(DronewatchError, match=complaint):
            call()
