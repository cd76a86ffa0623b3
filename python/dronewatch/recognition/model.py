"""A model: three networks, a gate and its classes. Its files hold nothing pickled."""

import functools
import io
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.arrays import Embeddings, pack, unpack
from dronewatch.core.defaults import CPU
from dronewatch.core.inference import session_for
from dronewatch.core.paths import MODELS
from dronewatch.core.records import Json
from dronewatch.core.validation import public
from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import Frame
from dronewatch.frames.geometry import MAX_SIDE, Geometry
from dronewatch.recognition import storage
from dronewatch.recognition.gates.base import Floats, Gate, Prediction
from dronewatch.recognition.iq_features import with_features
from dronewatch.recognition.manifest import Ambience, LinkClass, Manifest, Training
from dronewatch.recognition.networks import Networks
from dronewatch.recognition.recipes import RECIPES, WITHOUT_DETECTOR, Recipe
from dronewatch.recognition.soundness import sound_gate
from dronewatch.separation.base import Emitters, Separator
from dronewatch.separation.views import View, stored_features

STARTER = MODELS / "starter"

# Some views of each class, deflated, for replay when the encoder is fine-tuned.
Memory = Sequence[Sequence[bytes]]
Freqs = NDArray[np.float64]

# The distance of a class that is ruled out. It is finite, because every class may be.
ABSENT = 1e6


