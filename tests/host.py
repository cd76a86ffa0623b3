"""A program that uses the library."""

import subprocess
import sys

from without_pytorch import WITHOUT_PYTORCH

# Runs a program without GNU Radio, and fails if it has changed what its host relies on.
HOST = """
import gc, logging, os, random, signal, sys, warnings
import numpy, rich.console
sys.modules["gnuradio"] = None
{before}

def state():
    root, torch = logging.getLogger(), sys.modules.get("torch")
    return dict(
        environment=[one for one in os.environ.items() if one[0][:4] not in ("KMP_", "TORC")],
        folder=os.getcwd(),
        collector=(gc.get_freeze_count(), gc.isenabled()),
        signals=[signal.getsignal(one) for one in (signal.SIGINT, signal.SIGTERM, signal.SIGPIPE)],
        logging=(root.level, list(root.handlers), logging.getLogger("torch.onnx").level),
        random=(random.getstate(), numpy.random.get_state()[1].tolist()),
        denormals=sys.float_info.min / 2,
        torch=torch and torch.get_rng_state().tolist(),
    )

before = state()
exec(sys.argv[1], {{}})
changed = [key for key, value in state().items() if value != before[key]]
assert not changed, changed
"""


def in_a_host(program, folder, before=WITHOUT_PYTORCH):
    line = [sys.executable, "-c", HOST.format(before=before), program]
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
