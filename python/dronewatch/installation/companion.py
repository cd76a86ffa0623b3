"""GNU Radio Companion: where it looks for blocks, and whether ours show and run in it."""

import shlex
import shutil
import sys
import sysconfig
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dronewatch.core import paths
from dronewatch.errors import DronewatchError
from dronewatch.installation import bridge
from dronewatch.installation.interpreter import Failure, Interpreter
from dronewatch.installation.programs import find_program

_SURVEY = """
import inspect, site, sysconfig
from gnuradio import gr
from gnuradio.grc.core.Config import Config

settings = {"version": gr.version(), "prefs": gr.prefs(), "install_prefix": gr.prefix()}
accepted = inspect.signature(Config).parameters  # they differ within 3.10
config = Config(**{name: value for name, value in settings.items() if name in accepted})
survey = (sysconfig.get_config_var("SOABI"), site.getusersitepackages(),
          config.hier_block_lib_dir, config.block_paths)
"""

RUNTIME_PACKAGES = "numba, onnxruntime, pydantic, pyfftw, sklearn.neighbors"
# In a flowgraph's order: GNU Radio has loaded its own NumPy by the time our packages ask for one.
_RUN_BLOCKS = f"from gnuradio import gr, dronewatch; import {RUNTIME_PACKAGES}"

PROGRAM = "gnuradio-companion"
NOT_INSTALLED = (
    "GNU Radio Companion is not installed. It is in apt's gnuradio and conda-forge's gnuradio-grc."
)
_MEND = (
    "Install gr-dronewatch into an environment made with `{python} -m venv --system-site-packages`,"
    " and run `dronewatch install-grc` from there. Or use `dronewatch grc`, which opens the GNU"
    " Radio Companion of this installation."
)


@dataclass(frozen=True)
class Companion:
    python: Interpreter
    abi: str
    bridge_file: Path
    block_folder: Path
    searched: list[Path]

    @classmethod
    def run_by(cls, python: Interpreter) -> "Companion":
        try:
            abi, user_site, user_blocks, searched = python.ask(_SURVEY, "survey")
        except Failure as error:
            raise DronewatchError(
                f"{python} cannot load GNU Radio Companion ({error}). Reinstall GNU Radio, or "
                "put a working gnuradio-companion first on the PATH."
            ) from error
        return cls(
            python,
            abi,
            bridge_file=Path(user_site, "gnuradio", "dronewatch.py"),
            block_folder=Path(user_blocks, "dronewatch"),
            searched=[Path(folder) for folder in searched],
        )

    @classmethod
    def of_user(cls) -> "Companion":
        """The one that the user's shell starts."""
        program = find_program(PROGRAM)
        if program is None:
            raise DronewatchError(NOT_INSTALLED)
        with program.open(errors="replace") as script:
            first_line = script.readline().strip()
        if not first_line.startswith("#!") or "python" not in first_line:
            raise DronewatchError(
                f"{program} does not say which Python it uses. Put the folder of the real "
                f"{program.name} first on the PATH, or use `dronewatch grc`."
            )
        return cls.run_by(Interpreter(tuple(shlex.split(first_line[2:]))))

    def shows_blocks(self) -> bool:
        # Of two files for one block, GRC keeps the later.
        found = {
            file.name: file
            for folder in self.searched
            for file in folder.rglob("dronewatch*.yml")
            if file.exists()
        }
        return all(
            file.name in found and found[file.name].read_bytes() == file.read_bytes()
            for file in _block_files()
        )

    def require_same_abi(self) -> None:
        ours = sysconfig.get_config_var("SOABI")
        if self.abi != ours:
            raise DronewatchError(
                f"GNU Radio Companion uses {self.python} ({self.abi}), which cannot share packages "
                f"with {sys.executable} ({ours}). {_MEND.format(python=self.python)}"
            )

    def reason_blocks_fail(self) -> str | None:
        try:
            imported = self.python.ask(_RUN_BLOCKS, "dronewatch.__file__")
        except Failure as error:
            return str(error)
        return None if Path(imported).resolve() == bridge.BLOCKS else f"it imports {imported}"

    def install(self) -> list[Path]:
        """Make the blocks show and run, and return what had to be written for that."""
        self.require_same_abi()
        self.remove()
        written = []
        if self.reason_blocks_fail():
            self.bridge_file.parent.mkdir(parents=True, exist_ok=True)
            self.bridge_file.write_text(bridge.source())
            written.append(self.bridge_file)
            if reason := self.reason_blocks_fail():
                self.remove()
                raise DronewatchError(
                    f"GNU Radio Companion uses {self.python}, which cannot run the blocks with "
                    f"this installation's packages ({reason}). {_MEND.format(python=self.python)}"
                )
        if not self.shows_blocks():
            self.block_folder.mkdir(parents=True, exist_ok=True)
            for file in _block_files():
                shutil.copyfile(file, self.block_folder / file.name)
            written.append(self.block_folder)
        return written

    def remove(self) -> list[Path]:
        """Undo `install`, and return the files that were there."""
        candidates = [
            self.bridge_file,
            *self.bridge_file.parent.glob("__pycache__/dronewatch.*.pyc"),
            *self.block_folder.glob("dronewatch*.yml"),
        ]
        files = [file for file in candidates if file.exists()]
        for file in files:
            file.unlink()
        for file in reversed(files):
            with suppress(OSError):  # the folder holds something else too
                file.parent.rmdir()
        return files


def _block_files() -> list[Path]:
    return sorted(paths.GRC_BLOCKS.glob("dronewatch*.yml"))
