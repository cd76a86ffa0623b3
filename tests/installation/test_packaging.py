import shutil
import sys
import zipfile

import pytest

from dronewatch.core import paths

pytestmark = [pytest.mark.slow, pytest.mark.gnuradio]

OFFLINE = "--no-deps", "--no-build-isolation", "--no-index"


def lend_compiled_code(checkout, sensor):
    """Numba takes it while the source has the same size and time, and a minute is saved."""
    (installed,) = sensor.parent.glob("lib/*/site-packages/dronewatch")
    package = checkout / "python" / "dronewatch"
    for source in package.rglob("*.py"):
        shutil.copystat(source, installed / source.relative_to(package))
    for code in package.rglob("*.nb[ci]"):
        shutil.copy(code, installed / code.relative_to(package))


def assert_runs_the_demo(user, sensor):
    assert user.attempt(sensor / "python", "-c", "import torch").returncode != 0
    user.run(sensor / "dronewatch", "demo")
    assert (user.home / "dronewatch-demo.png").exists()


def assert_fits_into_grc(user, prefix):
    user.run(prefix / "bin" / "dronewatch", "install-grc")
    assert f"Starter model: {prefix}" in user.run(prefix / "bin" / "dronewatch", "doctor")
    user.run("grcc", paths.EXAMPLES / "simulated.grc")


def test_wheel(user, sensor, checkout):
    user.run(sys.executable, "-m", "pip", "wheel", *OFFLINE, checkout)
    (wheel,) = user.home.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert "gnuradio/__init__.py" not in names
    assert "dronewatch/py.typed" in names
    assert sum(name.endswith("starter/encoder.onnx") for name in names) == 1

    user.run(sensor / "python", "-m", "pip", "install", *OFFLINE, wheel)
    lend_compiled_code(checkout, sensor)
    assert_fits_into_grc(user, sensor.parent)
    assert_runs_the_demo(user, sensor)


def test_git_url(user, sensor, checkout, tmp_path):
    # A repository of its own, so that uncommitted work is tested too.
    repository = tmp_path / "repository.git"
    git = "git", "-C", checkout, f"--git-dir={repository}", f"--work-tree={checkout}"
    user.run("git", "init", "--bare", repository)
    user.run(*git, "add", "--all")
    user.run(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "--message=Test")

    user.run(sensor / "python", "-m", "pip", "install", *OFFLINE, f"git+{repository.as_uri()}")
    assert f"Starter model: {sensor.parent}" in user.attempt(sensor / "dronewatch", "doctor").stdout


def test_cmake(user, checkout, tmp_path):
    prefix = tmp_path / "prefix"
    options = f"-DCMAKE_INSTALL_PREFIX={prefix}", f"-DPython3_EXECUTABLE={sys.executable}"
    user.run("cmake", checkout, *options)
    user.run("make", "install")
    assert list(prefix.glob("share/gnuradio/grc/blocks/dronewatch_*.block.yml"))
    assert_fits_into_grc(user, prefix)


def test_cmake_names_missing_packages(user, sensor, checkout, tmp_path):
    for link in tmp_path.glob("borrowed/site-packages/onnxruntime*"):
        link.unlink()
    done = user.attempt("cmake", checkout, f"-DPython3_EXECUTABLE={sensor / 'python'}")
    assert "pip install 'onnxruntime>=" in done.stderr
