"""The training loop that both networks share, and their export."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from dronewatch.errors import DronewatchError

log = logging.getLogger(__name__)

CHECKPOINT_STEPS = 500


def fit(
    network: nn.Module,
    loss_of: Callable[[Any, Tensor, Tensor], Tensor],
    batch_at: Callable[[int], tuple[Tensor, Tensor]],
    steps: int,
    checkpoint: Path,
    half_precision: bool = False,
) -> None:
    """Train in place, on a GPU if there is one. Goes on from the checkpoint if it exists."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network.to(device).train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, steps + 1, pct_start=0.05, anneal_strategy="linear"
    )
    parts: dict[str, Any] = {"network": network, "optimiser": optimiser, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint, weights_only=True).items():
            parts[name].load_state_dict(state)
    losses = []
    for step in range(schedule.last_epoch + 1, steps + 1):
        inputs, targets = batch_at(step)
        with torch.autocast(device, torch.bfloat16, enabled=half_precision):
            loss = loss_of(network, inputs.to(device), targets.to(device))
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            log.info("%s: step %d of %d, loss %.3f", checkpoint.stem, step, steps, np.mean(losses))
            losses.clear()
            unfinished = checkpoint.with_suffix(".part")
            torch.save({name: part.state_dict() for name, part in parts.items()}, unfinished)
            unfinished.replace(checkpoint)
    network.cpu().eval()


def export(network: nn.Module, example: Tensor, other: Tensor, path: Path) -> None:
    """Write ONNX with the first two axes free, and check it on an input of another size."""
    free = torch.export.Dim.DYNAMIC
    program = torch.onnx.export(
        network,
        (example,),
        input_names=["input"],
        dynamic_shapes=[{0: free, 1: free}],
        verbose=False,
    )
    assert program is not None
    # The exporter notes each node's source file, which would put this machine's paths in a model.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    program.save(path, external_data=False)
    with torch.no_grad():
        expected = network(other)
    found = onnxruntime.InferenceSession(path).run(None, {"input": other.numpy()})
    for theirs, ours in zip(
        found, expected if isinstance(expected, tuple) else [expected], strict=True
    ):
        if not np.allclose(theirs, ours.numpy(), rtol=1e-2, atol=1e-2):
            raise DronewatchError(f"{path} disagrees with PyTorch. Try another release of torch.")
