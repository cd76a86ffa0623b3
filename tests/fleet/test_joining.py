"""A site that joins a hub, or imports classes, loses nothing."""

from dataclasses import replace

import numpy as np
import pytest

from dronewatch import Site
from dronewatch.errors import DronewatchError
from dronewatch.fleet.class_file import export_classes, import_classes
from dronewatch.fleet.joining import joined
from dronewatch.recognition import editing
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.networks import Networks
from dronewatch.recognition.pipeline import analyse

HUB = "0" * 8


class Shifted(Networks):
    """As a fine-tuned encoder: every embedding has moved by more than a class reaches."""

    encoder_id = 1

    def _encode(self, views):
        return super()._encode(views) * 1.05 + 0.33


def tuned(model):
    gate, networks = model.gate, model.networks
    examples = gate.examples.copy()
    examples[:, :96] = examples[:, :96] * 1.05 + 0.33
    parts = networks.detector, networks.grouper, networks.encoder, networks.weights
    return replace(
        model, networks=Shifted(*parts, reads_iq=True), gate=replace(gate, examples=examples)
    )


def taught(model, unknowns, label="new-1", id="new-1"):
    link = LinkClass(label=label, kind="unreviewed", ids=(id,))
    embeddings = np.array([one.embedding for one in unknowns])
    return editing.added(model, link, embeddings, [one.stored for one in unknowns])


def names(model, frames):
    return {one.label for frame in frames for one in analyse(frame, model).record.detections}


@pytest.fixture(scope="module")
def other(frames, starter):
    heard = frames(6, "generic_ladder_hopper")
    return [one for frame in heard for one in analyse(frame, starter).unknowns]


@pytest.mark.parametrize("change", [lambda model: model, tuned])
def test_a_sites_own_class_and_background_outlast_the_hubs_models(
    change, small, unknowns, other, heard
):
    own = editing.extended(taught(small, unknowns), 2, small.gate.examples[:5], [])
    shared = change(taught(small, other))
    model = joined(own, shared, HUB)
    assert [(one.label, one.ids) for one in model.classes[3:]] == [
        ("new-1", ("new-1",)),
        ("own-1", ()),
    ]
    assert model.classes[4].keys == ("new-1",) and "new-1" not in model.classes[3].keys
    assert model.gate.counts[2] == own.gate.counts[2] > shared.gate.counts[2]
    assert names(model, heard[20:]) == {"own-1"}
    assert joined(model, shared, HUB) == model
    assert [one.label for one in joined(model, small, HUB).classes[3:]] == ["own-1"]


def test_a_starters_class_is_the_hubs_unless_the_site_has_changed_it(small):
    own = editing.relabelled(small, 0, kind="friendly")
    model = joined(own, editing.removed(small, 1), HUB)
    assert [one.kind for one in model.classes] == ["friendly", "ambient"]


@pytest.mark.parametrize("marks", [{"ids": ("added-1",)}, {"ids": (), "lineage": ()}])
def test_an_added_class_stays_whatever_marks_it_has(marks, small, unknowns, other):
    own = editing.relabelled(taught(small, unknowns, "mine", "added-1"), 3, kind="drone", **marks)
    shared = taught(small, other, "theirs", "added-1")
    model = joined(joined(own, shared, HUB), shared, HUB)
    assert [one.label for one in model.classes[3:]] == ["theirs", "mine"]


def test_trained_classes_and_another_hubs_stay(small, unknowns):
    trained = replace(taught(small, unknowns), provenance=["Trained on my own."])
    trained = editing.relabelled(trained, 3, label="mine", kind="drone", ids=(), lineage=())
    for own in trained, joined(small, taught(small, unknowns), "1" * 8):
        model = joined(joined(own, small, HUB), small, HUB)
        assert model.gate.counts.tolist() == own.gate.counts.tolist()


def test_classes_go_to_another_site_in_one_file(small, unknowns, other, heard, command, tmp_path):
    model = taught(taught(small, unknowns), other, "a/b", "new-2")
    first = Site.open_or_start(tmp_path / "first", model).folder
    second = Site.open_or_start(tmp_path / "second", taught(small, other[:3], "a/b"))
    command("classes", first, "export", "new-1", "a/b", "--out", path := tmp_path / "two")
    assert "exists" in command.refuses("classes", first, "export", "new-1", "--out", path)
    for _ in range(2):
        command("classes", second.folder, "import", path)
    assert [one.label for one in second.classes()[3:]] == ["a/b", "new-2"]
    assert second.version == 2 and second.model().gate.counts[3] == 3 + len(other)
    assert names(second.model(), heard[20:]) == {"new-2"}


def test_an_import_follows_a_fine_tuned_encoder(small, unknowns, heard, tmp_path):
    export_classes(tuned(taught(small, unknowns)), ["new-1"], tmp_path / "one")
    import_classes(site := Site.open_or_start(tmp_path / "site", small), tmp_path / "one")
    assert names(site.model(), heard[20:]) == {"new-1"}


def test_a_damaged_file_or_one_of_other_frames_changes_nothing(small, unknowns, tmp_path):
    site, path = Site.open_or_start(tmp_path / "site", small), tmp_path / "one"
    geometry = small.geometry.model_copy(update={"average": 4})
    export_classes(replace(taught(small, unknowns), geometry=geometry), ["new-1"], path)
    with pytest.raises(DronewatchError, match="other frames"):
        import_classes(site, path)
    for data in b"", b"text", path.read_bytes()[:-100]:
        path.write_bytes(data)
        with pytest.raises(DronewatchError, match="damaged"):
            import_classes(site, path)
    assert site.version == 1
