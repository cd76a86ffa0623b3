"""Muon (Jordan et al., 2024). PyTorch's takes no convolution, and needs bfloat16 to be quick."""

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
        for weight in group["params"]:
            if weight.ndim > 1 and weight.grad is not None:
                state = self.state[weight]
                state["step"] = state.get("step", torch.zeros(()))  # Adam's loader wants one
                momentum = state.setdefault("momentum", torch.zeros_like(weight))
                ahead = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM)
                move = _orthogonal(ahead.flatten(1))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(
                    move.view(weight.shape), alpha=0.2 * group["lr"] * max(move.shape) ** 0.5
                )
                weight.grad = None  # so that Adam passes it over
        super().step()


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T.contiguous()
    (linear, cubic, quintic), matrix = NEWTON_SCHULZ, matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(
            gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear
        )
    return matrix
