"""Run ONNX networks. Nothing else imports onnxruntime, so that its telemetry stays off."""

import functools
import os
from typing import TypeAlias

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

Session: TypeAlias = onnxruntime.InferenceSession


@functools.lru_cache(maxsize=4)  # most of a site's versions have the same networks
def session_for(network: bytes, provider: str) -> Session:
    """One thread, because the flowgraph's other blocks need the other cores."""
    onnxruntime.disable_telemetry_events()  # in case the host program imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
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


def _short(provider: str) -> str:
    return provider.lower().removesuffix("executionprovider")
