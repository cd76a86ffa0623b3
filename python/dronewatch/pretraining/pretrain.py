"""Make both networks from nothing."""

import io
import logging
import multiprocessing
from pathlib import Path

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

CASTS = 9000
GROUPER_STEPS = 20_000
ENCODER_STEPS = 12_000


def pretrain(
    workshop: Path,
    casts: int = CASTS,
    grouper_steps: int = GROUPER_STEPS,
    encoder_steps: int = ENCODER_STEPS,
    seed: int = 0,
) -> Networks:
    """Checkpoints go in `workshop`, and a second run goes on from them."""
    workshop.mkdir(parents=True, exist_ok=True)
    log.info("Painting %d casts of made-up emitters.", casts)
    with multiprocessing.get_context("spawn").Pool() as workers:
        corpus = workers.map(make_lesson, [(seed, cast) for cast in range(casts)], chunksize=20)
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)

    grouper, scenes = Grouper(), scene_batches(corpus, rng)
    fit(
        grouper, grouping_loss, scenes, grouper_steps, workshop / "grouper.pt", half_precision=False
    )
    tables = next(tables for tables, _ in scenes if tables.shape[1] > 5)
    export(grouper, tables, tables[:1, :3], workshop / "grouper.onnx")

    encoder, batches = Encoder(), view_batches(corpus, rng)
    encoder.to(memory_format=torch.channels_last)  # type: ignore[call-overload,unused-ignore]
    fit(
        encoder,
        contrastive_loss,
        batches,
        encoder_steps,
        workshop / "encoder.pt",
        half_precision=True,
    )
    views = next(batches)[0]
    shorter = views[:, :177]
    export(
        encoder, views[:4], shorter[shorter[..., HOP].amax(1) > 0][:1], workshop / "encoder.onnx"
    )

    weights = io.BytesIO()
    state = torch.nn.ModuleDict({"grouper": grouper, "encoder": encoder}).state_dict()
    np.savez_compressed(weights, **{name: value.numpy() for name, value in state.items()})
    onnx = [(workshop / f"{name}.onnx").read_bytes() for name in ("grouper", "encoder")]
    return Networks(onnx[0], onnx[1], weights.getvalue())
