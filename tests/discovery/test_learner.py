import signal
import subprocess
import sys

import pytest

from dronewatch.discovery import learner


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSEGV])
def test_memory_is_blamed_only_for_a_kill(site, monkeypatch, number):
    def spawn(*_, niceness):
        line = [sys.executable, "-c", f"import os; os.kill(os.getpid(), {number.value})"]
        return subprocess.Popen(
            line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=site.folder
        )

    monkeypatch.setattr(learner, "start_module", spawn)
    running = learner.Learner(site, 10, 0, (errors := []).append)
    running.start()
    running.finish()
    (said,) = map(str, errors)
    assert ("memory" in said, "Segmentation fault" in said) == (
        number == signal.SIGKILL,
        number == signal.SIGSEGV,
    )
