import sys

import pytest

from dronewatch import Site
from dronewatch.console import pool
from dronewatch.console.pool import PoolPart


@pytest.fixture
def worker(monkeypatch, tmp_path):
    """Puts a line of shell in the place of the one that takes seconds."""

    def stand_in(line):
        (path := tmp_path / "worker").write_text(f"#!/bin/sh\n{line}\n")
        path.chmod(0o700)
        monkeypatch.setattr(sys, "executable", str(path))

    return stand_in


def test_a_changing_pool_is_drawn_again_only_after_a_rest(site, worker, monkeypatch, eventually):
    def is_started():
        return part.latest() != last or part._worker

    worker("echo drawn")
    monkeypatch.setattr(pool, "REST", 0)
    eventually((part := PoolPart(site)).latest)
    last = part.latest()
    assert last.html == "drawn" and part.is_current(last) and not is_started()

    monkeypatch.setattr(pool, "REST", 1e9)
    site.pool.remove([1])
    assert not part.is_current(last) and not is_started()
    site.rename("syma", "toy")
    eventually(lambda: part.latest().version == 2)

    monkeypatch.setattr(pool, "REST", 0)
    site.pool.remove([2])
    eventually(lambda: part.is_current(part.latest()))


@pytest.mark.parametrize(
    ("line", "cause"), [("echo No disk. >&2; exit 1", "No disk."), ("kill -9 $$", "free memory")]
)
def test_a_failure_is_told_and_tried_again(site, worker, monkeypatch, eventually, line, cause):
    worker(line)
    monkeypatch.setattr(pool, "REST", 1e9)
    eventually((part := PoolPart(site)).latest)
    assert cause in part.latest().error
    worker("echo drawn")
    monkeypatch.setattr(pool, "REST", 0)
    eventually(lambda: part.latest().html)


def test_a_model_that_is_slow_to_load_holds_up_no_page(serve, learned, monkeypatch):
    client = serve(Site(learned.folder))
    learned.rename("new-1", "quad")
    with monkeypatch.context() as patch:
        patch.setattr("dronewatch.console.discoveries.PATIENCE", 0)
        before = client.ask("/discoveries")
    assert "has just changed" in before.text and before.headers["refresh"] == "1"
    after = client.ask("/discoveries")
    assert "quad" in after.text and "refresh" not in after.headers
