import os
import subprocess
import sys
from pathlib import Path

import pytest
from gnuradio import gr

from dronewatch.core import paths


@pytest.fixture(scope="session")
def settings(tmp_path_factory):
    """Variables that keep GNU Radio away from the user's own files and display."""
    home = str(tmp_path_factory.mktemp("home"))
    return {
        **dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"], home),
        "GRC_BLOCKS_PATH": str(paths.GRC_BLOCKS),
        "QT_QPA_PLATFORM": "offscreen",
    }


@pytest.fixture(scope="session")
def python(settings):
    """Runs Python to its end, and insists that nothing went wrong."""

    def run(*arguments, cwd=settings["HOME"]):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=cwd,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=300,
        )
        # GRC and the blocks log some faults and carry on.
        assert done.returncode == 0, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def scripts(python, tmp_path_factory):
    """The folder that grcc has compiled every example into."""
    folder = tmp_path_factory.mktemp("scripts")
    python(Path(gr.prefix(), "bin", "grcc"), "-o", folder, *paths.EXAMPLES.glob("*.grc"))
    return folder
