"""Whatever a model's folder, a site or a split list holds, it works or raises DronewatchError."""

import io
import json
import math
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_model import resigned, shrunk

from dronewatch import DronewatchError, Model, Site
from dronewatch.cli.models import models
from dronewatch.core.arrays import unpack
from dronewatch.core.paths import SITE_DATABASE
from dronewatch.discovery.new_classes import discover
from dronewatch.errors import converting_os_errors
from dronewatch.evaluation.splits import LISTS, split_by_lists
from dronewatch.recognition.pipeline import analyse
from dronewatch.recognition.storage import FILES, MANIFEST
from dronewatch.reports.review import page, tsne

PAPER_MODEL = Path(__file__).parent / "released" / "paper-model-format-3"
RANDOM = st.randoms(use_true_random=True)
NUMBERS = [0, -1, 1, 3, 32, 4096, 2**31, 2**62, 0.5, 1e-30, 1e11, 1e300, math.inf, math.nan]
VALUES = [*NUMBERS, None, True, "", "\x1b", "\ud800", "new-1", "paper", "ambient", [], [[]], {}]

# Damage makes NumPy warn on its way to an answer.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def garbled(data, rng):
    """Mostly near either end, where files keep their structure."""
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        reach = min(rng.choice([200, 40_000, len(data)]), len(data))
        place = rng.choice([1, -1]) * rng.randrange(reach + 1)
        count = rng.choice([1, 1, 4])
        data[place : place + rng.choice([count] * 9 + [0, len(data)])] = rng.randbytes(count)
    return bytes(data)


def altered(value, rng):
    """JSON with one part replaced, dropped or doubled."""
    if not value or not isinstance(value, dict | list) or rng.random() < 0.1:
        return rng.choice(VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if (chance := rng.random()) < 0.1:
        del value[key]
    elif chance < 0.2 and isinstance(value, list):
        value.append(value[key])
    else:
        value[key] = altered(value[key], rng)
    return value


def reshaped(packed, rng):
    """An .npz with one array changed, dropped or added."""
    arrays = unpack(packed) or {"empty": np.zeros(1)}
    array = arrays.pop(key := rng.choice(list(arrays)))
    spoilt = array.copy()
    if array.size:
        spoilt.flat[rng.randrange(array.size)] = np.array(rng.choice(NUMBERS)).astype(array.dtype)
    kind = rng.choice(["f2", "f8", ">f4", "i4", "u8", "?", "c8", "U3", "O"])
    flat = array.ravel()
    others = [array.astype(kind), array.T, array[None], flat[1:], flat[:0], flat[::-1], array * 0]
    name = rng.choice([key] * 9 + ["labels", "blocks"])
    np.savez(file := io.BytesIO(), **arrays | {name: rng.choice([spoilt] * 5 + others)})
    return file.getvalue()


@contextmanager
def copy_of(folder):
    with tempfile.TemporaryDirectory() as scratch, suppress(DronewatchError):
        yield shutil.copytree(folder, Path(scratch, "copy"))


@pytest.fixture(scope="module")
def small(starter, tmp_path_factory):
    shrunk(starter).save(folder := tmp_path_factory.mktemp("small") / "model")
    return folder


@pytest.fixture(scope="module")
def taught(small, unknowns, tmp_path_factory):
    """With a discovered class, and a cluster in its pool."""
    site = Site.open_or_start(tmp_path_factory.mktemp("taught") / "site", small)
    site.add(unknowns)
    discover(site, 10)
    site.add(one._replace(embedding=-one.embedding) for one in unknowns)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tsne, "POINTS", 10)
        yield site.folder


@settings(max_examples=2 * settings().max_examples)
@given(rng=RANDOM)
def test_fuzz_a_models_folder(small, heard, rng):
    with copy_of(rng.choice([small, small, PAPER_MODEL])) as folder:
        name = rng.choice(
            [MANIFEST, "gate.npz"] * 3 + [one for one in FILES if (folder / one).exists()]
        )
        data = (folder / name).read_bytes()
        if name.endswith(".onnx") or rng.random() < 0.2:
            data = garbled(data, rng)
        elif name == MANIFEST:
            data = json.dumps(altered(json.loads(data), rng)).encode()
        else:
            data = reshaped(data, rng)
        if name == MANIFEST:
            (folder / name).write_bytes(data)
        else:
            resigned(folder, name, data)
        model = Model.load(folder)
        assert all(one.label.isprintable() for one in model.classes)
        if model.geometry.fft <= heard[0].origin.columns:
            json.dumps(analyse(heard[0], model).record.to_dict(), allow_nan=False)
        assert np.isfinite(model.embed_stored(model.memory[0])).all()


@settings(max_examples=settings().max_examples // 4)
@given(rng=RANDOM)
def test_fuzz_a_sites_database(taught, rng):
    with copy_of(taught) as folder:
        path = folder / SITE_DATABASE
        if rng.random() < 0.2:
            path.write_bytes(garbled(path.read_bytes(), rng))
        else:
            damage_a_column(path, rng)
        models(folder)
        page.page(site := Site(folder), 5)
        discover(site, 10)
        site.rename("new-1", "mine")


def damage_a_column(path, rng):
    table = rng.choice(["history", "pool", "pool", "discoveries", "examples", "counters"])
    with closing(sqlite3.connect(path)) as db, db:
        rows = db.execute(f"SELECT * FROM {table}")
        (column, *_), value = rng.choice(list(zip(rows.description, rows.fetchone(), strict=True)))
        rows.close()
        if column == "heard":
            value = json.dumps(altered(json.loads(value), rng))
        elif isinstance(value, bytes):
            value = garbled(value, rng)
        else:
            value = rng.choice([*NUMBERS, None, "text", b"\xff"])
        with suppress(sqlite3.IntegrityError):
            db.execute(
                f"UPDATE {table} SET {column} = ? WHERE rowid <= ?", [value, rng.choice([1, 99])]
            )


@given(rng=RANDOM)
def test_fuzz_split_lists(rng):
    with tempfile.TemporaryDirectory() as scratch:
        for number, name in enumerate(LISTS):
            Path(scratch, "Data", str(number)).mkdir(parents=True)
            Path(scratch, "Data", str(number), "0.npy").touch()
            line = f"./Data/{number}/0 {number}\n".encode()
            Path(scratch, f"1-{name}").write_bytes(rng.choice([line, garbled(line, rng)]))
        with suppress(DronewatchError), converting_os_errors():
            train, test, _ = split_by_lists(Path(scratch), Path(scratch, "1"))
            assert [one.labels for one in train + test] == ["0", "1", "2"]
