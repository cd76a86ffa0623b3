"""What UHD and SoapySDR have for USB radios. Their own programs say, and search for no radio."""

import re
import subprocess
import sys
from pathlib import Path

from dronewatch.errors import DronewatchError
from dronewatch.installation.programs import find_program

# A B2xx holds no firmware or FPGA image of its own, and UHD loads them at each start.
B2XX_IMAGES = "usrp_b200_fw.hex", "usrp_b2*_fpga.bin"
DOWNLOADER = "uhd_images_downloader"


def usrp_images() -> Path:
    """Their folder."""
    folder = _ask("uhd_config_info", "--images-dir", "Images directory:", "uhd-host", "uhd")
    if not (folder and all(any(Path(folder).glob(name)) for name in B2XX_IMAGES)):
        downloader = find_program(DOWNLOADER, ours_first=True) or DOWNLOADER
        raise DronewatchError(
            "UHD has no images for a USB USRP. Fetch them from Ettus once, with"
            f" `{'' if _is_conda() else 'sudo '}{downloader} -t b2xx`."
        )
    return Path(folder)


def soapy_drivers() -> list[str]:
    listed = _ask("SoapySDRUtil", "--info", "Available factories...", "soapysdr-tools", "soapysdr")
    return [name for name in listed.split(", ") if name.isidentifier() and name != "null"]


def require_soapy_driver(driver: str) -> None:
    if driver in soapy_drivers():
        return
    package = f"soapysdr-module-{driver}"
    remedy = _install(package, package)
    if driver == "plutosdr" and not _is_conda():
        remedy = "Debian 12 has no package for it, so build github.com/pothosware/SoapyPlutoSDR."
    raise DronewatchError(f"SoapySDR has no {driver} driver. {remedy}")


def _ask(name: str, option: str, heading: str, debian_package: str, conda_package: str) -> str:
    """The rest of the program's line that starts with this heading."""
    if not (program := find_program(name, ours_first=True)):
        raise DronewatchError(f"{name} is missing. {_install(debian_package, conda_package)}")
    try:
        done = subprocess.run(
            [program, option], capture_output=True, text=True, errors="replace", timeout=60
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise DronewatchError(f"{program} does not run ({error}). Reinstall it.") from error
    line = re.search(f"^{re.escape(heading)}(.*)", done.stdout, re.MULTILINE)
    return line[1].strip() if line else ""


def _install(debian_package: str, conda_package: str) -> str:
    if _is_conda():
        return f"Run `conda install -p {sys.base_prefix} -c conda-forge {conda_package}`."
    return f"Run `sudo apt install {debian_package}`."


def _is_conda() -> bool:
    return Path(sys.base_prefix, "conda-meta").is_dir()
