"""The network that embeds one emitter's view.

It follows the paper's plan: dilated convolutions, one transformer over time and one over
frequency. Because a view is centred, its columns can be channels, and the convolutions run over
time alone.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from dronewatch.neural.export import to_onnx
from dronewatch.recognition.networks import LEARNED
from dronewatch.separation.views import (
    HOP,
    RHYTHM,
    SPECTRUM_COLUMNS,
    STEPS_PER_DB,
)

WIDTH = 96
# The rhythm is read lag by lag at first, then in ever wider bins.
LAG_EDGES = [*range(1, 40), *np.geomspace(40, 512, 26).round().astype(int)]
PATCH = 4
TAIL, SPREAD = 6, 0.25
# A step of one unit in the rhythm counts as much as one of 1 in a learned number.
RIPPLE_LAGS, RIPPLE_UNIT = 32, 36


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.shape = nn.Linear(SPECTRUM_COLUMNS, 48, bias=False)
        self.top = nn.Linear(SPECTRUM_COLUMNS, 48, bias=False)
        self.notes = nn.Linear(7, 48)
        self.stages = nn.ModuleList(
            [
                nn.Sequential(_halve(48, 64), _halve(64, WIDTH), Dilated()),
                nn.Sequential(_halve(WIDTH, WIDTH), Dilated()),
            ]
        )
        self.time_tokens = _halve(WIDTH, WIDTH)
        self.time = Transformer(WIDTH)
        self.frequency_tokens = nn.Linear(4 * PATCH, 32)
        self.frequency = Transformer(32)
        self.spectrum = nn.Linear(32 * SPECTRUM_COLUMNS // PATCH, 128)
        lags = torch.bucketize(torch.arange(512), torch.tensor(LAG_EDGES), right=True)
        bins = nn.functional.one_hot(lags)[:, 1:].float()
        self.lag_bins = nn.Buffer(bins / bins.sum(0) / 64, persistent=False)
        self.rhythm = nn.Sequential(nn.Linear(bins.shape[1], 128), nn.ReLU())
        self.fuse = nn.Sequential(
            nn.Linear(6 * WIDTH + 2 * 128 + 1, 384, bias=False),
            nn.BatchNorm1d(384),
            nn.ReLU(),
            nn.Linear(384, 256, bias=False),
            nn.BatchNorm1d(256),
            nn.ReLU(),
        )
        self.head = nn.Sequential(
            nn.Linear(256 + bins.shape[1], LEARNED, bias=False),
            nn.BatchNorm1d(LEARNED, affine=False),
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload,unused-ignore]

    def forward(self, views: Tensor) -> Tensor:
        # Time goes last, because onnxruntime is slow along a short axis.
        lines = views.transpose(1, 2).float()
        steps, (hop, edge, length, interval, rhythm) = lines[:, :HOP], lines[:, HOP:].unbind(1)
        on, peak = hop.clamp(max=1), steps.flatten(1).amax(1, keepdim=True) / STEPS_PER_DB
        # Two scales, both from the peak: one shows the skirts, the other the top.
        below = steps.flatten(1) - STEPS_PER_DB * peak
        shape = (below * (1 / STEPS_PER_DB / peak.clamp(6, 30)) + 1).relu().view_as(steps)
        top = (below * (1 / STEPS_PER_DB / 8)).exp().view_as(steps) * on[:, None]
        notes = [on, on * (hop - 128).abs() / 50, on * (peak / 30), edge]
        notes += [length / 60 - 2 * on, interval / 60 - 2 * on, interval.clamp(max=1)]
        layers = self.shape, self.top, self.notes
        mixing = torch.cat([layer.weight for layer in layers], 1)
        features = mixing @ torch.cat([shape, top, torch.stack(notes, 1)], 1)
        features = (features + self.notes.bias[:, None]).relu()[:, :, None]

        pooled, weights = [], _coarser(on)
        for stage in self.stages:
            features, weights = stage(features), _coarser(weights)
            pooled += _pool(features[:, :, 0], weights)
        tokens = self.time(self.time_tokens(features)[:, :, 0].transpose(1, 2))
        pooled += _pool(tokens.transpose(1, 2), _coarser(weights))

        columns = torch.stack(
            [_mean(shape, on), shape.amax(2), _mean(top, on), _mean(top * top, on)], -1
        )
        columns = self.frequency(
            self.frequency_tokens(columns.unflatten(1, (-1, PATCH)).flatten(2))
        )
        pooled += [self.spectrum(columns.flatten(1)), on.mean(1, keepdim=True).log() / 2]
        lags = nn.functional.pad(rhythm, (0, 512))[:, :512] @ self.lag_bins
        fused = self.fuse(torch.cat([*pooled, self.rhythm(lags)], -1))
        # In full precision, because siblings differ by less than half precision resolves.
        with torch.autocast(views.device.type, enabled=False):
            return self.head(torch.cat([fused.float(), lags.float()], -1))


class Dilated(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Conv2d(WIDTH, WIDTH // 3, (1, 3), padding=(0, step), dilation=(1, step), bias=False)
            for step in (1, 3, 5)
        )
        self.norm = nn.BatchNorm2d(WIDTH)

    def forward(self, features: Tensor) -> Tensor:
        branches = torch.cat([branch(features) for branch in self.branches], 1)
        return features + self.norm(branches).relu()


class Transformer(nn.Module):
    """One layer, with sinusoidal positions."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.rates = nn.Buffer(torch.logspace(0, -2, width // 2), persistent=False)
        self.attend = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.think = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, tokens: Tensor) -> Tensor:
        angles = torch.arange(tokens.shape[1], device=tokens.device)[:, None] * self.rates
        placed = tokens + torch.cat([angles.sin(), angles.cos()], -1).to(tokens.dtype) / 2
        query, key, value = self.attend(placed).unflatten(-1, (3, 2, -1)).permute(2, 0, 3, 1, 4)
        attention = (query @ key.transpose(-1, -2) / math.sqrt(key.shape[-1])).softmax(-1)
        tokens = tokens + self.merge((attention @ value).transpose(1, 2).flatten(2))
        return tokens + self.think(tokens)


