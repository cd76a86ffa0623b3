"""From labelled clips to a model, by whichever trainer the recipe names."""

from collections.abc import Iterable

from dronewatch.core.arrays import sample_evenly
from dronewatch.core.defaults import BACKGROUND
from dronewatch.errors import DronewatchError
from dronewatch.frames.geometry import Geometry
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import Model
from dronewatch.training.cache import EmitterCache
from dronewatch.training.dataset import Clip
from dronewatch.training.extraction import extract_emitters, list_emitters
from dronewatch.training.trainers.base import Pretrained, Settings, TrainingSet, trainer_for

REMEMBERED = {"drone": 30, "ambient": 120}  # views of a class


def train_model(
    clips: Iterable[Clip],
    geometry: Geometry,
    pretrained: Pretrained,
    settings: Settings,
    cache: EmitterCache,
    data: str,
) -> Model:
    """`data` says what the clips are, for the model's provenance."""
    recipe, trainer = settings.recipe, trainer_for(settings.recipe)
    separator = recipe.separator(
        geometry, pretrained.networks.detector, pretrained.networks.grouper
    )
    links = sorted(extract_emitters(clips, separator, trainer.label, cache) - {BACKGROUND})
    if not links:
        raise DronewatchError("The data set has no class but background. Add a link's recordings.")
    if silent := [link for link in links if len(cache.emitters(link)) == 0]:
        raise DronewatchError(
            f"No signal was found in a whole frame of {', '.join(silent)}. Record that link again,"
            " nearer or for longer, or leave it out."
        )
    table = list_emitters(cache, [*links, BACKGROUND])
    training_set = TrainingSet(cache, table, links)
    networks, gate, members, how, ambience = trainer.fit(training_set, settings, pretrained)

    classes = [LinkClass(label=link, kind="drone") for link in links]
    if len(gate.counts) > len(links):
        classes.append(LinkClass(label=BACKGROUND, kind="ambient"))
    memory = []
    for number, link in enumerate(classes):
        ids = sample_evenly(members.ids[members.labels == number], REMEMBERED[link.kind])
        memory.append(list(map(cache.stored, ids)))
    provenance = [f"Trained on {data}, {how}."]
    return Model(recipe, geometry, classes, networks, gate, memory, provenance, ambience=ambience)
