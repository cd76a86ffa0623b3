import re
from dataclasses import replace

import numpy as np
import pytest

from dronewatch.core.defaults import Budget
from dronewatch.discovery import replay
from dronewatch.recognition import editing
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.pipeline import analyse
from dronewatch.separation.views import deflate
from dronewatch.site.discoveries import Discovery
from dronewatch.training.trainers.base import Candidate
from dronewatch.training.trainers.default import DefaultTrainer

NEW = 19


def test_replay_is_capped_and_never_meets_what_is_held_out(learned):
    model = learned.model()
    replay_set, held_out = replay.divide(model, [NEW], Budget(old_max=5, new_max=8))
    assert np.bincount(replay_set.classes).tolist() == [5] * NEW + [8]
    assert not set(replay_set.views) & set(held_out.views)
    assert set(replay.divide(model, [NEW], Budget(old_max=0))[0].classes) == {NEW}
    assert np.bincount(replay.divide(model, [NEW], Budget(total_max=40))[0].classes).max() == 2


@pytest.mark.slow
def test_an_encoder_that_forgets_is_refused_and_the_reason_kept(learned, monkeypatch):
    monkeypatch.setattr("dronewatch.neural.encoder_training.REPLAY_RATE", 0.03)
    replay.tune(learned, Budget(old_max=1, steps=5))
    assert (learned.version, learned.discoveries.untuned) == (2, set())
    assert "not kept: the old classes did worse" in learned.history()[-1].change


class Widening(DefaultTrainer):
    """Trains for real, and then lets the new class reach this many times as far."""

    def __init__(self, factor):
        self._factor = factor

    def update(self, model, replay_set, new, budget):
        tuned, steps = super().update(model, replay_set, new, budget)
        return Candidate(replace(tuned, gate=scaled(tuned.gate, self._factor)), steps)


def scaled(gate, factor):
    factors = np.where(np.arange(len(gate.counts)) == NEW, factor, 1)
    return gate.with_thresholds(gate.thresholds * factors, gate.usual_threshold)


class Untrained(Widening):
    def update(self, model, replay_set, new, budget):
        return Candidate(replace(model, gate=scaled(model.gate, self._factor)), 0)


@pytest.mark.parametrize(
    ("factor", "reason"),
    [
        (100, "was kept. After 0 steps, .* new 0 to 4 of 4"),
        (1, "the new classes did no better"),
        (1e5, "more unknowns passed for a class"),
    ],
)
def test_a_candidate_wins_only_on_its_merits(learned, frames, factor, reason):
    """The new class starts too narrow to accept anything."""
    model = replace(learned.model(), gate=scaled(learned.model().gate, 0.01))
    others = (analyse(frame, model).unknowns for frame in frames(4, "generic_triplet_hopper:snr=3"))
    strangers = [replay.Stranger(deflate(one.view), np.nan) for found in others for one in found]
    strangers *= factor > 100
    better, said = replay.attempt(Untrained(factor), model, [NEW], strangers, Budget())
    assert re.search(reason, said), said
    assert (better is not None) == (factor == 100)


def test_a_lookalike_from_another_band_is_no_rival(starter):
    """A discovery at 5.8 GHz lies among the examples of a class that exists only at 2.4."""
    link, views = LinkClass(label="new-1", kind="unreviewed", ids=["new-1"]), starter.memory[1]
    model = editing.added(starter, link, starter.gate.examples_of(1)[1::4] * 1.02, views)
    model = replace(model, memory=[[]] * NEW + [views[:16]])
    heard = [{"freq_hz": 5.8e9, "freq_low_hz": 5.79e9, "freq_high_hz": 5.81e9}]
    for records, right in ({}, "[01]"), ({"new-1": Discovery("new-1", 1, heard, [])}, "[34]"):
        said = replay.attempt(Untrained(100), model, [NEW], [], Budget(), records)[1]
        assert re.search(f"new . to {right} of 4", said), said


@pytest.mark.slow
def test_a_better_encoder_takes_over_and_the_pool_follows(
    learned, frames, heard, names, monkeypatch
):
    before = learned.model()
    learned.add(
        one
        for frame in frames(3, "generic_ladder_hopper")
        for one in analyse(frame, before).unknowns
    )
    learned.publish(replace(before, gate=scaled(before.gate, 0.01)), "Narrowed.")
    monkeypatch.setattr(replay, "trainer_for", lambda _: Widening(100))
    monkeypatch.setattr(
        "dronewatch.neural.encoder_training.REPLAY_RATE", 1e-6
    )  # so nothing is lost
    replay.tune(learned, Budget(steps=10))
    after = learned.model()
    assert after.networks.encoder_id != before.networks.encoder_id
    assert learned.history()[-1].change.startswith("Fine-tuning was kept. After 10 steps")
    pooled = learned.pool.read(after)
    assert pooled.embeddings == pytest.approx(after.embed_stored(learned.pool.views(pooled.ids)))
    assert sum({*found} - {None} == {"new-1"} for found in names(learned, heard[16:])) >= 7
    assert names(learned, frames(3, "elrs_flrc_500hz")) == [["elrs_flrc"]] * 3


def test_a_name_given_meanwhile_is_not_lost(learned, monkeypatch):
    def attempt(_trainer, model, *_):
        if learned.version == 2:
            learned.publish(editing.relabelled(model, NEW, label="mine"), "Named.")
        return replace(model, provenance=["Tuned."]), "Kept."

    monkeypatch.setattr(replay, "attempt", attempt)
    replay.tune(learned, Budget())
    assert (learned.model().classes[NEW].label, learned.model().provenance) == ("mine", ("Tuned.",))
