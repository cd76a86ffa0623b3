"""The encoder and loss of the paper (arXiv 2603.24268), with the sizes of S3R, which it builds on.

At full size and 512 by 512 pixels it has 34.6 M parameters. The compact one has a strided stem and
pooled tokens, and is about the size of the default encoder.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

DIMENSIONS = 128
TOKEN = 64
CHANNELS = (1, 4, 8, 16, 32, 64, 128)
COMPACT_TOKENS = 16
CENTRE_WEIGHT, SEPARATION_WEIGHT, ENTROPY_WEIGHT = 0.5, 0.3, 0.2
MARGIN = 8.0


class PaperEncoder(nn.Module):
    def __init__(self, rows: int, columns: int, compact: bool) -> None:
        super().__init__()
        self.textures = nn.ModuleList(_texture(dilation, compact) for dilation in (1, 3, 5))
        self.texture = _layers(3 * CHANNELS[-1], DIMENSIONS if compact else 256, DIMENSIONS)
        self.time, self.frequency = Lines(rows, columns, compact), Lines(columns, rows, compact)
        self.fuse = _layers(3 * DIMENSIONS, DIMENSIONS, DIMENSIONS)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload,unused-ignore]

    def forward(self, views: Tensor) -> Tensor:
        frames = views.float() / 255
        image = frames[:, None].contiguous(memory_format=torch.channels_last)
        texture = torch.cat([branch(image).mean((2, 3)) for branch in self.textures], -1)
        parts = self.texture(texture), self.time(frames), self.frequency(frames.transpose(1, 2))
        return self.fuse(torch.cat(parts, -1))


class Lines(nn.Module):
    """A transformer whose tokens are a frame's rows."""

    def __init__(self, count: int, length: int, compact: bool) -> None:
        super().__init__()
        self.merged = count // COMPACT_TOKENS if compact else 1
        count //= self.merged
        self.tokens = nn.Sequential(nn.Linear(length, TOKEN))
        angles = torch.arange(count)[:, None] / 1e4 ** (torch.arange(0, TOKEN, 2) / TOKEN)
        self.places = nn.Buffer(torch.stack([angles.sin(), angles.cos()], -1).flatten(1))
        depth = 1 if compact else 3
        self.layers = nn.Sequential(
            *(nn.TransformerEncoderLayer(TOKEN, 8, 256, 0, batch_first=True) for _ in range(depth))
        )
        self.reduce = _layers(count * TOKEN, *([] if compact else [512]), DIMENSIONS)

    def forward(self, lines: Tensor) -> Tensor:
        tokens = self.tokens(lines[:, : len(self.places) * self.merged])
        tokens = tokens.unflatten(1, (-1, self.merged)).max(2).values.relu()
        return self.reduce(self.layers(tokens + self.places).flatten(1))


class PaperLoss(nn.Module):
    """Equation 3, with the class centres and the classifier that it trains beside the encoder."""

    def __init__(self, encoder: PaperEncoder, classes: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.centres = nn.Parameter(torch.randn(classes, DIMENSIONS))
        self.classifier = nn.Linear(DIMENSIONS, classes)

    def forward(self, views: Tensor, classes: Tensor) -> Tensor:
        embeddings = self.encoder(views).float()
        distances = (embeddings[:, None] - self.centres).norm(dim=-1)
        own = functional.one_hot(classes, len(self.centres)).bool()
        separation = (MARGIN - distances[~own]).relu().sum() / (~own).sum().clamp(min=1)
        return (
            CENTRE_WEIGHT * distances[own].mean()
            + SEPARATION_WEIGHT * separation
            + ENTROPY_WEIGHT * functional.cross_entropy(self.classifier(embeddings), classes)
        )


class UpdateLoss(nn.Module):
    """Cross-entropy. A model keeps no classifier, so this one starts as the nearest of `means`."""

    def __init__(self, encoder: PaperEncoder, means: Tensor) -> None:
        super().__init__()
        self.encoder, self.means = encoder, nn.Parameter(means)

    def forward(self, views: Tensor, classes: Tensor) -> Tensor:
        distances = (self.encoder(views).float()[:, None] - self.means).norm(dim=-1)
        return functional.cross_entropy(-distances, classes)


def _texture(dilation: int, compact: bool) -> nn.Sequential:
    # The stem stands for the first two layers, which take most of the time.
    layers = [nn.Conv2d(1, 8, 4, 4), nn.BatchNorm2d(8), nn.ReLU(True)] if compact else []
    for inputs, outputs in pairwise(CHANNELS[2:] if compact else CHANNELS):
        layers += [nn.Conv2d(inputs, outputs, 3, padding=dilation, dilation=dilation)]
        layers += [nn.BatchNorm2d(outputs), nn.MaxPool2d(2, ceil_mode=True), nn.ReLU()]
    return nn.Sequential(*layers)


def _layers(*widths: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU()]
    return nn.Sequential(*layers)
