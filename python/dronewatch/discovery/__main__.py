"""Learn for a flowgraph. The arguments are SITE discover MIN_SIZE, or SITE tune SECONDS."""
# ruff: noqa: E402

import os
import sys

# Ctrl-C is for the flowgraph, which then cancels this. A new session would do that too, but Linux
# shares the CPU evenly among sessions, whatever their priority.
os.setpgrp()

from dronewatch.core.defaults import Budget
from dronewatch.discovery.new_classes import discover
from dronewatch.discovery.replay import tune
from dronewatch.errors import DronewatchError
from dronewatch.site import Site

folder, job, amount = sys.argv[1:]
try:
    if job == "tune":
        tune(Site(folder), Budget(seconds=float(amount)))
    else:
        print(*(one.label for one in discover(Site(folder), int(amount))), end="")
except (DronewatchError, OSError) as error:
    sys.exit(str(error))
