"""A model's two networks, run by onnxruntime."""

import functools
import zlib
from dataclasses import dataclass

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from dronewatch.core.defaults import CPU
from dronewatch.errors import DronewatchError
from dronewatch.recognition.gates.neighbour import Embeddings

# An embedding is this many learned numbers, and then the fine timing of its emitter.
LEARNED = 64


@dataclass(frozen=True, repr=False)
class Networks:
    grouper: bytes  # empty for the paper, which takes a frame whole
    encoder: bytes
    weights: bytes  # an .npz of the encoder's PyTorch state, for training to go on from
    provider: str = CPU  # where onnxruntime runs them

    @functools.cached_property
    def encoder_id(self) -> int:
        """Embeddings of two encoders must never be compared."""
        return zlib.crc32(self.encoder)

    @functools.cached_property
    def grouping(self) -> onnxruntime.InferenceSession:
        return _session(self.grouper, self.provider)

    @functools.cached_property
    def _encoding(self) -> onnxruntime.InferenceSession:
        return _session(self.encoder, self.provider)

    def embed(self, views: NDArray[np.uint8]) -> Embeddings:
        encoder = self._encoding
        if len(views) == 0:
            return np.empty((0, *encoder.get_outputs()[0].shape[1:]), np.float32)
        return encoder.run(None, {"input": views})[0]


@functools.lru_cache(maxsize=4)  # most of a site's versions have the same networks
def _session(network: bytes, provider: str) -> onnxruntime.InferenceSession:
    """One thread, because the flowgraph's other blocks need the other cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    name = provider_named(provider)
    session = onnxruntime.InferenceSession(network, options, providers=[name])
    session.disable_fallback()
    # It takes the CPU without a word when a provider's libraries are missing.
    if session.get_providers()[0] != name:
        raise DronewatchError(f"{name} did not start. Check its drivers and libraries.")
    return session


def provider_named(provider: str) -> str:
    known = {_short(one): one for one in onnxruntime.get_available_providers()}
    if (name := known.get(_short(provider))) is None:
        raise DronewatchError(
            f"This onnxruntime has no provider {provider}, only {', '.join(known)}. Choose one of"
            " those, or install a build that has it, such as onnxruntime-gpu."
        )
    return name


def _short(provider: str) -> str:
    return provider.lower().removesuffix("executionprovider")
