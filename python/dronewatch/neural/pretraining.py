"""Train each of the default recipe's networks from nothing, and export it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from dronewatch.neural.detector import Detector, detection_loss
from dronewatch.neural.encoder import Encoder, contrastive_loss, export_encoder
from dronewatch.neural.export import pack_weights, to_onnx
from dronewatch.neural.fitting import BatchAt, Schedule, fit, seeded
from dronewatch.neural.grouper import Grouper, grouping_loss

Endless = Iterator[tuple[np.ndarray, np.ndarray]]


def train_detector(scenes: BatchAt, steps: int, checkpoints: Path) -> bytes:
    with seeded(0):
        detector, schedule = Detector(), Schedule(steps, 2e-3, orthogonal=True)
        fit(detector, detection_loss, scenes, schedule, checkpoints / "detector.pt")
    planes = torch.from_numpy(scenes(0)[0][:1])
    return to_onnx(detector, planes, planes[..., ::2, ::2])


def train_grouper(trains: Endless, steps: int, checkpoints: Path) -> bytes:
    with seeded(0):
        grouper, schedule = Grouper(), Schedule(steps, 4e-3, orthogonal=True, half_precision=False)
    fit(grouper, grouping_loss, lambda _: next(trains), schedule, checkpoints / "grouper.pt")
    tables = torch.from_numpy(next(one for one, _ in trains if len(one) > 1 and one.shape[1] > 5))
    return to_onnx(grouper, tables, tables[:1, :3])


def train_encoder(views: Endless, steps: int, checkpoints: Path) -> tuple[bytes, bytes]:
    """In ONNX, and its weights."""
    with seeded(0):
        encoder, schedule = Encoder(), Schedule(steps, 3e-3, orthogonal=True)
    fit(encoder, contrastive_loss, lambda _: next(views), schedule, checkpoints / "encoder.pt")
    return export_encoder(encoder, torch.from_numpy(next(views)[0][0])), pack_weights(encoder)
