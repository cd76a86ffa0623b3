"""Train both of the default recipe's networks from nothing."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from dronewatch.neural.encoder import Encoder, contrastive_loss, export_encoder
from dronewatch.neural.export import pack_weights, to_onnx
from dronewatch.neural.fitting import Schedule, fit, seeded
from dronewatch.neural.grouper import Grouper, grouping_loss
from dronewatch.recognition.networks import Networks

Endless = Iterator[tuple[np.ndarray, np.ndarray]]

RATE = 3e-3


def pretrain_networks(
    scenes: Endless, views: Endless, grouper_steps: int, encoder_steps: int, checkpoints: Path
) -> Networks:
    with seeded(0):
        grouper, encoder = Grouper(), Encoder()
    schedule = Schedule(grouper_steps, RATE, half_precision=False)
    fit(grouper, grouping_loss, lambda _: next(scenes), schedule, checkpoints / "grouper.pt")
    tables = torch.from_numpy(next(one for one, _ in scenes if len(one) > 1 and one.shape[1] > 5))

    schedule = Schedule(encoder_steps, RATE)
    fit(encoder, contrastive_loss, lambda _: next(views), schedule, checkpoints / "encoder.pt")
    return Networks(
        to_onnx(grouper, tables, tables[:1, :3]),
        export_encoder(encoder, torch.from_numpy(next(views)[0][0])),
        pack_weights(encoder),
    )
