"""A model: a folder with two networks, a gate and a manifest. Nothing in it is pickled."""

import hashlib
import io
import os
import tempfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from dronewatch.core.defaults import CPU, Recipe
from dronewatch.core.paths import MODELS
from dronewatch.errors import DronewatchError
from dronewatch.frames.geometry import Geometry
from dronewatch.frames.noise import Levels
from dronewatch.frames.spectrogram import Spectrogram
from dronewatch.recognition.gates.gaussian import GaussianGate
from dronewatch.recognition.gates.neighbour import Embeddings, Gate
from dronewatch.recognition.networks import Networks
from dronewatch.separation.burst_separator import Emitters, separate
from dronewatch.separation.views import VIEW_COLUMNS, View, inflate
from dronewatch.separation.whole_frame import whole_frame

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
STARTER = MODELS / "starter"
DRAFT = ".unfinished-"
FILES = ("grouper.onnx", "encoder.onnx", "weights.npz", "gate.npz", "memory.npz")

# Some views of each class, deflated, for replay when the encoder is fine-tuned.
Memory = list[list[bytes]]


class LinkClass(BaseModel, frozen=True):
    label: str
    kind: Literal["drone", "ambient", "unreviewed"]
    ids: tuple[str, ...] = ()  # of the discoveries that it was made from


class Training(BaseModel, frozen=True):
    """What a fair test must know about a model's data set."""

    files: list[str] = []  # a digest of each one's place, size and time
    ambient: list[str] = []  # the labels that were taken as background


class Versioned(BaseModel):
    format_version: int


class Manifest(Versioned):
    recipe: Recipe
    geometry: Geometry
    classes: list[LinkClass]
    provenance: list[str]
    training: Training = Training()
    sha256: dict[str, str]


