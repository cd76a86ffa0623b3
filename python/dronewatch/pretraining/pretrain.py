"""Make both networks from nothing."""

import io
import logging
import multiprocessing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from dronewatch.networks import Networks
from dronewatch.pretraining.corpus import make_lesson
from dronewatch.pretraining.encoder import Encoder, contrastive_loss
from dronewatch.pretraining.fitting import export, fit
from dronewatch.pretraining.grouper import Grouper, grouping_loss
from dronewatch.pretraining.lessons import scene_batches, view_batches
from dronewatch.separation.views import HOP

log = logging.getLogger(__name__)


class Effort(NamedTuple):
    plain_casts: int = 9000
    cluttered_casts: int = 1200
    grouper_steps: int = 24_000
    plain_encoder_steps: int = 7000  # before ambient traffic joins the lessons
    encoder_steps: int = 13_000


def pretrain(workshop: Path, effort: Effort) -> Networks:
    """Checkpoints go in `workshop`, and a second run goes on from them."""
    workshop.mkdir(parents=True, exist_ok=True)
    log.info("Painting scenes of made-up emitters.")
    with multiprocessing.get_context("spawn").Pool() as workers:
        plain = workers.map(partial(make_lesson, cluttered=False), range(effort.plain_casts), 20)
        cluttered = workers.map(
            partial(make_lesson, cluttered=True), range(effort.cluttered_casts), 20
        )
    rng = np.random.default_rng(0)
    torch.manual_seed(0)

    grouper, scenes = Grouper(), scene_batches(plain + 3 * cluttered, rng)
    fit(
        grouper,
        grouping_loss,
        lambda _: next(scenes),
        effort.grouper_steps,
        workshop / "grouper.pt",
    )
    tables = next(tables for tables, _ in scenes if tables.shape[1] > 5)
    export(grouper, tables, tables[:1, :3], workshop / "grouper.onnx")

    encoder = Encoder()
    encoder.to(memory_format=torch.channels_last)  # type: ignore[call-overload,unused-ignore]
    early, late = view_batches(plain, rng), view_batches(plain + cluttered, rng)
    fit(
        encoder,
        contrastive_loss,
        lambda step: next(early if step <= effort.plain_encoder_steps else late),
        effort.encoder_steps,
        workshop / "encoder.pt",
        half_precision=True,
    )
    views = next(late)[0]
    shorter = views[:, :177]
    export(
        encoder, views[:4], shorter[shorter[..., HOP].amax(1) > 0][:1], workshop / "encoder.onnx"
    )

    weights = io.BytesIO()
    state = torch.nn.ModuleDict({"grouper": grouper, "encoder": encoder}).state_dict()
    np.savez_compressed(weights, **{name: value.numpy() for name, value in state.items()})
    onnx = [(workshop / f"{name}.onnx").read_bytes() for name in ("grouper", "encoder")]
    return Networks(onnx[0], onnx[1], weights.getvalue())
