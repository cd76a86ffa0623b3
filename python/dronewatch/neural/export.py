"""From PyTorch to the bytes that a model holds, and back."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from dronewatch.core.arrays import pack, unpack
from dronewatch.core.defaults import CPU
from dronewatch.core.inference import session_for
from dronewatch.errors import DronewatchError


def to_onnx(network: nn.Module, example: Tensor, other: Tensor) -> bytes:
    """The axes in which the two inputs differ are left free. The other one checks the result."""
    free = [axis for axis, size in enumerate(other.shape) if size != example.shape[axis]]
    with _quietly():
        program = torch.onnx.export(
            network,
            (example,),
            input_names=["input"],
            dynamic_shapes=[dict.fromkeys(free, torch.export.Dim.DYNAMIC)],
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    # The exporter notes each node's source file, which would put this machine's paths in a model.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    exported = program.model_proto.SerializeToString()
    check_agreement(network, exported, other)
    return exported


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns about its own insides."""
    log = logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        log.setLevel(level)


def check_agreement(network: nn.Module, exported: bytes, inputs: Tensor) -> None:
    with torch.no_grad():
        expected = network(inputs)
    session = session_for(exported, CPU)
    found = session.run(None, {"input": inputs.numpy()})
    for theirs, ours in zip(
        found, expected if isinstance(expected, tuple) else [expected], strict=True
    ):
        if not np.allclose(theirs, ours.numpy(), rtol=1e-2, atol=1e-2):
            raise DronewatchError(
                "The exported network disagrees with PyTorch. Try another release of torch."
            )


def pack_weights(network: nn.Module) -> bytes:
    return pack({name: value.numpy() for name, value in network.state_dict().items()})


def load_weights(network: nn.Module, weights: bytes) -> None:
    arrays = unpack(weights)
    try:
        network.load_state_dict({name: torch.from_numpy(arrays[name]) for name in arrays})
    except RuntimeError as error:
        raise DronewatchError(
            "The model's weights.npz is not of its encoder. Restore the model from a copy."
        ) from error
    network.eval()
