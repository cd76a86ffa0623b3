"""A user with an empty home folder, and environments that borrow this one's packages."""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from dronewatch.installation.bridge import package_folders

NOT_LENT = re.compile(r"torch|onnx(?!runtime)|(gr_)?dronewatch")


class User:
    """Runs commands in a home folder of their own, with GNU Radio on the PATH and no more."""

    def __init__(self, home, programs):
        self.home = home
        self.environment = {
            "HOME": str(home),
            "PATH": os.pathsep.join([str(programs), *os.get_exec_path()]),
            "LANG": "C.UTF-8",
            "ORT_DISABLE_TELEMETRY": "1",
            # Some processors need these for correct arithmetic.
            **{key: value for key, value in os.environ.items() if key.startswith("OPENBLAS_")},
        }

    def attempt(self, *command, **variables):
        environment = self.environment | variables
        return subprocess.run(
            command, cwd=self.home, env=environment, capture_output=True, text=True, timeout=300
        )

    def run(self, *command, **variables):
        done = self.attempt(*command, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def gnuradio_bin():
    return Path(pytest.importorskip("gnuradio.gr").prefix(), "bin")


@pytest.fixture
def user(tmp_path, gnuradio_bin):
    (tmp_path / "home").mkdir()
    return User(tmp_path / "home", gnuradio_bin)


@pytest.fixture
def checkout():
    return Path(__file__).parents[2]


@pytest.fixture
def dronewatch():
    """The command of the running environment."""
    return sys.executable, "-m", "dronewatch"


@pytest.fixture
def grc_python(gnuradio_bin):
    """The Python that the system's own GRC runs flowgraphs with."""
    return gnuradio_bin / "python3"


@pytest.fixture
def sensor(tmp_path):
    """The `bin` of a new environment that has the dependencies, but neither PyTorch nor us."""
    prefix = tmp_path / "sensor"
    venv.create(prefix, symlinks=True)
    borrowed = tmp_path / "borrowed" / "site-packages"
    borrowed.mkdir(parents=True)
    for folder in package_folders():
        for package in Path(folder).glob("*") if folder.endswith("-packages") else ():
            link = borrowed / package.name
            if not (NOT_LENT.match(package.name) or link.is_symlink()):
                link.symlink_to(package)
    packages = prefix / "lib" / f"python{sysconfig.get_python_version()}" / "site-packages"
    (packages / "borrowed.pth").write_text(f"{borrowed}\n")
    return prefix / "bin"
