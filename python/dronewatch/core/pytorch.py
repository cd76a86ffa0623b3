"""Whether training can run here, found without importing PyTorch, which takes seconds."""

from importlib.metadata import version
from importlib.util import find_spec

OLDEST = 2, 9  # as in pyproject.toml


def has_pytorch() -> bool:
    return not pytorch_fault()


def pytorch_fault() -> str | None:
    for package in "torch", "onnx", "onnxscript":
        if not find_spec(package):
            return f"{package} is not installed"
    # The environment sees the system's packages, and Debian 12's PyTorch is 1.13.
    if tuple(map(int, version("torch").split(".")[:2])) < OLDEST:
        return f"torch {version('torch')} is older than {OLDEST[0]}.{OLDEST[1]}"
    return None
