"""A model's two networks, run by onnxruntime."""

import functools
from dataclasses import dataclass

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from dronewatch.gate import Embeddings


@dataclass(frozen=True, repr=False)
class Networks:
    grouper: bytes
    encoder: bytes
    weights: bytes  # an .npz of both networks' PyTorch state, for training to go on from

    def embed(self, views: NDArray[np.uint8]) -> Embeddings:
        encoder = session(self.encoder)
        if len(views) == 0:
            return np.empty((0, *encoder.get_outputs()[0].shape[1:]), np.float32)
        return encoder.run(None, {"input": views})[0]


@functools.lru_cache(maxsize=4)
def session(network: bytes) -> onnxruntime.InferenceSession:
    """One thread, because the flowgraph's other blocks need the other cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
