"""The radios that are plugged in, as the kernel lists them. None is opened."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

LISTING, NODES = Path("/sys/bus/usb/devices"), Path("/dev/bus/usb")
UHD = "uhd"
# By vendor and product: the radio's name, and its driver, which is UHD or one of SoapySDR's.
KNOWN = {
    ("2500", "0020"): ("USRP B200 or B210", UHD),
    ("2500", "0021"): ("USRP B200mini", UHD),
    ("2500", "0022"): ("USRP B205mini", UHD),
    ("3923", "7813"): ("USRP-2900", UHD),
    ("3923", "7814"): ("USRP-2901", UHD),
    ("1d50", "6089"): ("HackRF One", "hackrf"),
    ("1d50", "60a1"): ("Airspy", "airspy"),
    ("2cf0", "5246"): ("bladeRF", "bladerf"),
    ("2cf0", "5250"): ("bladeRF 2.0", "bladerf"),
    ("0bda", "2832"): ("RTL-SDR", "rtlsdr"),
    ("0bda", "2838"): ("RTL-SDR", "rtlsdr"),
    ("0456", "b673"): ("Pluto", "plutosdr"),
}


@dataclass(frozen=True)
class UsbRadio:
    name: str
    driver: str
    vendor: str
    product: str
    node: Path

    @property
    def source(self) -> str:
        """What a command calls it."""
        return "uhd:type=b200" if self.driver == UHD else f"soapy:driver={self.driver}"

    def permission_remedy(self) -> str | None:
        if os.access(self.node, os.R_OK | os.W_OK):
            return None
        if not self.node.exists():
            return f"{self.node} is missing. In a container, pass {NODES} in."
        with suppress(KeyError):  # a group with no name
            if (group := self.node.group()) != "root":
                return f"Run `sudo usermod -aG {group} $USER`, and log in again."
        # Debian 12 has no rule for a B205mini, and its others may serve only a local desktop.
        rule = (
            f'SUBSYSTEM=="usb", ATTR{{idVendor}}=="{self.vendor}",'
            f' ATTR{{idProduct}}=="{self.product}", MODE="0660", GROUP="plugdev"'
        )
        return (
            f"Run `echo '{rule}' | sudo tee -a /etc/udev/rules.d/60-dronewatch.rules`, and plug it"
            " in again."
        )


def plugged_in() -> list[UsbRadio]:
    found = []
    for file in sorted(LISTING.glob("*/idVendor")):
        vendor, product, bus, number = (
            file.with_name(name).read_text().strip()
            for name in ("idVendor", "idProduct", "busnum", "devnum")
        )
        if known := KNOWN.get((vendor, product)):
            found.append(UsbRadio(*known, vendor, product, NODES / bus.zfill(3) / number.zfill(3)))
    return found
