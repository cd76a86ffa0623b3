"""The encoders that a recipe can name, and one that has been trained."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from dronewatch.neural.encoder import Encoder
from dronewatch.neural.export import load_weights, pack_weights
from dronewatch.neural.fitting import seeded
from dronewatch.neural.paper_encoder import PaperEncoder
from dronewatch.recognition.networks import Networks

# Each is made for views of so many rows and columns.
ARCHITECTURES: dict[str, Callable[[int, int], Any]] = {
    "view": lambda rows, columns: Encoder(),
    "s3r": partial(PaperEncoder, compact=False),
    "s3r-compact": partial(PaperEncoder, compact=True),
}


class Trained(NamedTuple):
    """Exporting is slow, so it can be tried in PyTorch first."""

    encoder: nn.Module
    embedder: nn.Module  # the encoder, and whatever follows it in the export
    to_onnx: Callable[[], bytes]
    steps: int

    @torch.no_grad()
    def embed(self, views: np.ndarray) -> np.ndarray:
        return self.embedder(torch.tensor(views)).numpy()

    def exported(self, networks: Networks) -> Networks:
        """With this encoder in the place of theirs."""
        return replace(networks, encoder=self.to_onnx(), weights=pack_weights(self.encoder))


def restored(architecture: str, view: np.ndarray, weights: bytes) -> Any:
    """`view` is one that it takes."""
    with seeded(0):
        encoder = ARCHITECTURES[architecture](*view.shape)
    load_weights(encoder, weights)
    return encoder
