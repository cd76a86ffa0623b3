"""Rebuild the starter model, from simulation alone: `make starter`.

With --keep-networks it only fits the classes again, which needs no PyTorch.
"""

import logging
import sys
from pathlib import Path

from dronewatch.recognition.model import STARTER, Model
from dronewatch.training.starter import STARTER_RATE, train_on_simulation

FRAMES = 150

if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dronewatch").setLevel(logging.INFO)
    if "--keep-networks" in sys.argv:
        networks = Model.load(STARTER).networks
    else:
        from dronewatch.training.pretraining.pretrain import pretrain

        networks = pretrain(Path("build/pretraining"))
    train_on_simulation(STARTER_RATE, FRAMES, networks).save(STARTER, replace=True)
