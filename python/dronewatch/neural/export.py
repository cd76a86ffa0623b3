"""From PyTorch to the bytes that a model holds, and back."""

import io
import logging
import warnings

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from dronewatch.errors import DronewatchError
from dronewatch.recognition.model import pack


def to_onnx(network: nn.Module, example: Tensor, other: Tensor) -> bytes:
    """The axes in which the two inputs differ are left free. The other one checks the result."""
    free = [axis for axis, size in enumerate(other.shape) if size != example.shape[axis]]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the exporter's own insides
        program = torch.onnx.export(
            network,
            (example,),
            input_names=["input"],
            dynamic_shapes=[dict.fromkeys(free, torch.export.Dim.DYNAMIC)],
            verbose=False,
        )
    assert program is not None
    # The exporter notes each node's source file, which would put this machine's paths in a model.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    exported = program.model_proto.SerializeToString()
    check_agreement(network, exported, other)
    return exported


def check_agreement(network: nn.Module, exported: bytes, inputs: Tensor) -> None:
    with torch.no_grad():
        expected = network(inputs)
    session = onnxruntime.InferenceSession(exported, providers=["CPUExecutionProvider"])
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
    arrays = np.load(io.BytesIO(weights))
    network.load_state_dict({name: torch.from_numpy(arrays[name]) for name in arrays})
    network.eval()
