import json

import numpy as np
import pytest

from dronewatch.errors import DronewatchError
from dronewatch.recordings import Hints, open_recording


@pytest.fixture(scope="session")
def signal():
    """A thousand samples that every type, down to eight bits, holds exactly."""
    steps = np.random.default_rng(0).integers(-128, 128, 2000)
    steps[:2] = -128, 127
    samples = (steps / 128).astype(np.float32).view(np.complex64)
    samples.flags.writeable = False
    return samples


@pytest.fixture(scope="session")
def encode():
    """Samples as the bytes of a NumPy component type."""

    def encode(samples, component):
        component = np.dtype(component)
        values = np.ascontiguousarray(samples).view(np.float32).astype(np.float64)
        if component.kind != "f":
            values = (values + (component.kind == "u")) * 2 ** (8 * component.itemsize - 1)
        return values.astype(component).tobytes()

    return encode


@pytest.fixture(scope="session")
def read():
    """The samples of the given captures of a recording, or of all."""

    def read(recording, *captures):
        captures = captures or recording.captures
        return np.concatenate([c.copy() for each in captures for c in recording.chunks(each)])

    return read


@pytest.fixture(scope="session")
def refusal():
    """The message with which a file is refused. It must start with the file's name."""

    def refusal(path, **hints):
        with pytest.raises(DronewatchError) as caught:
            open_recording(str(path), Hints(**hints))
        name, _, message = str(caught.value).partition(": ")
        assert name == str(path)
        return message

    return refusal


@pytest.fixture
def write_sigmf(tmp_path, signal):
    """Write a SigMF pair and return its metadata's path. Keys are given without "core:"."""

    def core(fields):
        return {f"core:{key}": value for key, value in fields.items() if value is not None}

    def write(data=None, captures=(), annotations=(), stem="air", **info):
        info = {"datatype": "cf32_le", "sample_rate": 1e6, "version": "1.2.0"} | info
        metadata = {
            "global": core(info),
            "captures": [core(item) for item in captures],
            "annotations": [core(item) for item in annotations],
        }
        data_path = tmp_path / info.get("dataset", f"{stem}.sigmf-data")
        data_path.write_bytes(signal.tobytes() if data is None else data)
        path = tmp_path / f"{stem}.sigmf-meta"
        path.write_text(json.dumps(metadata, indent=1))
        return path

    return write
