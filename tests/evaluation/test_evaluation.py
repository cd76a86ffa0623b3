import math
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from dronewatch.errors import DronewatchError
from dronewatch.evaluation.metrics import summarise
from dronewatch.evaluation.scoring import FrameResult
from dronewatch.evaluation.splits import split_by_lists, split_dataset
from dronewatch.recordings import Hints


def result(holds, answers, score=0.5):
    """One letter for each link. x is a stranger, and ? an unknown."""
    holds, named = frozenset(holds), frozenset(answers) - {"?"}
    return FrameResult(
        holds - {"x"}, holds & {"x"}, named, "?" in answers, score, 12.0 if answers else None
    )


@pytest.mark.parametrize(
    ("holds", "right", "wrong"),
    [
        ("a", ["a", "a?"], ["", "?", "b", "ab"]),
        ("x", ["?"], ["", "a", "a?"]),
        ("", [""], ["?", "a"]),
        ("ab", ["ab", "ab?"], ["a", "a?"]),
        ("ax", ["a?"], ["a", "?", "ab?"]),
    ],
)
def test_what_counts_as_right(holds, right, wrong):
    assert [answers for answers in right + wrong if result(holds, answers).right] == right


def test_the_figures():
    known = [result("a", answers) for answers in ("a", "a", "b", "?", "")]
    figures = summarise([*known, result("x", "?"), result("x", "a"), result("", "")])
    assert (figures.tkr, figures.known_right, figures.tur) == (0.6, 0.4, 0.5)
    assert (figures.kp, figures.background_quiet) == (0.5, 1)
    first = figures.classes[0]
    assert (first.named, first.called_unknown, first.unheard) == ({"a": 2, "b": 1}, 1, 1)
    steps = [(one.snr_db, one.frames) for one in figures.by_snr if one.kind == "known"]
    assert steps == [(None, 1), (12.5, 4)]
    assert summarise(known).tur is summarise(known).auroc is None


SCORES = st.lists(st.sampled_from([0.2, 0.9, 1.0, 3.0, math.inf]), min_size=1)


@given(SCORES, SCORES)
def test_auroc_is_scikit_learns(known, unknown):
    results = [result("a", "", one) for one in known] + [result("x", "", one) for one in unknown]
    truth, scores = [bool(one.strangers) for one in results], [min(one.score, 9) for one in results]
    assert summarise(results).auroc == pytest.approx(roc_auc_score(truth, scores))


def make_files(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


@given(st.integers(2, 12), st.integers(0, 100))
def test_a_split_keeps_recordings_whole_and_unknowns_out_of_training(flights, seed):
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{c}/flight{n}/{i}.npy" for c in "abx" for n in range(flights) for i in range(2)]
        make_files(Path(folder), *names)
        train, test, _ = split_dataset(Path(folder), Hints(), ["x"], seed)
    assert len(train + test) == len(names)
    assert not {one.path.parent for one in train} & {one.path.parent for one in test}
    assert [{one.labels for one in part} for part in (train, test)] == [set("ab"), set("abx")]


def test_a_split_that_would_say_nothing_is_refused(tmp_path):
    make_files(tmp_path, "a/1.npy", "a/2.npy", "b/1.npy")
    for unknown, complaint in (
        ("", "b has too few"),
        ("bc", "c: there is no"),
        ("ab", "no class to"),
    ):
        with pytest.raises(DronewatchError, match=complaint):
            split_dataset(tmp_path, Hints(), list(unknown), 0)


@pytest.mark.parametrize(
    ("known_for_test", "complaint"),
    [
        ("\ufeff.\\Data\\0\\1\t0 \r\n\r\n", None),
        ('# test\n"./Data/0/1.npy";"0";;\n;;;\n./Data/0/1,0', None),
        ("./Data/0/1 0\n./Data/0/0 7", "line 2: the folder 0 holds the classes 0 and 7"),
        ("\0" * 2000, "line 1: expected"),
        ("./Data/0/0 0", "both training and test"),
        ("./Data/0/1 0\n./Data/0/7 0", r"line 2: there is no .*7\.npy"),
        ("./Data/0/1", "line 1: expected"),
        ("", "is empty"),
    ],
)
def test_split_lists(tmp_path, known_for_test, complaint):
    make_files(tmp_path, "Data/0/0.npy", "Data/0/1-a.npy", "Data/4/0.npy")
    (tmp_path / "1-known_for_train").write_text("./Data/0/0 0\n")
    (tmp_path / "1-known_for_test").write_bytes(known_for_test.encode())
    (tmp_path / "1-unknown").write_text("./Data/4/0 18\n")
    if complaint:
        with pytest.raises(DronewatchError, match=complaint):
            split_by_lists(tmp_path, tmp_path / "1")
    else:
        test = split_by_lists(tmp_path, tmp_path / "1").test
        assert [(one.path.name, one.labels) for one in test] == [("1-a.npy", "0"), ("0.npy", "4")]
