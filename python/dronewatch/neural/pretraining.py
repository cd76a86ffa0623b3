"""Train each of the default recipe's networks from nothing, and export it."""

from pathlib import Path

import torch
from torch import Tensor

from dronewatch.neural.detector import Detector, detection_loss
from dronewatch.neural.echo import Echo
from dronewatch.neural.encoder import Encoder, contrastive_loss, export_encoder
from dronewatch.neural.export import pack_weights, to_onnx
from dronewatch.neural.fitting import Schedule, fit, seeded
from dronewatch.neural.grouper import Grouper, grouping_loss


def train_detector(scenes: Echo, steps: int, checkpoints: Path) -> bytes:
    with seeded(0):
        detector, schedule = Detector(), Schedule(steps, 2.5e-3, orthogonal=True)
        fit(detector, detection_loss, scenes, schedule, checkpoints / "detector.pt")
        planes = torch.rand(1, 2, 256, 256)
    return to_onnx(detector, planes, planes[..., ::2, ::2])


def train_grouper(trains: Echo, steps: int, checkpoints: Path) -> bytes:
    with seeded(0):
        grouper, schedule = Grouper(), Schedule(steps, 5e-3, orthogonal=True, half_precision=False)
    fit(grouper, grouping_loss, trains, schedule, checkpoints / "grouper.pt")
    tables = _example(trains)[:1].repeat(2, 6, 1)
    return to_onnx(grouper, tables, tables[:1, :3])


def train_encoder(views: Echo, steps: int, checkpoints: Path) -> tuple[bytes, bytes]:
    """In ONNX, and its weights."""
    with seeded(0):
        encoder, schedule = Encoder(), Schedule(steps, 3e-3, orthogonal=True)
    fit(encoder, contrastive_loss, views, schedule, checkpoints / "encoder.pt")
    return export_encoder(encoder, _example(views)[0]), pack_weights(encoder)


def _example(batches: Echo) -> Tensor:
    return batches(0).inputs.cpu()
