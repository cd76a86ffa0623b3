import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dronewatch import DronewatchError
from dronewatch.experiments.plan import given_plans, random_plans
from dronewatch.experiments.results import Accuracy, Arrival, Spread, Trial
from dronewatch.training.train import Job


def lay_out(root, sizes, parts=("",)):
    for part in parts:
        for label, size in sizes.items():
            (root / part / label).mkdir(parents=True)
            for number in range(size):
                (root / part / label / f"{number}.npy").touch()
    return root


def paths(items):
    return {item.path for item in items}


@settings(max_examples=8)
@given(
    st.lists(st.integers(2, 6), min_size=3, max_size=6),
    st.floats(0.01, 0.99),
    st.sampled_from([[""], ["train", "test"]]),
    st.integers(0, 99),
)
def test_nothing_is_tested_on_what_it_was_learned_from(sizes, share, parts, seed):
    with tempfile.TemporaryDirectory() as folder:
        classes = dict(zip("abcdef", sizes, strict=False))
        root = lay_out(Path(folder), classes | {"background": 3}, parts)
        plans = [*random_plans(root, Job.of(None, {"seed": seed}), 2, [share])]
        assert plans[1:] == [
            one._replace(name=plans[1].name)
            for one in random_plans(root, Job.of(None, {"seed": seed + 1}), 1, [share])
        ]
    for plan in plans:
        assert sorted(plan.known + plan.unknown) == [*classes]
        assert paths(plan.train).isdisjoint(paths(plan.test))
        assert paths(plan.retest).isdisjoint(paths(plan.train + plan.discover))
        assert {item.labels for item in plan.discover} == {*plan.unknown} != set()
        assert {item.labels for item in plan.retest} == {*classes, "background"}


@pytest.mark.parametrize(
    ("unknown", "complaint"),
    [
        (["lone"], "lone has too few recordings"),
        (["a", "lone"], "two known classes"),
        (["lone", "Background"], "cannot be an unknown class"),
        (["lone", "absent"], "no such class"),
    ],
)
def test_a_split_that_could_show_nothing_is_refused(tmp_path, unknown, complaint):
    lay_out(tmp_path, {"a": 3, "b": 3, "lone": 1})
    with pytest.raises(DronewatchError, match=complaint):
        next(given_plans(tmp_path, Job.of(None, {}), 1, unknown))


def test_forgetting_is_the_mean_fall_from_the_best():
    def arrival(first, **arrived):
        each = {key: Accuracy(closed_set=value, gated=0) for key, value in arrived.items()}
        return Arrival(label=None, first=Accuracy(closed_set=first, gated=0), arrived=each)

    sequence = [arrival(0.9), arrival(1.0, a=0.8), arrival(0.7, a=0.7, b=1.0)]
    trial = Trial.model_construct(unknown=["a", "b"], sequence=sequence)
    assert trial.forgetting() == pytest.approx((0.3 + 0.1) / 2)


def test_a_spread_needs_two_splits():
    assert Spread.of([0.5, None]) == Spread(mean=0.5, deviation=None)
    assert Spread.of([1, 2, 3]) == Spread(mean=2, deviation=1)