@dataclass(frozen=True)
class Model:
    recipe: Recipe = field(repr=False)
    geometry: Geometry
    classes: Sequence[LinkClass]
    networks: Networks = field(repr=False)
    gate: Gate = field(repr=False)
    memory: Memory = field(repr=False)
    provenance: Sequence[str]
    training: Training = field(default_factory=Training, repr=False)
    ambience: Ambience = field(default_factory=Ambience, repr=False)

    def __post_init__(self) -> None:
        # Detectors share a model, so no part of it may be changed in place.
        memory = tuple(map(tuple, self.memory))
        vars(self).update(
            classes=tuple(self.classes), memory=memory, provenance=tuple(self.provenance)
        )

    def __reduce__(self) -> tuple[type, tuple]:
        """For copies and worker processes, without the separator's running network."""
        return Model, tuple(getattr(self, one.name) for one in fields(self))

    @functools.cached_property
    def separator(self) -> Separator:
        networks = self.networks
        parts = networks.detector, networks.grouper, networks.provider
        return self.recipe.separator(self.geometry, *parts, self.ambience.named)

    def separate(self, frame: Frame) -> Emitters:
        emitters = self.separator.separate(frame)
        if self.networks.reads_iq:
            return with_features(emitters, frame, self.geometry.fft)
        return emitters._replace(features=np.empty((len(emitters.views), 0), np.int8))

    def embed(self, emitters: Emitters) -> Embeddings:
        return self.networks.embed(emitters.views, emitters.features)

    def stored_view(self, deflated: bytes) -> View:
        columns, stream = self.separator.view_columns, zlib.decompressobj()
        with suppress(zlib.error):
            pixels = stream.decompress(deflated, MAX_SIDE * columns + 1)
            if stream.eof and pixels and len(pixels) % columns == 0:
                return np.frombuffer(pixels, np.uint8).reshape(-1, columns)
        raise DronewatchError(
            "A view that the model or its site keeps is damaged. Restore them from a copy."
        )

    def embed_stored(self, views: Iterable[bytes]) -> Embeddings:
        """One at a time, because their lengths can differ."""
        embeddings = [
            self.networks.embed(self.stored_view(one)[None], stored_features(one)[None])
            for one in views
        ]
        return np.array(embeddings, np.float32).reshape(-1, self.gate.dimensions)

    def distances(self, embeddings: Embeddings, freqs_hz: Freqs) -> Floats:
        """The gate's, as if a class were not there outside its bands. NaN rules nothing out."""
        distances, (owners, lows, highs) = self.gate.distances(embeddings), self._bands
        outside = (freqs_hz[:, None] < lows) | (freqs_hz[:, None] > highs)
        distances[owners.any(axis=0) & ~(~outside @ owners)] = ABSENT
        return distances

    def predict(self, embeddings: Embeddings, freqs_hz: Freqs) -> Prediction:
        return self.gate.predict_from(embeddings, self.distances(embeddings, freqs_hz))

    @functools.cached_property
    def _bands(self) -> tuple[NDArray[np.bool_], Freqs, Freqs]:
        """For every band of every class: which class it is of, and its edges."""
        rows = [(number, *band) for number, link in enumerate(self.classes) for band in link.bands]
        numbers, lows, highs = np.reshape(rows, (-1, 3)).T
        return numbers[:, None] == np.arange(len(self.classes)), lows, highs

    def class_list(self) -> list[Json]:
        """As `dronewatch classes` prints it."""
        return [
            link.model_dump(mode="json", include={"label", "kind", "ids"})
            | {"bands": list(map(str, link.bands)), "examples": size}
            for link, size in zip(self.classes, self.gate.counts.tolist(), strict=True)
        ]

    def is_ambient(self, embeddings: Embeddings) -> NDArray[np.bool_]:
        """Of its own embeddings, or of those with I/Q features that it does not read."""
        found = self.gate.predict(embeddings[:, : self.gate.dimensions])
        is_ambient = np.array([one.kind == "ambient" for one in self.classes])
        return is_ambient[found.nearest] & found.accepted

    @classmethod
    @public
    def load(cls, folder: Path | str, provider: str = CPU) -> "Model":
        """Open a model's folder, of any released format."""
        return cls.of_files(*storage.read_folder(Path(folder)), Path(folder), provider)

    @classmethod
    def of_files(
        cls, manifest: Manifest, files: storage.Files, folder: Path, provider: str = CPU
    ) -> "Model":
        """`folder` is what an error calls their place."""
        detector, grouper, encoder, weights, gate, memory = map(files.__getitem__, storage.FILES)
        recipe = (RECIPES if detector else WITHOUT_DETECTOR)[manifest.recipe]
        for name in (one for one in files if one.endswith(".onnx") and files[one]):
            with storage.reading(Path(folder, name)):
                session_for(files[name], provider)
        with storage.reading(Path(folder, "gate.npz")):
            fitted = sound_gate(recipe.gate, gate)
        with storage.reading(Path(folder, "memory.npz")):
            views = unpack_memory(memory)
        model = cls(
            recipe,
            manifest.geometry,
            manifest.classes,
            Networks(detector, grouper, encoder, weights, provider, manifest.reads_iq),
            fitted,
            views,
            manifest.provenance,
            manifest.training,
            manifest.ambience,
        )
        with storage.reading(Path(folder, storage.MANIFEST)):
            model._check_fit()
        return model

    def _check_fit(self) -> None:
        """Each file may be sound, and yet be of another model."""
        if not len(self.classes) == len(self.gate.counts) == len(self.memory):
            raise ValueError("its classes are not those of the gate")
        if self.separator.finds_bursts and not self.networks.grouper:
            raise ValueError("a network that its recipe needs is empty")
        shape = 1, self.geometry.rows, self.separator.view_columns
        noise = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
        if self.networks.embed(noise).shape != (1, self.gate.dimensions):
            raise ValueError("its encoder's embeddings are not those of the gate")

    @public
    def save(self, folder: Path | str, replace: bool = False) -> None:
        """Into a new or empty folder, whole or not at all. `replace` overwrites a model."""
        networks = self.networks.exported()
        parts = networks.detector, networks.grouper, networks.encoder, networks.weights
        arrays = self.gate.packed, pack_memory(self.memory)
        files = dict(zip(storage.FILES, parts + arrays, strict=True))
        manifest = self.manifest({name: storage.checksum(data) for name, data in files.items()})
        files[storage.MANIFEST] = manifest.model_dump_json(indent=1).encode() + b"\n"
        storage.write_folder(Path(folder), files, replace)

    def manifest(self, checksums: dict[str, str]) -> Manifest:
        return Manifest(
            format_version=storage.FORMAT_VERSION,
            recipe=self.recipe.name,
            geometry=self.geometry,
            classes=list(self.classes),
            provenance=list(self.provenance),
            training=self.training,
            ambience=self.ambience,
            reads_iq=self.networks.reads_iq,
            sha256=checksums,
        )


def pack_memory(memory: Memory) -> bytes:
    views = [view for views in memory for view in views]
    return pack(
        {
            "views": np.frombuffer(b"".join(views), np.uint8),
            "sizes": np.array(list(map(len, views)), np.int64),
            "counts": np.array(list(map(len, memory)), np.int64),
        },
        compress=False,  # the views are deflated already
    )


def unpack_memory(packed: bytes) -> Memory:
    arrays = unpack(packed)
    views, sizes = io.BytesIO(arrays["views"].tobytes()), iter(arrays["sizes"])
    return [[views.read(next(sizes)) for _ in range(count)] for count in arrays["counts"].tolist()]
