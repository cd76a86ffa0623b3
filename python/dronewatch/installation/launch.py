"""Opening GNU Radio Companion under our own Python, where the blocks are sure to import."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from dronewatch.core import paths
from dronewatch.errors import DronewatchError
from dronewatch.installation import bridge, checks
from dronewatch.installation.companion import NOT_INSTALLED, Companion
from dronewatch.installation.interpreter import Interpreter


def open_companion(flowgraph: Path | None) -> NoReturn:
    checks.gnuradio()
    prefix = Interpreter().ask("from gnuradio import gr", "gr.prefix()")
    program = Path(prefix, "bin", "gnuradio-companion")
    if not program.exists():
        raise DronewatchError(NOT_INSTALLED)
    if not Companion.run_by(Interpreter()).shows_blocks():
        _prepend("GRC_BLOCKS_PATH", paths.GRC_BLOCKS)
    _prepend("PYTHONPATH", bridge.PACKAGES)
    arguments = [program, flowgraph] if flowgraph else [program]
    os.execv(sys.executable, (sys.executable, *arguments))


def _prepend(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))
