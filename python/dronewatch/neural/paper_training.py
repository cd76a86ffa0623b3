"""Train the paper's encoder by its equation 3. A batch's targets are its frames' classes."""

from functools import partial
from pathlib import Path

import numpy as np
import torch

from dronewatch.neural.architectures import ARCHITECTURES, Trained, restored
from dronewatch.neural.export import to_onnx
from dronewatch.neural.fitting import BatchAt, Schedule, fit, seeded
from dronewatch.neural.paper_encoder import PaperLoss

RATE = 1e-4


def train(
    architecture: str, classes: int, batch_at: BatchAt, steps: int, seed: int, checkpoint: Path
) -> Trained:
    """From nothing."""
    with seeded(seed):
        loss = PaperLoss(ARCHITECTURES[architecture](*batch_at(0)[0].shape[1:]), classes)
    loss.to(memory_format=torch.channels_last)  # type: ignore[call-overload,unused-ignore]
    return _fitted(loss, batch_at, Schedule(steps, RATE, annealed=False), checkpoint)


def replay(
    architecture: str,
    weights: bytes,
    centres: np.ndarray,
    batch_at: BatchAt,
    steps: int,
    seconds: float,
) -> Trained:
    with seeded(0):
        loss = PaperLoss(restored(architecture, batch_at(0)[0][0], weights), len(centres))
    loss.centres.data = torch.tensor(centres)
    return _fitted(loss, batch_at, Schedule(steps, RATE, annealed=False, seconds=seconds), None)


def _fitted(
    loss: PaperLoss, batch_at: BatchAt, schedule: Schedule, checkpoint: Path | None
) -> Trained:
    steps = fit(loss, PaperLoss.__call__, batch_at, schedule, checkpoint)
    views = torch.from_numpy(batch_at(0)[0])
    export = partial(to_onnx, loss.encoder, views[:2], views[2:3])
    return Trained(loss.encoder, loss.encoder, export, steps)