@dataclass(frozen=True)
class Model:
    recipe: Recipe
    geometry: Geometry
    classes: list[LinkClass]
    networks: Networks
    gate: Gate
    memory: Memory
    provenance: list[str]
    training: Training = field(default_factory=Training)

    def separate(self, levels: Levels) -> Emitters:
        return separate_by(self.recipe, levels, self.geometry, self.networks)

    def embed(self, views: NDArray[np.uint8]) -> Embeddings:
        return self.networks.embed(views)

    def stored_view(self, deflated: bytes) -> View:
        return inflate(
            deflated, VIEW_COLUMNS if self.recipe == Recipe.DEFAULT else self.geometry.fft
        )

    def embed_stored(self, views: Iterable[bytes]) -> Embeddings:
        """One at a time, because their lengths can differ."""
        embeddings = [self.embed(self.stored_view(one)[None]) for one in views]
        return np.array(embeddings, np.float32).reshape(-1, self.gate.dimensions)

    def is_ambient(self, embeddings: Embeddings) -> NDArray[np.bool_]:
        nearest, scores = self.gate.judge(embeddings)
        return np.array([one.kind == "ambient" for one in self.classes])[nearest] & (scores < 1)

    def warm_up(self) -> None:
        """Load the compiled loops and the networks now, and not while a radio waits."""
        small = self.geometry.model_copy(update={"average": 1})
        noise = np.random.default_rng(0).standard_normal(2 * small.samples, np.float32)
        noise[: small.samples // 4] += 3
        for levels in Spectrogram(small).feed(noise.view(np.complex64)):
            self.gate.judge(self.embed(self.separate(levels).views))

    @classmethod
    def load(cls, folder: Path | str, provider: str = CPU) -> "Model":
        folder = Path(folder)
        manifest = read_manifest(folder)
        grouper, encoder, weights, gate, memory = (
            _read_checked(folder / name, manifest.sha256.get(name)) for name in FILES
        )
        gate_type = Gate if manifest.recipe == Recipe.DEFAULT else GaussianGate
        model = cls(
            manifest.recipe,
            manifest.geometry,
            manifest.classes,
            Networks(grouper, encoder, weights, provider),
            gate_type(**np.load(io.BytesIO(gate))),
            _unpack_memory(memory),
            manifest.provenance,
            manifest.training,
        )
        if not len(model.classes) == len(model.gate.counts) == len(model.memory):
            raise _damaged(folder / MANIFEST, "its classes are not those of the gate")
        return model

    def save(self, folder: Path, replace: bool = False) -> None:
        """The folder appears whole or not at all. `replace` swaps a model's files for these."""
        networks = self.networks
        parts = networks.grouper, networks.encoder, networks.weights, pack(asdict(self.gate))
        files = dict(zip(FILES, (*parts, _pack_memory(self.memory)), strict=True))
        manifest = Manifest(
            format_version=FORMAT_VERSION,
            recipe=self.recipe,
            geometry=self.geometry,
            classes=self.classes,
            provenance=self.provenance,
            training=self.training,
            sha256={name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
        )
        files[MANIFEST] = manifest.model_dump_json(indent=1).encode() + b"\n"
        folder = folder.resolve()
        folder.parent.mkdir(parents=True, exist_ok=True)
        swap = replace and folder.exists()
        # An existing folder may be a mount point, and a file cannot be renamed across disks.
        beside = folder if swap else folder.parent
        with tempfile.TemporaryDirectory(prefix=DRAFT, dir=beside) as scratch:
            draft = Path(scratch, "model")
            draft.mkdir()
            for name, data in files.items():
                with (draft / name).open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
            if swap:
                # File by file, to keep whatever else the user has put there.
                for name in files:
                    (draft / name).replace(folder / name)
            else:
                _flush_folder(draft)
                draft.rename(folder)
        _flush_folder(beside)


def separate_by(recipe: Recipe, levels: Levels, geometry: Geometry, networks: Networks) -> Emitters:
    if recipe == Recipe.DEFAULT:
        return separate(levels, geometry, networks)
    return whole_frame(levels, geometry)


def pack(arrays: dict[str, np.ndarray]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)  # type: ignore[arg-type,unused-ignore]
    return buffer.getvalue()


def _pack_memory(memory: Memory) -> bytes:
    views = [view for views in memory for view in views]
    return pack(
        {
            "views": np.frombuffer(b"".join(views), np.uint8),
            "sizes": np.array(list(map(len, views)), np.int64),
            "counts": np.array(list(map(len, memory)), np.int64),
        }
    )


def _unpack_memory(packed: bytes) -> Memory:
    arrays = np.load(io.BytesIO(packed))
    views, sizes = io.BytesIO(arrays["views"].tobytes()), iter(arrays["sizes"])
    return [[views.read(next(sizes)) for _ in range(count)] for count in arrays["counts"]]


def _flush_folder(folder: Path) -> None:
    """Or a power cut could undo a rename that the site has already recorded."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise DronewatchError(
            f"There is no model at {folder}: {path} is missing. Give a model's or a site's folder,"
            " or make a model with `dronewatch train`."
        )
    try:
        text = path.read_text(encoding="utf-8-sig")
        version = Versioned.model_validate_json(text).format_version
        if version > FORMAT_VERSION:
            raise DronewatchError(
                f"The model at {folder} has format {version}, and this release reads up to"
                f" {FORMAT_VERSION}. Upgrade gr-dronewatch."
            )
        if version < FORMAT_VERSION:
            raise DronewatchError(
                f"The model at {folder} has format {version}, from before the first release. Train"
                " it again, or start a new site."
            )
        return Manifest.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        raise _damaged(path, " ".join([*map(str, fault["loc"]), fault["msg"]])) from error
    except UnicodeDecodeError as error:
        raise _damaged(path, "it is not UTF-8 text") from error


def _read_checked(path: Path, checksum: str | None) -> bytes:
    if not path.is_file():
        raise _damaged(path, "it is missing")
    data = path.read_bytes()
    if hashlib.sha256(data).hexdigest() != checksum:
        raise _damaged(path, "its checksum is not the one in the manifest")
    return data


def _damaged(path: Path, cause: str) -> DronewatchError:
    return DronewatchError(
        f"The model file {path} is damaged: {cause}. Restore the model from a copy, or train it"
        " again."
    )
