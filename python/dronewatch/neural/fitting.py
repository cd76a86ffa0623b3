"""The training loop that every network shares."""

import io
import logging
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import monotonic, process_time
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from dronewatch.core.arrays import Batch
from dronewatch.core.progress import shown
from dronewatch.neural.muon import Muon

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 30

BatchAt = Callable[[int], Batch]  # for a step's number


class Schedule(NamedTuple):
    steps: int
    rate: float
    # A rate that rises and falls, with weight decay and clipping. Otherwise plain Adam.
    annealed: bool = True
    orthogonal: bool = False  # Muon, which learns from nothing in fewer steps than Adam
    half_precision: bool = True
    # Batch norm keeps its statistics, or a small data set would overwrite them.
    keeps_norms: bool = False
    seconds: float = math.inf  # of CPU time, which end it early


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """For making a network. The host program's own random numbers go on as they would have."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """A sharp softmax makes many, and they are slow."""
    was_on = sys.float_info.min / 2 == 0
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_on)


@_flushing_denormals()
def fit(
    network: nn.Module,
    loss_of: Callable[[Any, Tensor, Tensor], Tensor],
    batch_at: BatchAt | Callable[[int], tuple[Tensor, Tensor]],
    schedule: Schedule,
    checkpoint: Path | None,
) -> int:
    """Train in place, on a GPU if there is one, and return the number of steps.

    Goes on from the checkpoint if it exists.
    """
    device = best_device()
    network.to(device).train(not schedule.keeps_norms)
    kind = Muon if schedule.orthogonal else partial(torch.optim.AdamW, fused=True)
    optimiser = kind(network.parameters(), weight_decay=0.03 * schedule.annealed)
    done = 0
    if checkpoint and checkpoint.exists():
        state = torch.load(checkpoint, device, weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        done = state["done"]
        log.info("Going on from step %d of %d.", done, schedule.steps)
    half_precision, saved = schedule.half_precision and _has_bfloat16(device), monotonic()
    began = process_time()

    def save(checkpoint: Path) -> None:
        state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
        # Through memory, because PyTorch's own writer hides a full disk in a RuntimeError.
        torch.save(state | {"done": done}, stored := io.BytesIO())
        (unfinished := checkpoint.with_suffix(".part")).write_bytes(stored.getbuffer())
        unfinished.replace(checkpoint)

    doing = f"Training the {checkpoint.stem}" if checkpoint else "Fine-tuning"
    for step in shown(range(done, schedule.steps), doing):
        share = max((step + 0.5) / schedule.steps, (process_time() - began) / schedule.seconds)
        if share >= 1:
            break
        inputs, targets = map(torch.as_tensor, batch_at(step))
        with torch.autocast(device, torch.bfloat16, enabled=half_precision):
            loss = loss_of(network, inputs.to(device), targets.to(device))
        optimiser.zero_grad()
        loss.backward()
        optimiser.param_groups[0]["lr"] = schedule.rate
        if schedule.annealed:
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimiser.param_groups[0]["lr"] *= min(share / 0.05, (1 - share) / 0.95)
        optimiser.step()
        done = step + 1
        if checkpoint and monotonic() - saved > CHECKPOINT_SECONDS:
            log.debug("Step %d has a loss of %.3f.", step, loss.item())
            save(checkpoint)
            saved = monotonic()
    if checkpoint:
        save(checkpoint)
    network.cpu().eval()
    return done


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def _has_bfloat16(device: str) -> bool:
    """Where it is emulated, it is many times slower than full precision."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()
