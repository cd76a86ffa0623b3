"""Recognise drones by their radio links. docs/python.md is the guide."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dronewatch.core.records import Candidate as Candidate
    from dronewatch.core.records import Detection as Detection
    from dronewatch.core.records import Event as Event
    from dronewatch.core.records import FrameRecord as FrameRecord
    from dronewatch.detector import Detector as Detector
    from dronewatch.discovery.learn import learn as learn
    from dronewatch.errors import DronewatchError as DronewatchError
    from dronewatch.evaluation.evaluate import evaluate as evaluate
    from dronewatch.events.tracker import Tracker as Tracker
    from dronewatch.experiments.run import experiment as experiment
    from dronewatch.history.reader import History as History
    from dronewatch.recognition.gates.gaussian import GaussianGate as GaussianGate
    from dronewatch.recognition.gates.neighbour import NeighbourGate as NeighbourGate
    from dronewatch.recognition.model import Model as Model
    from dronewatch.site import Site as Site
    from dronewatch.training.train import train as train

__version__ = "0.2.0"
# Imported on first use, so that --help is quick and `doctor` runs on a broken installation.
_MODULES = {
    "Candidate": "core.records",
    "Detection": "core.records",
    "Detector": "detector",
    "DronewatchError": "errors",
    "Event": "core.records",
    "FrameRecord": "core.records",
    "GaussianGate": "recognition.gates.gaussian",
    "History": "history.reader",
    "Model": "recognition.model",
    "NeighbourGate": "recognition.gates.neighbour",
    "Site": "site",
    "Tracker": "events.tracker",
    "evaluate": "evaluation.evaluate",
    "experiment": "experiments.run",
    "learn": "discovery.learn",
    "train": "training.train",
}
__all__ = list(_MODULES)

# Without it, Python would print the library's warnings in a program that has set up no logging.
NULL_HANDLER = logging.NullHandler()
logging.getLogger(__name__).addHandler(NULL_HANDLER)


def __dir__() -> list[str]:
    return [*globals(), *__all__]


if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
