import numpy as np
import pytest

from dronewatch.errors import DronewatchError
from dronewatch.recordings import Hints
from dronewatch.training import extraction
from dronewatch.training.cache import CachedEmitter, open_cache
from dronewatch.training.dataset import fingerprint
from dronewatch.training.labels import find_labelled
from dronewatch.training.trainers.base import calibration_fold

VIEW = np.arange(12, dtype=np.uint8).reshape(4, 3)


def interrupted(folder, identity):
    def cut_short():
        yield CachedEmitter("b", 0, VIEW)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), open_cache(folder, identity) as cache:
        cache.add_clip(0, [CachedEmitter("a", 0, VIEW)])
        cache.add_clip(1, cut_short())


def test_whole_clips_outlast_an_interruption(tmp_path):
    interrupted(tmp_path / "work", "job")
    with open_cache(tmp_path / "work", "job") as cache:
        assert (cache.clips, len(cache.emitters("b"))) == (1, 0)
        assert np.array_equal(cache.views(cache.emitters("a")[:, 0]), [VIEW])
    assert not (tmp_path / "work").exists()


def test_another_jobs_work_is_not_taken_up(tmp_path):
    interrupted(tmp_path, "job")
    (tmp_path / "encoder.pt").touch()
    with open_cache(tmp_path, "another job") as cache:
        assert cache.clips == len(cache.emitters("a")) == 0
        assert not cache.checkpoint.exists()


def test_a_failure_keeps_what_was_trained(tmp_path):
    with pytest.raises(DronewatchError), open_cache(tmp_path, "job") as cache:
        cache.checkpoint.touch()
        raise DronewatchError("The export failed.")
    assert cache.checkpoint.exists()


@pytest.mark.parametrize("recordings", range(2, 8))
def test_every_class_has_a_part_in_setting_the_threshold(tmp_path, recordings):
    with open_cache(tmp_path, "") as cache:
        for recording in range(recordings + 3):
            cache.add_clip(
                recording, [CachedEmitter("a" if recording < recordings else "b", 0, VIEW)]
            )
        seen = extraction.list_emitters(cache, ["a", "b"])
    assert set(seen.labels[seen.folds == calibration_fold(seen)]) == {0, 1}


def test_two_runs_cannot_share_a_cache(tmp_path):
    with open_cache(tmp_path, "job") as cache:
        with pytest.raises(DronewatchError, match="Another training"), open_cache(tmp_path, ""):
            pass
        cache.add_clip(0, [CachedEmitter("a", 0, VIEW)])


def test_rewritten_samples_are_another_data_set(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "x.sigmf-meta").write_text("{}")
    (tmp_path / "a" / "x.sigmf-data").write_text("1")
    before = fingerprint(items := find_labelled(tmp_path, Hints()))
    assert fingerprint(items) == before
    (tmp_path / "a" / "x.sigmf-data").write_text("12")
    assert fingerprint(items) != before


def test_a_huge_class_is_sampled_and_no_recording_spans_two_folds(tmp_path):
    with open_cache(tmp_path, "") as cache:
        for recording in range(10):
            cache.add_clip(recording, (CachedEmitter("a", frame, VIEW) for frame in range(5000)))
        seen = extraction.list_emitters(cache, ["a"])
    assert len(seen.ids) == extraction.MAX_FRAMES
    assert np.array_equal(seen.folds, (seen.ids - 1) // 10_000)
