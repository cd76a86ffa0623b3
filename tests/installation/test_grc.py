import json
import os
import sys
from dataclasses import replace

import pytest

from dronewatch.core import paths
from dronewatch.errors import DronewatchError
from dronewatch.installation import launch
from dronewatch.installation.companion import Companion
from dronewatch.installation.interpreter import Interpreter

pytestmark = [pytest.mark.slow, pytest.mark.gnuradio]

SIMULATED = paths.EXAMPLES / "simulated.grc"


def test_install_grc_makes_the_systems_grcc_run_the_blocks(user, dronewatch, grc_python):
    search_path = grc_python, "-c", "import sys; print([p for p in sys.path if '.local' not in p])"
    before = user.run(*search_path)
    # grcc leaves out the blocks that it does not know.
    user.attempt("grcc", SIMULATED)
    assert not any("import dronewatch" in one.read_text() for one in user.home.glob("*.py"))

    user.run(*dronewatch, "install-grc")
    user.run(*dronewatch, "install-grc")
    # grcc drops the exit code of the flowgraph, so its output has to tell.
    done = user.attempt("grcc", "-r", SIMULATED)
    assert "Traceback" not in done.stderr
    assert [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    assert user.run(*search_path) == before

    user.run(*dronewatch, "install-grc", "--remove")
    assert not list(user.home.rglob("dronewatch*"))


@pytest.fixture
def companion(user, monkeypatch):
    monkeypatch.setattr(os, "environ", user.environment)
    return Companion.run_by(Interpreter())


def test_another_python_version_is_refused_with_the_remedy(companion):
    with pytest.raises(DronewatchError, match=r"cannot share.*--system-site-packages"):
        replace(companion, abi="cpython-39-x86_64-linux-gnu").install()


def test_a_failed_install_leaves_nothing(companion, user):
    broken = Interpreter((sys.executable, "-c", "raise ImportError('NumPy is too old')"))
    with pytest.raises(DronewatchError, match="NumPy is too old"):
        replace(companion, python=broken).install()
    assert not list(user.home.rglob("dronewatch*"))


def test_outdated_block_files_do_not_count(companion, tmp_path):
    companion = replace(companion, searched=[paths.GRC_BLOCKS, tmp_path])
    assert companion.shows_blocks()
    (tmp_path / next(paths.GRC_BLOCKS.glob("*.block.yml")).name).write_text("id: old")
    assert not companion.shows_blocks()


def test_grc_opens_the_companion_with_our_python_and_blocks(user, monkeypatch):
    started = []
    monkeypatch.setattr(os, "environ", user.environment)
    monkeypatch.setattr(os, "execv", lambda _, command: started.extend(command))
    launch.open_companion(SIMULATED)
    python, program, flowgraph = started
    assert (python, program.name) == (sys.executable, "gnuradio-companion")
    # grcc finds blocks as the window does, and needs no display.
    user.run(python, program.with_name("grcc"), flowgraph)
    assert not list(user.home.rglob("dronewatch*"))
