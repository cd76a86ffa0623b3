import numba.core.caching

from dronewatch.core.compiled import compiled


def test_a_loop_runs_where_no_cache_can_be_written(monkeypatch, caplog):
    monkeypatch.setattr(numba.core.caching.CompileResultCacheImpl, "_locator_classes", [])
    assert compiled()(lambda value: value + 1)(1) == 2
    assert "NUMBA_CACHE_DIR" in caplog.text
