import numpy as np
import pytest
from clouds import cloud, labelled

from dronewatch.training.attribution import attribute


@pytest.mark.parametrize("labels", [2, 5])
def test_clutter_under_every_label_is_background_even_where_the_link_is_absent(labels):
    links = [(cloud(label, 30), label) for label in range(labels)]
    clutter = [(cloud(9, 60, seed=label), label) for label in range(labels)]
    embeddings, table = labelled(*links, *clutter)
    classes = attribute(embeddings, table, labels, np.zeros(len(embeddings), bool))
    assert np.array_equal(classes[: 30 * labels], table.labels[: 30 * labels])
    assert np.mean(classes[30 * labels :] == labels) > 0.3
    assert np.mean(classes[30 * labels :] == table.labels[30 * labels :]) < 0.02


def test_two_links_of_one_aircraft_are_both_its_class():
    embeddings, table = labelled((cloud(0, 30), 0), (cloud(1, 30), 0), (cloud(2, 30), 1))
    assert np.array_equal(attribute(embeddings, table, 2, np.zeros(90, bool)), table.labels)


def test_familiar_traffic_under_one_label_is_background_unless_it_is_all_there_is():
    embeddings, table = labelled((cloud(0, 30), 0), (cloud(1, 30), 0), (cloud(2, 30), 1))
    classes = attribute(embeddings, table, 2, familiar=np.arange(90) >= 30)
    assert classes.tolist() == [0] * 30 + [2] * 30 + [1] * 30
