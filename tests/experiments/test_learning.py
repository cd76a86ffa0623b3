import numpy as np
import pytest

from dronewatch.discovery.clustering import Cluster
from dronewatch.experiments.clusters import Rejected, purity
from dronewatch.experiments.learning import Taught, taught


@pytest.mark.parametrize(
    ("truth", "meanings"),
    [("aaab", {"new-1": "a"}), ("aabb", {}), ("kkka", {})],
)
def test_only_a_cluster_that_is_mostly_of_one_unknown_class_is_learned(
    starter, unknowns, truth, meanings
):
    rejected = Rejected(unknowns[:4], np.array([*truth]), [Cluster(np.arange(4), None, None)])
    learned = taught(Taught(starter, {}, []), rejected, ["a", "b"])
    assert learned.meanings == meanings
    assert len(learned.model.classes) - len(starter.classes) == len(learned.new) == len(meanings)


def test_purity_counts_members_and_not_clusters():
    assert purity(np.array([*"aaabbc"]), np.array([0, 0, 0, 0, 1, 1])) == 4 / 6
