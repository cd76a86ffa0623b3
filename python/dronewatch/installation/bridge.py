"""A stand-in for `gnuradio.dronewatch` that leads another Python to this installation.

A `.pth` file would show our packages to every program of that Python. The bridge shows them only
to a program that imports the blocks.
"""

import sys
from pathlib import Path

PACKAGES = Path(__file__).resolve().parents[2]
BLOCKS = PACKAGES / "gnuradio" / "dronewatch" / "__init__.py"

_SOURCE = '''\
"""Written by `dronewatch install-grc`; `dronewatch install-grc --remove` takes it away."""

import importlib.util
import os
import sys

BLOCKS = {blocks!r}
FOLDERS = {folders!r}

if not os.path.exists(BLOCKS):
    raise ImportError(f"{{BLOCKS}} is gone. Run `dronewatch install-grc` again.")

sys.path[:0] = [folder for folder in FOLDERS if folder not in sys.path]
spec = importlib.util.spec_from_file_location(__name__, BLOCKS)
sys.modules[__name__] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[__name__])
'''


def package_folders() -> list[str]:
    """Where this process finds gr-dronewatch and what it depends on."""
    installed = [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
    return installed if str(PACKAGES) in installed else [str(PACKAGES), *installed]


def source() -> str:
    return _SOURCE.format(blocks=str(BLOCKS), folders=package_folders())
