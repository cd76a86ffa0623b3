"""A model's two networks, run by onnxruntime."""

import functools
import zlib
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from dronewatch.core.arrays import Embeddings
from dronewatch.core.defaults import CPU
from dronewatch.core.inference import Session, session_for

# An embedding is this many learned numbers, and then the fine timing of its emitter.
LEARNED = 64


@dataclass(frozen=True, repr=False)
class Networks:
    grouper: bytes  # empty for the paper, which takes a frame whole
    encoder: bytes
    weights: bytes  # an .npz of the encoder's PyTorch state, for training to go on from
    provider: str = field(default=CPU, compare=False)  # where onnxruntime runs them

    def __reduce__(self) -> tuple[type, tuple]:
        return Networks, (self.grouper, self.encoder, self.weights, self.provider)

    @functools.cached_property
    def encoder_id(self) -> int:
        """Embeddings of two encoders must never be compared."""
        return zlib.crc32(self.encoder)

    @functools.cached_property
    def _session(self) -> Session:
        return session_for(self.encoder, self.provider)

    def embed(self, views: NDArray[np.uint8]) -> Embeddings:
        """Views of shape (count, rows, columns) to embeddings of shape (count, dimensions)."""
        encoder = self._session
        if len(views) == 0:
            return np.empty((0, *encoder.get_outputs()[0].shape[1:]), np.float32)
        return encoder.run(None, {"input": views})[0]
