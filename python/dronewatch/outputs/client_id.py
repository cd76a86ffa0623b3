"""A name at a broker that is the same after a restart, and that no other sink has."""

import errno
import hashlib
import itertools
import socket
import weakref
from contextlib import suppress
from pathlib import Path

MACHINE_ID = Path("/etc/machine-id")


def claim_client_id(destination: str, holder: object) -> str:
    """A broker throws off a client whose id another takes. So the sinks of one computer that share
    a destination get a first id, a second and so on, each for as long as its `holder` lives.
    """
    computer = socket.gethostname().encode()
    with suppress(OSError):  # a container may have none
        computer += MACHINE_ID.read_bytes()
    # An abstract address needs no writable folder, and is free again however the process ends.
    claim = socket.socket(socket.AF_UNIX)
    weakref.finalize(holder, claim.close)
    for number in itertools.count():
        digest = hashlib.sha256(computer + f"{destination} {number}".encode()).hexdigest()
        name = f"dronewatch{digest[:12]}"  # every broker must take 23 letters and digits
        try:
            claim.bind(f"\0{name}")
            break
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    return name
