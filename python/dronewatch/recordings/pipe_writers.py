"""Tell that a pipe carries a radio, by the program that writes it.

Its pace cannot tell in time: while we start, a radio's samples pile up, and then come as a file's.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

RECEIVERS = (
    *("airspy_rx", "airspyhf_rx", "bladeRF-cli", "hackrf_transfer", "iio_readdev", "miri_sdr"),
    *("rtl_sdr", "rx_samples_to_file", "rx_sdr", "uhd_rx_cfile"),
)
NAME_LENGTH = 15  # all that Linux keeps of a program's name
MOST_FILTERS = 4  # such as `tee`, between a receiver and us


def receiver_behind(source: str) -> str | None:
    """The name of the radio's program that writes this pipe. "-" is standard input."""
    receivers = {name[:NAME_LENGTH]: name for name in RECEIVERS}
    pipes = [Path("/proc/self/fd/0" if source == "-" else source)]
    for _ in range(MOST_FILTERS + 1):
        writers = [one for pipe in pipes for one in _writers(pipe)]
        if found := next((receivers[name] for name, _ in writers if name in receivers), None):
            return found
        pipes = [process / "fd" / "0" for _, process in writers]
    return None


def _writers(pipe: Path) -> Iterator[tuple[str, Path]]:
    """Each one's name, and its folder in /proc. Another user's processes cannot be seen."""
    with suppress(OSError):
        if not pipe.is_fifo():
            return
        wanted, name = pipe.stat(), pipe.resolve().name
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                for end in (process / "fd").iterdir():
                    # By name first, because a look at a file on a dead server would hang.
                    is_it = end.readlink().name == name and os.path.samestat(end.stat(), wanted)
                    if is_it and end.lstat().st_mode & stat.S_IWUSR:
                        yield os.fsdecode((process / "comm").read_bytes().strip()), process
