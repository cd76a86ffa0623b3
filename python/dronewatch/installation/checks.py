"""What `dronewatch doctor` looks at. A check says what it found, or raises with the remedy."""

import sys
from collections.abc import Callable

from dronewatch.core import paths
from dronewatch.core.pytorch import pytorch_fault
from dronewatch.errors import DronewatchError
from dronewatch.installation import companion, drivers, usb
from dronewatch.installation.interpreter import Failure, Interpreter
from dronewatch.installation.programs import find_program


class Remark(Exception):
    """Worth knowing, but no fault."""


def gnuradio() -> str:
    try:
        version, numpy_version = Interpreter().ask(
            "import numpy; from gnuradio import gr", "[gr.version(), numpy.__version__]"
        )
    except Failure as error:
        if "compiled using NumPy 1.x" in error.output:
            raise DronewatchError(
                "It was built for NumPy 1, but a newer NumPy hides that one. "
                f"Run `{sys.executable} -m pip install 'numpy<2' .` in the source folder."
            ) from error
        raise DronewatchError(
            f"{sys.executable} cannot import GNU Radio ({error}). Run `make env` in the source "
            "folder, or install GNU Radio 3.10 and then gr-dronewatch into an environment made "
            "with `-m venv --system-site-packages` by GNU Radio's Python."
        ) from error
    if not version.lstrip("v").startswith("3.10."):
        raise DronewatchError(f"This is GNU Radio {version}. Install version 3.10.")
    return f"{version}, with NumPy {numpy_version} in {sys.executable}"


def packages() -> str:
    try:
        Interpreter().ask(f"import {companion.RUNTIME_PACKAGES}")
    except Failure as error:
        raise DronewatchError(
            f"A Python package is missing or broken ({error}). "
            f"Run `{sys.executable} -m pip install .` in the source folder."
        ) from error
    return "all import"


def starter_model() -> str:
    folder = paths.MODELS / "starter"
    try:
        from dronewatch.recognition.model import Model

        Model.load(folder)
    except ImportError as error:
        raise Remark(f"not checked, because a package is at fault ({error})") from error
    except DronewatchError as error:
        raise DronewatchError(
            f"{error} To restore it, reinstall gr-dronewatch, or run `git restore models`."
        ) from error
    return str(folder)


def grc() -> str:
    if find_program(companion.PROGRAM) is None:
        raise Remark(companion.NOT_INSTALLED)
    theirs = companion.Companion.of_user()
    theirs.require_same_abi()
    faults = []
    if not theirs.shows_blocks():
        faults.append("The blocks are not on GRC's path, or are out of date there.")
    if reason := theirs.reason_blocks_fail():
        faults.append(f"GRC uses {theirs.python}, which cannot run the blocks ({reason}).")
    if faults:
        raise DronewatchError(" ".join([*faults, "Run `dronewatch install-grc`."]))
    return f"the blocks show, and run with {theirs.python}"


def pytorch() -> str:
    if fault := pytorch_fault():
        raise Remark(f"{fault}. Only training an encoder needs it; `make env` adds it.")
    return "installed"


def uhd() -> str:
    try:
        return f"the images for a USB USRP are in {drivers.usrp_images()}"
    except DronewatchError as error:
        raise Remark(str(error)) from error


def soapy() -> str:
    try:
        drivers.require_soapy_driver("hackrf")
    except DronewatchError as error:
        raise Remark(str(error)) from error
    return f"has the drivers {', '.join(drivers.soapy_drivers())}"


def usb_radios() -> str:
    """What is only a remark above is a fault once a radio needs it."""
    if not (radios := usb.plugged_in()):
        raise Remark("none that it knows is plugged in. It does not search the network.")
    for radio in radios:
        try:
            if radio.driver == usb.UHD:
                drivers.usrp_images()
            else:
                drivers.require_soapy_driver(radio.driver)
        except DronewatchError as error:
            raise DronewatchError(f"The {radio.name} cannot start. {error}") from error
        if remedy := radio.permission_remedy():
            raise DronewatchError(f"This user may not open the {radio.name}. {remedy}")
    return ", ".join(f"{radio.name} as {radio.source}" for radio in radios)


ALL: dict[str, Callable[[], str]] = {
    "GNU Radio": gnuradio,
    "Packages": packages,
    "Starter model": starter_model,
    "GRC": grc,
    "PyTorch": pytorch,
    "UHD": uhd,
    "SoapySDR": soapy,
    "USB radios": usb_radios,
}
