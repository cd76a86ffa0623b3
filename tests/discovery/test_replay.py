from dataclasses import replace

import numpy as np
import pytest

from dronewatch.core.defaults import Budget
from dronewatch.discovery import replay
from dronewatch.recognition import editing
from dronewatch.recognition.pipeline import classify
from dronewatch.training.trainers import base

NEW = 19


def test_replay_is_capped_and_never_meets_what_is_held_out(learned):
    model = learned.model()
    lessons, held_out = replay.divide(model, [NEW], Budget(old_max=5, new_max=8))
    assert np.bincount(lessons.classes).tolist() == [5] * NEW + [8]
    assert not set(lessons.views) & set(held_out.views)
    assert set(replay.divide(model, [NEW], Budget(old_max=0))[0].classes) == {NEW}
    assert np.bincount(replay.divide(model, [NEW], Budget(total_max=40))[0].classes).max() == 2


def test_an_encoder_that_forgets_is_refused_and_the_reason_kept(learned, monkeypatch):
    monkeypatch.setattr(base, "RATE", 0.03)
    monkeypatch.setattr(base, "STEPS", 5)
    replay.tune(learned, Budget(old_max=1))
    assert (learned.version, learned.discoveries.untuned) == (2, set())
    assert "not kept: the old classes did worse" in learned.history()[-1].change


def test_a_better_encoder_takes_over_and_the_pool_follows(
    learned, frames, heard, names, monkeypatch
):
    before = learned.model()
    learned.add(
        one for frame in frames(3, "generic_ladder_hopper") for one in classify(frame, before)[1]
    )
    marks = iter([replay.Tally(5, 1, 0), replay.Tally(5, 2, 0)])
    monkeypatch.setattr(replay, "_tally", lambda *_: next(marks))
    monkeypatch.setattr(base, "STEPS", 10)
    replay.tune(learned, Budget())
    after = learned.model()
    assert after.networks.encoder_id != before.networks.encoder_id
    assert learned.history()[-1].change.startswith("Fine-tuning was kept. After 10 steps")
    pooled = learned.pool.read(after)
    assert pooled.embeddings == pytest.approx(after.embed_stored(learned.pool.views(pooled.ids)))
    assert names(learned, heard[16:]).count(["new-1"]) >= 7
    assert names(learned, frames(3, "elrs_flrc_500hz")) == [["elrs_flrc"]] * 3


def test_a_name_given_meanwhile_is_not_lost(learned, monkeypatch):
    def attempt(model, *_):
        if learned.version == 2:
            learned.publish(editing.relabelled(model, NEW, label="mine"), "Named.")
        return replace(model, provenance=["Tuned."]), "Kept."

    monkeypatch.setattr(replay, "attempt", attempt)
    replay.tune(learned, Budget())
    assert (learned.model().classes[NEW].label, learned.model().provenance) == ("mine", ["Tuned."])
