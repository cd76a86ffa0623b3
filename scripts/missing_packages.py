"""Print, as arguments for pip, the project's requirements that this Python does not meet."""

import ast
import re
import shlex
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement  # GNU Radio depends on it


def requirements() -> list[Requirement]:
    # Python 3.10 has no TOML parser, but a TOML list of strings is a Python list too.
    text = (Path(__file__).parent.parent / "pyproject.toml").read_text()
    (listed,) = re.findall(r"^dependencies = (\[.*?^\])", text, re.MULTILINE | re.DOTALL)
    everywhere = map(Requirement, ast.literal_eval(listed))
    return [each for each in everywhere if not each.marker or each.marker.evaluate()]


def is_met(requirement: Requirement) -> bool:
    try:
        return requirement.specifier.contains(metadata.version(requirement.name), prereleases=True)
    except metadata.PackageNotFoundError:
        return False


if missing := [f"{each.name}{each.specifier}" for each in requirements() if not is_met(each)]:
    major, minor = map(int, metadata.version("numpy").split(".")[:2])
    # Without this, pip would be free to replace the NumPy that GNU Radio was built for.
    keep_numpy = f"numpy=={major}.{minor}.*" if (major, minor) >= (1, 24) else "numpy<2"
    print(shlex.join(dict.fromkeys([*missing, keep_numpy])))
