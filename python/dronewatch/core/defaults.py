"""Defaults that the command line shows without importing anything slow."""

from enum import Enum
from typing import NamedTuple

# The smallest cluster, in frames, that becomes a class.
MIN_CLUSTER = 10
# The smallest that is shown for review.
MIN_SHOWN_CLUSTER = MIN_CLUSTER // 2
# The share of known frames that a model's threshold is set to accept.
ACCEPT = 0.98
# Seconds of samples that are dropped after a retune.
SETTLE_TIME = 0.005
# Seconds of CPU time that fine-tuning may take after each discovery.
TUNE_SECONDS = 30.0
# The execution provider of onnxruntime.
CPU = "cpu"
# The most that a folder of snapshots holds, in megabytes.
SNAPSHOT_MB = 1000.0
# The most that a site's history holds.
HISTORY_DAYS, HISTORY_MB = 365.0, 1000.0
CONSOLE_PORT = 8742
# The label of drone-free air.
BACKGROUND = "background"


class Budget(NamedTuple):
    """What a site's fine-tuning may use."""

    seconds: float = TUNE_SECONDS
    old_max: int = 10  # frames of each class
    new_max: int = 60
    total_max: int = 1200
    steps: int = 200


class RecipeName(str, Enum):
    """The keys of `recognition.recipes.RECIPES`."""

    DEFAULT = "default"
    PAPER = "paper"
    PAPER_COMPACT = "paper-compact"


EXPERIMENT_RECIPES = RecipeName.DEFAULT, RecipeName.PAPER_COMPACT
UNKNOWN_SHARE = 0.25  # as the paper's 6 of 24
MOST_SPLITS = 100
# A small data set has few frames of a class, and its clusters are checked against their labels.
EXPERIMENT_MIN_CLUSTER = 3
