"""The public API as a whole: its guide, its errors, and its manners in a host program."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from without_pytorch import WITHOUT_PYTORCH

import dronewatch
from dronewatch import DronewatchError, evaluate, learn, train

GUIDE = Path(__file__).parents[1] / "docs" / "python.md"
# Runs a program without GNU Radio, and fails if it has changed what its host relies on.
HOST = """
import gc, logging, os, random, signal, sys, warnings
import numpy, rich.console
sys.modules["gnuradio"] = None
{before}

def state():
    root, torch = logging.getLogger(), sys.modules.get("torch")
    return dict(
        environment=[one for one in os.environ.items() if one[0][:4] not in ("KMP_", "TORC")],
        folder=os.getcwd(),
        collector=(gc.get_freeze_count(), gc.isenabled()),
        signals=[signal.getsignal(one) for one in (signal.SIGINT, signal.SIGTERM, signal.SIGPIPE)],
        logging=(root.level, list(root.handlers), logging.getLogger("torch.onnx").level),
        random=(random.getstate(), numpy.random.get_state()[1].tolist()),
        denormals=sys.float_info.min / 2,
        torch=torch and torch.get_rng_state().tolist(),
    )

before = state()
exec(sys.argv[1], {{}})
changed = [key for key, value in state().items() if value != before[key]]
assert not changed, changed
"""


def in_a_host(program, folder, before=WITHOUT_PYTORCH):
    line = [sys.executable, "-c", HOST.format(before=before), program]
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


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


@pytest.mark.slow
def test_training_an_encoder_is_silent_and_changes_nothing_global(spectrograms, tmp_path):
    pytest.importorskip("torch")
    program = f"import dronewatch; dronewatch.train({str(spectrograms)!r}, steps=1)"
    assert in_a_host(program, tmp_path, "import torch") == ""
    assert not list(tmp_path.iterdir())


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
