"""The network that judges each train of bursts in the company of the others."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from dronewatch.separation.bursts import (
    AMBIENT,
    CENTRE,
    DIMENSIONS,
    EMBEDDING,
    FIELDS,
    HIGH,
    LEVEL,
    LOW,
    RMS_WIDTH,
    START,
    STOP,
    SURE,
)
from dronewatch.separation.trains import BURST_LENGTH, COUNT, CUT_IN_BAND, CUT_IN_TIME
from dronewatch.separation.views import NOBODY

WIDTH = 32
# Radians a row, for periods from 40 rows down to 3. A slower rhythm shows in its harmonics.
BEATS = 2 * math.pi * torch.arange(1 / 40, 1 / 3, 1 / 800)


class Grouper(nn.Module):
    """Passes messages between all pairs of trains. It sees differences, never positions."""

    def __init__(self) -> None:
        super().__init__()
        self.trains = nn.Sequential(
            nn.Linear(11 + DIMENSIONS, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )
        self.pairs = nn.Sequential(nn.Linear(19, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        self.rounds = nn.ModuleList([Round(), Round(), Round()])
        self.in_step = nn.Linear(3, WIDTH)
        self.verdicts = nn.Linear(WIDTH, 2)

    def forward(self, table: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits that each train is real, that it is ambient, and that two have one sender."""
        own, between = _features(table)
        trains, pairs = self.trains(own), self.pairs(between)
        same = torch.zeros_like(pairs[..., 0])
        trains, pairs, same = self.rounds[0](trains, pairs, same)
        pairs = pairs + self.in_step(_in_step(table[..., START], same.detach().sigmoid()))
        for step in self.rounds[1:]:
            trains, pairs, same = step(trains, pairs, same)
        real, ambient = self.verdicts(trains).unbind(-1)
        return real, ambient, same


class Round(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.ends = nn.Linear(WIDTH, 2 * WIDTH)
        self.through = nn.Parameter(torch.zeros(WIDTH))
        self.mix = nn.Linear(WIDTH, WIDTH)
        self.same = nn.Linear(WIDTH, 1)
        self.update = nn.Sequential(
            nn.Linear(3 * WIDTH + 1, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, trains: Tensor, pairs: Tensor, same: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        first, second = self.ends(trains).chunk(2, -1)
        # Two trains that match the same third one probably match each other.
        shares = same.softmax(-1) @ same.sigmoid()
        pairs = pairs + first[:, :, None] + second[:, None] + shares[..., None] * self.through
        pairs = self.mix(pairs.relu())
        same = self.same(pairs.relu()).squeeze(-1)
        same = same + same.transpose(1, 2)
        kin = same.softmax(-1) @ trains
        family = same.sigmoid().sum(-1, keepdim=True).log1p()
        trains = trains + self.update(torch.cat([trains, pairs.amax(2), kin, family], -1))
        return trains, pairs, same


def grouping_loss(network: Grouper, table: Tensor, truth: Tensor) -> Tensor:
    """For each train, `truth` has its sender and whether that is ambient."""
    real, ambient, same = network(table)
    senders, is_ambient = truth[..., 0], truth[..., 1].float()
    is_real = senders != NOBODY
    together = (senders[:, :, None] == senders[:, None]).float()
    # Each emitter counts alike, or the ones with a hundred bursts would drown the ones with two.
    weights = together.sum(-1).rsqrt()
    pair_weights = (weights * is_real)[:, :, None] * (weights * is_real)[:, None]
    pair_weights = pair_weights * (1 - torch.eye(senders.shape[1], device=senders.device))
    pair_weights = pair_weights * (1 - 0.8 * is_ambient[:, :, None] * is_ambient[:, None])
    entropy = functional.binary_cross_entropy_with_logits
    return (
        entropy(real.float(), is_real.float(), weights, reduction="sum")
        + entropy(ambient.float(), is_ambient, weights * is_real, reduction="sum")
        + 0.5 * entropy(same.float(), together, pair_weights, reduction="sum")
    ) / len(table)


def _in_step(starts: Tensor, alike: Tensor) -> Tensor:
    """For each pair: whether the second keeps the beat of the first's lookalikes, and how clear
    that beat is. Hops of a few pixels have little else to tell them apart."""
    angles = starts[..., None] * BEATS.to(starts.device)
    phasors = torch.stack([angles.cos(), angles.sin()], -2).flatten(2)
    beats = (alike @ phasors).unflatten(-1, (2, -1))
    mass = alike.square().sum(-1, keepdim=True) + 0.1
    strengths = beats.square().sum(-2) / mass
    peak = strengths.amax(-1, keepdim=True)
    weights = (12 * strengths / peak).softmax(-1) / (strengths * mass + 1e-3).sqrt()
    agreement = (beats * weights[:, :, None]).flatten(2) @ phasors.transpose(1, 2)
    clarity = (peak / 6).tanh().expand_as(agreement)
    return torch.stack([agreement * clarity, agreement * (peak / mass).clamp(max=2), clarity], -1)


def _features(table: Tensor) -> tuple[Tensor, Tensor]:
    column = table.unbind(-1)
    start, stop, low, high, level = (column[i] for i in (START, STOP, LOW, HIGH, LEVEL))
    sizes = [high - low, column[RMS_WIDTH], stop - start, column[BURST_LENGTH]]
    logs = torch.stack(sizes, -1).log1p()
    others = [level / 15 - 1, (level - level.amax(1, keepdim=True)) / 15, column[COUNT].log()]
    others += [column[SURE].clamp(max=8) / 3, column[AMBIENT] / 3]
    others += [column[CUT_IN_TIME], column[CUT_IN_BAND]]
    embeddings = table[..., EMBEDDING:FIELDS]
    own = torch.cat([logs - 2, torch.stack(others, -1), embeddings / 3], -1)

    places = _differences(torch.stack([start, stop, low, high, column[CENTRE]], -1))
    gaps = torch.stack([start, low], -1)[:, :, None] - torch.stack([stop, high], -1)[:, None]
    gaps = torch.maximum(gaps, gaps.transpose(1, 2))
    shapes = _differences(torch.cat([3 * logs, level[..., None] / 6], -1))
    between = [
        places.abs().log1p() - 2,
        gaps / (gaps.abs() + 3),
        gaps / (gaps.abs() + 30),
        shapes.abs().log1p() * 2 - 1,
        shapes[..., ::2] / 2,
        _differences(embeddings).square().sum(-1, keepdim=True).log1p() - 1.5,
        # A by-product starts and stops with its signal.
        (-places[..., :2].abs().sum(-1, keepdim=True) / 3).exp(),
    ]
    return own, torch.cat(between, -1)


def _differences(values: Tensor) -> Tensor:
    return values[:, :, None] - values[:, None]
