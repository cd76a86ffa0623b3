"""Run ONNX networks. Nothing else imports onnxruntime, so that its telemetry stays off."""

import functools
import os
from collections.abc import Iterable

import numpy as np

from dronewatch.core.compiled import compiled
from dronewatch.errors import DronewatchError

# It reports its use to its maker unless this is set while it is imported.
_SWITCH = "ORT_DISABLE_TELEMETRY"
_was_unset = _SWITCH not in os.environ
os.environ.setdefault(_SWITCH, "1")
try:
    import onnxruntime
finally:
    if _was_unset:
        del os.environ[_SWITCH]

LARGEST = 1e12  # of a sound model's numbers
# What makes onnxruntime open a file: a provider's compiled graph, or a tensor's `location`. That
# key follows its length, whose last byte is one of these however protobuf spells it.
OPENS_A_FILE = b"EPContext", b"\x08location", b"\x00location"


class Session(onnxruntime.InferenceSession):
    def run(self, names: list[str] | None, inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        try:
            outputs = super().run(names, inputs)
            if not _in_range(outputs) and _in_range(inputs.values()):
                raise ValueError("it gave NaN, or a number that is out of range")
        except Exception as error:  # onnxruntime's have no base of their own
            raise DronewatchError(
                f"A network of the model failed: {' '.join(str(error).split()).rstrip('.')}."
                " Restore the model from a copy, or train it again."
            ) from error
        return outputs


@functools.lru_cache(maxsize=3)  # one model's, which most of a site's versions have in common
def session_for(network: bytes, provider: str) -> Session:
    """One thread, because the flowgraph's other blocks need the other cores."""
    if any(mark in network for mark in OPENS_A_FILE):
        raise ValueError("it refers to another file, and a network must hold all of its data")
    onnxruntime.disable_telemetry_events()  # in case the host program imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # its errors are raised as well
    options.add_session_config_entry("session.load_model_format", "ONNX")
    name = provider_named(provider)
    session = Session(network, options, providers=[name])
    session.disable_fallback()
    # It takes the CPU without a word when a provider's libraries are missing.
    if session.get_providers()[0] != name:
        raise DronewatchError(f"{name} did not start. Check its drivers and libraries.")
    return session


def provider_named(provider: str) -> str:
    known = {_short(one): one for one in onnxruntime.get_available_providers()}
    if (name := known.get(_short(provider))) is None:
        raise DronewatchError(
            f"This onnxruntime has no provider {provider}, only {', '.join(known)}. Choose one of"
            " those, or install a build that has it, such as onnxruntime-gpu."
        )
    return name


def _in_range(arrays: Iterable[np.ndarray]) -> bool:
    return all(_is_small(np.asarray(one, np.float32).ravel()) for one in arrays)


@compiled()
def _is_small(values: np.ndarray) -> bool:
    """In one pass. NaN is not."""
    is_small = True
    for index in range(len(values)):
        is_small &= abs(values[index]) < np.float32(LARGEST)
    return is_small


def _short(provider: str) -> str:
    return provider.lower().removesuffix("executionprovider")
