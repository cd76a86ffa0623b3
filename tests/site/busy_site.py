"""Changes a site as fast as it can, and prints each change once it is confirmed.

busy_site.py SITE UNKNOWNS NAME: the unknowns are pickled, and the name starts those it gives.
"""

import contextlib
import itertools
import os
import pickle
import sys
from pathlib import Path

import numpy as np

from dronewatch.discovery.new_classes import discover
from dronewatch.errors import DronewatchError
from dronewatch.site import Site


def work(site, unknowns, name):
    rng = np.random.default_rng(list(name.encode()))
    size = len(unknowns[0].embedding)
    for turn in itertools.count():
        # One emitter that will never be learned, and a link that nobody has heard before.
        stray = unknowns[0]._replace(
            embedding=rng.normal(0, 3, size), view=rng.integers(256, size=(8, 65), dtype="u1")
        )
        site.add([stray._replace(heard=stray.heard | {"source": f"{name}-{turn}"})])
        yield f"pooled {name}-{turn}"
        shift = rng.normal(0, 1, size)
        site.add(
            one._replace(embedding=one.embedding + shift, view=rng.permutation(one.view))
            for one in unknowns
        )
        for found in discover(site, 10):
            site.rename(found.label, label := f"{name}-{turn}-{found.label}")
            yield f"named {label}"


def check(folder, confirmed):
    site = Site(folder)
    model = site.model()
    pooled = site.pool.heard(site.pool.read(model).ids)
    held = {f"named {one.label}" for one in model.classes} | {
        f"pooled {one['source']}" for one in pooled
    }
    assert held >= set(confirmed)
    assert site._db.rows(tuple[str], "PRAGMA integrity_check") == [("ok",)]


def fill(filler):
    with filler.open("ab", buffering=0) as file, contextlib.suppress(OSError):
        while file.write(bytes(1 << 20)):
            pass
    return filler.stat().st_size


def fill_and_work(site, unknowns):
    """With the disk full at each stage of a change, in turn."""
    confirmed, filler = [], site.folder.with_name("filler")
    version = sum(one.stat().st_size for one in site.version_folder(site.version).iterdir()) // 1024
    for free in 0, 8, 40, 100, 3000, 9000, version, version + 500, 3 * version:
        os.truncate(filler, max(fill(filler) - free * 1024, 0))
        try:
            confirmed.extend(work(site, unknowns, f"full{free}"))
        except (DronewatchError, OSError) as error:
            assert "space" in str(error), error
        fill(filler)
        check(site.folder, confirmed)
        filler.unlink()
    return confirmed


if __name__ == "__main__":
    opened, heard = Site.open_or_start(sys.argv[1]), pickle.loads(Path(sys.argv[2]).read_bytes())
    for line in (
        fill_and_work(opened, heard) if sys.argv[3] == "full" else work(opened, heard, sys.argv[3])
    ):
        print(line, flush=True)
