import shutil
import sys

import pytest

from dronewatch.core import paths, pytorch
from dronewatch.errors import DronewatchError
from dronewatch.installation import checks

pytestmark = pytest.mark.gnuradio

# What GNU Radio built for NumPy 1 prints under NumPy 2, in short.
NUMPY_MISMATCH = """
import sys
print("A module that was compiled using NumPy 1.x cannot be run in", file=sys.stderr)
raise ImportError("initialization failed")
"""


def faults(report):
    return [line for line in report.splitlines() if line.startswith("FAULT")]


def test_says_to_install_the_blocks_into_grc(user, dronewatch):
    done = user.attempt(*dronewatch, "doctor")
    assert done.returncode == 1
    (fault,) = faults(done.stdout)
    assert "not on GRC's path" in fault
    assert "dronewatch install-grc" in fault


@pytest.mark.parametrize(
    ("gnuradio", "remedy"),
    [
        ("raise ModuleNotFoundError('gnuradio')", "--system-site-packages"),
        ("import os; os.abort()", "--system-site-packages"),
        (NUMPY_MISMATCH, "'numpy<2'"),
    ],
    ids=["missing", "crashing", "numpy"],
)
def test_outlives_a_broken_gnuradio(user, dronewatch, tmp_path, gnuradio, remedy):
    (tmp_path / "gnuradio.py").write_text(gnuradio)
    done = user.attempt(*dronewatch, "doctor", PYTHONPATH=str(tmp_path))
    assert done.returncode == 1
    assert remedy in faults(done.stdout)[0]
    assert "Traceback" not in done.stderr


def test_names_a_broken_package(tmp_path, monkeypatch):
    (tmp_path / "numba.py").write_text("raise ImportError('numba is broken')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(DronewatchError, match=r"numba is broken.*pip install"):
        checks.packages()


def test_finds_a_damaged_starter_model(tmp_path, monkeypatch):
    shutil.copytree(paths.MODELS / "starter", tmp_path / "starter")
    (tmp_path / "starter" / "encoder.onnx").write_bytes(b"damaged")
    monkeypatch.setattr(paths, "MODELS", tmp_path)
    with pytest.raises(DronewatchError, match="reinstall"):
        checks.starter_model()


def test_no_pytorch_is_only_a_remark(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(checks.Remark):
        checks.pytorch()


@pytest.mark.parametrize(("release", "too_old"), [("1.13.0a0", True), ("2.10.0+cpu", False)])
def test_a_pytorch_that_cannot_export_does_not_count(monkeypatch, release, too_old):
    monkeypatch.setattr(pytorch, "find_spec", lambda package: package)
    monkeypatch.setattr(pytorch, "version", lambda _: release)
    assert pytorch.pytorch_fault() == (f"torch {release} is older than 2.9" if too_old else None)
