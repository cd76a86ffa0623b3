"""A model's three networks, run by onnxruntime."""

import functools
import zlib
from dataclasses import dataclass, field, fields

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.arrays import Embeddings
from dronewatch.core.defaults import CPU
from dronewatch.core.inference import Session, session_for
from dronewatch.recognition.iq_features import Features, joined

# An embedding is this many learned numbers, the fine timing of its emitter, and its I/Q features.
LEARNED = 64


@dataclass(frozen=True, repr=False)
class Networks:
    detector: bytes  # empty in a model from before it, and like the grouper for the paper
    grouper: bytes
    encoder: bytes
    weights: bytes  # an .npz of the encoder's PyTorch state, for training to go on from
    provider: str = field(default=CPU, compare=False)  # where onnxruntime runs them
    reads_iq: bool = False  # whether an embedding ends with the I/Q features

    def __reduce__(self) -> tuple[type, tuple]:
        return Networks, tuple(getattr(self, one.name) for one in fields(self))

    @functools.cached_property
    def encoder_id(self) -> int:
        """Embeddings of two encoders must never be compared."""
        return zlib.crc32(self.encoder, self.reads_iq)

    @functools.cached_property
    def _session(self) -> Session:
        return session_for(self.encoder, self.provider)

    def embed(self, views: NDArray[np.uint8], features: Features | None = None) -> Embeddings:
        """Views of shape (count, rows, columns) to embeddings of shape (count, dimensions)."""
        embeddings = self._encode(views)
        return joined(embeddings, features) if self.reads_iq else embeddings

    def exported(self) -> "Networks":
        """As a model can store them. An encoder that was just trained takes seconds to export."""
        return self

    def _encode(self, views: NDArray[np.uint8]) -> Embeddings:
        encoder = self._session
        if len(views) == 0:
            return np.empty((0, *encoder.get_outputs()[0].shape[1:]), np.float32)
        return encoder.run(None, {"input": views})[0]
