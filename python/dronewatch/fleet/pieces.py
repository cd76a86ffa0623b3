"""A model in pieces that are named by their checksums, so that a sensor fetches only what is new.

Each network, each array of the gate, and each class's examples and views are a part of their own.
"""

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from dronewatch.core.arrays import pack
from dronewatch.fleet.messages import Message, Token
from dronewatch.recognition import storage
from dronewatch.recognition.manifest import Manifest
from dronewatch.recognition.model import Model, pack_memory, unpack_memory
from dronewatch.site.database import Count

PIECE_BYTES = 900_000
Checksum = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
NETWORKS = storage.FILES[:4]


class Index(Message):
    hub: Token
    version: Count  # the hub's
    format_version: int
    parts: dict[str, list[Checksum]]

    @property
    def checksums(self) -> set[str]:
        return {one for part in self.parts.values() for one in part}


def split(model: Model, hub: str, version: int) -> tuple[Index, dict[str, bytes]]:
    parts, pieces = dict[str, list[str]](), dict[str, bytes]()
    for name, data in _parts(model):
        cut = (data[start : start + PIECE_BYTES] for start in range(0, len(data), PIECE_BYTES))
        named = [(storage.checksum(piece), piece) for piece in cut]
        parts[name] = [checksum for checksum, _ in named]
        pieces.update(named)
    return Index(
        hub=hub, version=version, format_version=storage.FORMAT_VERSION, parts=parts
    ), pieces


def assemble(index: Index, piece: Callable[[str], bytes]) -> Model:
    """Checked as a model's folder is."""

    def part(name: str) -> bytes:
        return b"".join(map(piece, index.parts[name]))

    def array(name: str) -> np.ndarray:
        return np.load(io.BytesIO(part(name)))

    place = Path(f"hub's version {index.version}")
    with storage.reading(place):
        manifest = Manifest.model_validate_json(part(storage.MANIFEST))
        classes = range(len(manifest.classes))
        gate = {name[5:]: array(name) for name in index.parts if name.startswith("gate/")}
        gate["examples"] = np.concatenate([array(f"examples/{one}") for one in classes])
        memory = [unpack_memory(part(f"memory/{one}"))[0] for one in classes]
        arrays = pack(gate, compress=False), pack_memory(memory)
        files = dict(zip(storage.FILES, (*map(part, NETWORKS), *arrays), strict=True))
    return Model.of_files(manifest, files, place)


def _parts(model: Model) -> Iterator[tuple[str, bytes]]:
    networks = model.networks
    contents = networks.detector, networks.grouper, networks.encoder, networks.weights
    yield from zip(NETWORKS, contents, strict=True)
    yield storage.MANIFEST, model.manifest({}).model_dump_json().encode()
    for name, array in model.gate.arrays().items():
        if name != "examples":
            yield f"gate/{name}", _saved(array)
    for number, views in enumerate(model.memory):
        yield f"examples/{number}", _saved(model.gate.examples_of(number))
        yield f"memory/{number}", pack_memory([views])


def _saved(array: np.ndarray) -> bytes:
    np.save(file := io.BytesIO(), array)
    return file.getvalue()