def contrastive_loss(network: Encoder, views: Tensor, designs: Tensor) -> Tensor:
    return contrast(network(views), designs)


def contrast(embeddings: Tensor, designs: Tensor) -> Tensor:
    """Each view should be likeliest to share its place with the other views of its design."""
    distance = (embeddings[:, None] - embeddings).square().mean(-1)
    # Heavy tails, so that a few spoilt views do not blur the fine differences among the rest.
    likelihood = -TAIL * (distance / SPREAD).log1p()
    itself = torch.eye(len(designs), dtype=torch.bool, device=designs.device)
    kin = (designs[:, None] == designs) & ~itself
    strangers = likelihood.masked_fill(kin | itself, -math.inf).logsumexp(1, keepdim=True)
    losses = nn.functional.softplus(strangers - likelihood) * kin
    return (losses.sum(1) / kin.sum(1).clamp(min=1)).mean()


class Embedder(nn.Module):
    """The encoder's numbers, and the ripple of the rhythm at short lags.

    Real devices can differ in their timing by less than the encoder learns to care about.
    """

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        lags = torch.arange(RIPPLE_LAGS + 4)
        around = (lags[:RIPPLE_LAGS, None] + torch.arange(-4, 5)).clamp(min=0)
        ripple = torch.eye(len(lags))[:RIPPLE_LAGS] - nn.functional.one_hot(around).float().mean(1)
        self.ripple = nn.Buffer(ripple.T / RIPPLE_UNIT)

    def forward(self, views: Tensor) -> Tensor:
        count = len(self.ripple)
        rhythm = nn.functional.pad(views[..., RHYTHM].float(), (0, count))[:, 1 : count + 1]
        return torch.cat([self.encoder(views), rhythm @ self.ripple], 1)


def export_encoder(network: Encoder, view: Tensor) -> bytes:
    """For any number of views of any length. `view` is one to try it on."""
    return to_onnx(Embedder(network).eval(), torch.stack([view.repeat(3, 1)] * 2), view[None])


def _halve(inputs: int, outputs: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, (1, 3), (1, 2), (0, 1), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def _coarser(weights: Tensor) -> Tensor:
    return nn.functional.max_pool2d(weights[:, None, None], (1, 3), (1, 2), (0, 1))[:, 0, 0]


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return ((weights / weights.sum(1, keepdim=True))[:, None] @ values.transpose(1, 2))[:, 0]


def _pool(values: Tensor, weights: Tensor) -> list[Tensor]:
    return [_mean(values, weights), values.amax(2)]
