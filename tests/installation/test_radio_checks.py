"""What `make` and `doctor` do for a USB radio, on a made-up machine."""

import os
import shutil
import subprocess
import sys

import pytest

from dronewatch.errors import DronewatchError
from dronewatch.installation import checks, usb

B205MINI, HACKRF, KEYBOARD = ("2500", "0022"), ("1d50", "6089"), ("046d", "c31c")


def write_program(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The only folder that holds programs."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    return tmp_path / "bin"


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    monkeypatch.setattr(usb, "LISTING", tmp_path / "sys")
    monkeypatch.setattr(usb, "NODES", tmp_path / "dev")

    def plug_in(vendor, product):
        listed, node = tmp_path / "sys" / product, tmp_path / "dev/002/014"
        for folder in listed, node.parent:
            folder.mkdir(parents=True, exist_ok=True)
        facts = {"idVendor": vendor, "idProduct": product, "busnum": 2, "devnum": 14}
        for name, value in facts.items():
            (listed / name).write_text(f"{value}\n")
        node.touch()

    return plug_in


def test_missing_drivers_are_only_remarks_while_no_radio_needs_them(programs, plug_in):
    plug_in(*KEYBOARD)
    remarks = {checks.uhd: "uhd-host", checks.soapy: "soapysdr-tools", checks.usb_radios: "none"}
    for check, remark in remarks.items():
        with pytest.raises(checks.Remark, match=remark):
            check()


def test_a_usrp_needs_its_firmware_and_its_fpga_image(programs, plug_in, tmp_path):
    plug_in(*B205MINI)
    write_program(programs, "uhd_config_info", f"echo 'Images directory: {tmp_path}'")
    for image in "usrp_b200_fw.hex", "usrp_b205mini_fpga.bin":
        with pytest.raises(DronewatchError, match="sudo uhd_images_downloader -t b2xx"):
            checks.usb_radios()
        (tmp_path / image).touch()
    assert checks.usb_radios() == "USRP B205mini as uhd:type=b200"


def test_a_hackrf_needs_its_driver(programs, plug_in, tmp_path):
    plug_in(*HACKRF)
    write_program(programs, "SoapySDRUtil", "echo 'Available factories... No factories found!'")
    with pytest.raises(DronewatchError, match="sudo apt install soapysdr-module-hackrf"):
        checks.usb_radios()
    (tmp_path / "conda-meta").mkdir()
    with pytest.raises(DronewatchError, match="conda-forge soapysdr-module-hackrf"):
        checks.usb_radios()
    write_program(programs, "SoapySDRUtil", "echo 'Available factories... airspy, hackrf'")
    assert checks.usb_radios() == "HackRF One as soapy:driver=hackrf"


@pytest.mark.parametrize(
    ("group", "remedy"),
    [("plugdev", "usermod -aG plugdev"), ("root", r'ATTR\{idProduct\}=="6089".*rules\.d')],
)
def test_a_radio_that_the_user_may_not_open(programs, plug_in, monkeypatch, group, remedy):
    plug_in(*HACKRF)
    write_program(programs, "SoapySDRUtil", "echo 'Available factories... hackrf'")
    monkeypatch.setattr(os, "access", lambda _, mode: mode == os.X_OK)
    monkeypatch.setattr("pathlib.Path.group", lambda _: group)
    with pytest.raises(DronewatchError, match=remedy):
        checks.usb_radios()


def test_set_up_installs_only_the_drivers_that_are_missing(checkout, tmp_path):
    write_program(tmp_path, "sudo", '"$@"')
    write_program(tmp_path, "apt-get", 'echo "$*"')
    write_program(tmp_path, "dpkg-query", "case $3 in uhd-host|*hackrf) ;; *) echo installed; esac")
    line = [shutil.which("bash"), checkout / "scripts/radio-drivers.sh"]
    calls = subprocess.check_output(line, env={"PATH": f"{tmp_path}:/usr/bin:/bin"}, text=True)
    assert calls.endswith(" --no-install-recommends uhd-host soapysdr-module-hackrf\n")
