"""Muon (Jordan et al., 2024). PyTorch's takes no convolution, and needs bfloat16 to be quick."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.AdamW):
    """A matrix moves by its momentum, made orthogonal and as large as a step of Adam's.

    Adam moves the biases and the scales.
    """

    def __init__(self, parameters: Iterable[nn.Parameter], weight_decay: float) -> None:
        super().__init__(parameters, betas=(0.9, 0.99), weight_decay=weight_decay, fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override,unused-ignore]
        (group,) = self.param_groups
        matrices = [one for one in group["params"] if one.ndim > 1 and one.grad is not None]
        aheads = []
        for weight in matrices:
            state = self.state[weight]
            if not state:  # Adam's loader wants a step
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
            momentum = state["momentum"].lerp_(weight.grad, 1 - MOMENTUM)
            aheads.append(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
            weight.grad = None  # so that Adam passes it over
        for weight, move in zip(matrices, _orthogonal(aheads), strict=True):
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            size = 0.2 * group["lr"] * max(move.shape) ** 0.5
            weight.sub_(move.reshape(weight.shape), alpha=size)
        super().step()


def _orthogonal(matrices: list[Tensor]) -> list[Tensor]:
    """Those of one shorter side go together, or a GPU would wait for its orders."""
    tall = [one.T if len(one) < one.shape[1] else one for one in matrices]
    groups = defaultdict(list)
    for number, matrix in enumerate(tall):
        groups[matrix.shape[1]].append(number)
    for numbers in groups.values():
        padded = nn.utils.rnn.pad_sequence([tall[one] for one in numbers], batch_first=True)
        for number, matrix in zip(numbers, _newton_schulz(padded), strict=True):
            tall[number] = matrix[: len(tall[number])]
    return [
        new if new.shape == old.shape else new.T for new, old in zip(tall, matrices, strict=True)
    ]


def _newton_schulz(matrices: Tensor) -> Tensor:
    linear, cubic, quintic = NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-9)
    for _ in range(5):
        gram = matrices.mT @ matrices
        polynomial = gram.baddbmm(gram, gram, beta=cubic, alpha=quintic)
        matrices = matrices.baddbmm(matrices, polynomial, beta=linear)
    return matrices
