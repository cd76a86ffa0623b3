"""Finding the programs that come with GNU Radio."""

import os
import shutil
import sys
from pathlib import Path


def find_program(name: str, ours_first: bool = False) -> Path | None:
    """On the PATH, or in our Python's prefix, as in an inactive conda environment."""
    ours, theirs = [str(Path(sys.base_prefix, "bin"))], os.get_exec_path()
    found = shutil.which(name, path=os.pathsep.join(ours + theirs if ours_first else theirs + ours))
    return Path(found) if found else None
