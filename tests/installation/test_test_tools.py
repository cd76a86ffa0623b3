import shutil
import subprocess
from pathlib import Path

import pytest

SERVICE_TOOLS = "systemctl", "service", "update-rc.d", "invoke-rc.d"
# Each notes its call. The last stands for a package that is downloaded and unpacked.
FAKE = """#!/bin/sh
echo "${0##*/} $*" >>"$CALLS"
case ${0##*/} in
  sudo) "$@" ;;
  apt-cache) printf 'mosquitto\\n  Depends: adduser\\n  Depends: libdlt2\\n' ;;
  dpkg-query) echo installed ;;
  dpkg-deb) mkdir -p usr/sbin && touch usr/sbin/mosquitto ;;
esac
"""


@pytest.mark.skipif(Path("/usr/sbin/mosquitto").exists(), reason="this machine has a broker")
def test_make_test_gets_its_broker_without_touching_a_service(checkout, tmp_path):
    for folder in "bin", "venv/bin":
        (tmp_path / folder).mkdir(parents=True)
    for name in (
        *SERVICE_TOOLS,
        "sudo",
        "apt-get",
        "apt-cache",
        "dpkg-deb",
        "dpkg-query",
        "cmake",
        "git",
        "chromium",
    ):
        (tmp_path / "bin" / name).write_text(FAKE)
        (tmp_path / "bin" / name).chmod(0o755)
    variables = {"PATH": f"{tmp_path}/bin:/usr/bin:/bin", "CALLS": str(tmp_path / "calls")}
    line = [shutil.which("bash"), checkout / "scripts/test-tools.sh", tmp_path / "venv"]
    subprocess.run(line, env=variables, check=True)
    calls = [line.split() for line in (tmp_path / "calls").read_text().splitlines()]
    assert not {word for call in calls for word in call} & set(SERVICE_TOOLS)
    assert {call[-1] for call in calls if "install" in call} == {"libdlt2"}
    assert not any("mosquitto" in call for call in calls if "install" in call)
    assert (tmp_path / "venv/bin/mosquitto").is_file()
