import os
import signal
import subprocess
import sys

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from dronewatch.core.parallel import in_parallel
from dronewatch.errors import DronewatchError


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)


def results(*jobs):
    return [list(one) for one in in_parallel(jobs)]


def test_results_come_in_order():
    assert results(range(3000), "ab", []) == [list(range(3000)), ["a", "b"], []]


def test_workers_multiply_in_one_thread_and_the_caller_keeps_its_own():
    def threads(_):
        return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    with threadpool_limits(2):
        before = threadpool_info()
        assert results(map(threads, [0]), map(threads, [0])) == [[{1}], [{1}]]
        assert threadpool_info() == before


@pytest.mark.slow
def test_a_librarys_idle_threads_bring_no_warning():
    pytest.importorskip("torch")
    program = (
        "import torch, joblib; from dronewatch.core.parallel import in_parallel\n"
        "joblib.cpu_count = lambda: 2; torch.set_num_threads(2); torch.ones(1 << 20).sum()\n"
        "print(*map(list, in_parallel(['a', 'b'])))"
    )
    line = [sys.executable, "-W", "always::DeprecationWarning:multiprocessing.popen_fork", "-c"]
    done = subprocess.run([*line, program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("['a'] ['b']\n", "")


def test_a_bug_in_a_worker_is_passed_on_with_its_traceback():
    def divide(number):
        return 1 / number

    with pytest.raises(ZeroDivisionError) as caught:
        results([1], map(divide, [1, 0]))
    assert "in divide" in str(caught.value.__cause__)


@pytest.mark.parametrize(
    ("end", "cause"),
    [
        (
            lambda _: os.kill(os.getpid(), signal.SIGKILL),
            "it was killed. Check the machine's free memory.",
        ),
        (lambda _: os.kill(os.getpid(), signal.SIGTERM), "Terminated."),
        (os._exit, "it ended with exit code 3."),
    ],
)
def test_memory_is_blamed_only_for_a_kill(end, cause):
    with pytest.raises(DronewatchError, match=f"^A worker died: {cause}$"):
        results([1], map(end, [3]))
