"""The network that finds bursts: a small U-Net, which says of each cell what `cells.py` lists."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dronewatch.separation.cells import (
    AMBIENT,
    APART,
    BURST,
    CELL,
    CHANNELS,
    EMBEDDING,
    ROWS,
)
from dronewatch.separation.views import NOBODY

WIDTHS = (16, 32, 48, 64)
LEAK = 0.1  # without it, the coarsest level dies
SAMPLED_CELLS = 192  # of each scene, for the embedding's loss


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        first, second, third, fourth = WIDTHS
        self.stem = nn.Conv2d(2, first, CELL + 2, CELL, 1)
        self.down = nn.ModuleList(
            [
                nn.Sequential(_halve(first, second, 4), Residual(second, (3, 1))),
                nn.Sequential(_halve(second, third), Residual(third), Context(third)),
                nn.Sequential(
                    _halve(third, fourth),
                    Residual(fourth),
                    Context(fourth),
                    Residual(fourth, dilation=2),
                ),
            ]
        )
        self.narrow = nn.ModuleList([nn.Conv2d(fourth, third, 1), nn.Conv2d(third, second, 1)])
        self.up = nn.ModuleList([Residual(third), Residual(second, (1, 3))])
        self.coarse = nn.Conv2d(second, second, 1)
        self.fine = nn.Conv2d(first, second, 1)
        self.head = nn.Conv2d(second, CHANNELS, 1)
        nn.init.constant_(self.head.bias[BURST], -2)  # type: ignore[index,unused-ignore]
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload,unused-ignore]

    def forward(self, planes: Tensor) -> Tensor:
        levels = [_bend(self.stem(planes.contiguous(memory_format=torch.channels_last)))]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        features = levels.pop()
        for narrow, mix in zip(self.narrow, self.up, strict=True):
            features = mix(levels.pop() + _double(narrow(features)))
        features = _bend(self.fine(levels.pop()) + _double(self.coarse(features)))
        return self.head(features).permute(0, 2, 3, 1)


class Residual(nn.Module):
    def __init__(self, width: int, size: tuple[int, int] = (3, 3), dilation: int = 1) -> None:
        super().__init__()
        padding = dilation * (size[0] // 2), dilation * (size[1] // 2)
        self.convolution = nn.Conv2d(width, width, size, 1, padding, dilation)

    def forward(self, features: Tensor) -> Tensor:
        return features + _bend(self.convolution(features))


class Context(nn.Module):
    """Tells each cell of its row, its column and the frame: splatter, spurs and company."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.rows = nn.Conv2d(width, width, (3, 1), padding=(1, 0))
        self.columns = nn.Conv2d(width, width, (1, 3), padding=(0, 1))
        self.frame = nn.Conv2d(width, width, 1)

    def forward(self, features: Tensor) -> Tensor:
        rows, columns = features.amax(3, keepdim=True), features.mean(2, keepdim=True)
        along = self.rows(rows) + self.frame(rows.mean(2, keepdim=True))
        return _bend(features + along + self.columns(columns))


def detection_loss(network: Detector, planes: Tensor, truth: Tensor) -> Tensor:
    """For each cell, `truth` has its sender, whether that is ambient, and a bit for each row and
    column that its burst covers."""
    cells, truth = network(planes.float()).flatten(1, 2).float(), truth.flatten(2).long()
    senders, ambient, bits = truth.unbind(1)
    lit = senders != NOBODY
    sizes = torch.zeros_like(senders).scatter_add_(1, senders + 1, lit.long())
    # A hopper's few cells weigh nearly as much as a video link's many.
    weights = torch.where(lit, (60 / sizes.gather(1, senders + 1)).pow(0.6).clamp(0.2, 3), 0.0)
    entropy = functional.binary_cross_entropy_with_logits
    found = entropy(cells[..., BURST], lit.float(), weights + 0.2 * ~lit, reduction="none")
    # Or the few scenes with a vast, faint signal would be all that it learns from.
    found = (found.sum(1) / 60).log1p().mean()

    # The rest is asked only of what it can see.
    seen = weights * cells[..., BURST].detach().sigmoid().square()
    chosen = torch.multinomial(seen + 1e-9, SAMPLED_CELLS, replacement=True)
    cells = cells.gather(1, chosen[..., None].expand(-1, -1, CHANNELS))
    senders, ambient, bits, lit = (one.gather(1, chosen) for one in (senders, ambient, bits, lit))
    covered = bits[..., None] >> torch.arange(2 * CELL, device=bits.device) & 1
    edges = entropy(cells[..., ROWS:EMBEDDING], covered.float(), reduction="none").mean(-1)
    kinds = entropy(cells[..., AMBIENT], ambient.float(), reduction="none")

    places = torch.stack([chosen // (planes.shape[3] // CELL), chosen % (planes.shape[3] // CELL)])
    near = (places[..., None] - places[:, :, None]).abs().amax(0) < 6
    embeddings = cells[..., EMBEDDING:]
    apart = (embeddings[:, None] - embeddings[:, :, None]).square().sum(-1)
    together = senders[:, None] == senders[..., None]
    # Bursts that touch must be told apart at once. Among ambient ones it matters less.
    stakes = (1 + 4 * (near & ~together)) * (1 - 0.7 * ambient[:, None] * ambient[..., None])
    # Heavy tails, so that a pair that nobody could judge does not rule the rest.
    alike = 3 * ((APART + 1) / (apart + 1)).log()
    pairs = entropy(alike, together.float(), stakes, reduction="none").mean(-1)
    return 2 * found + ((2 * edges + 1.2 * kinds + 2.5 * pairs) * lit).mean()


def _halve(inputs: int, outputs: int, size: int = 2) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, 2, size // 2 - 1), nn.LeakyReLU(LEAK))


def _bend(features: Tensor) -> Tensor:
    return functional.leaky_relu(features, LEAK)


def _double(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)
