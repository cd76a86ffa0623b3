"""Divide a data set into what a model is trained on and what it is tested on."""

import logging
import random
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from dronewatch.errors import DronewatchError
from dronewatch.recognition.model import Model
from dronewatch.recordings import Hints
from dronewatch.training.digests import content_digests, place_digest
from dronewatch.training.labels import (
    WITHHELD,
    Labelled,
    find_held_out,
    label_named,
    labelled,
    names,
    relabelled,
    require_classes,
    training_places,
)
from dronewatch.training.layout import Place

log = logging.getLogger(__name__)

TEST_SHARE = 0.3
LISTS = ("known_for_train", "known_for_test", "unknown")
MAX_LIST_BYTES = 50_000_000
# A path and a class's number, also as a spreadsheet saves them.
LINE = re.compile(r'(.*[^\s,;"])[\s,;"]+([0-9]{1,9})(?:\.0*)?')
PADDING = ' \t,;"\N{NO-BREAK SPACE}'
MAX_LINE = 1000


class Split(NamedTuple):
    train: list[Labelled]
    test: list[Labelled]
    withheld: Sequence[Labelled] = ()  # what training would have had of the unknown classes


def split_dataset(dataset: Path, hints: Hints, unknown: Collection[str], seed: int) -> Split:
    """As its folders have it, else by recording. Unknowns are only tested."""
    places = training_places(dataset)
    train = [labelled(place, hints) for place in places]
    if not (test := find_held_out(dataset, hints)):
        train, test, _ = _by_recording(places, train, unknown, seed)
    require_classes(train + test, unknown, "--unknown")
    left_out = [item for item in train if names(item.labels) <= set(unknown)]
    kept = [item for item in train if not names(item.labels) <= set(unknown)]
    if not kept:
        raise DronewatchError("--unknown leaves no class to train on. Name fewer.")
    withheld = [item for item in train if names(item.labels) & set(unknown)]
    return Split(relabelled(kept, unknown, WITHHELD), test + left_out, withheld)


def _by_recording(
    places: Sequence[Place], items: Sequence[Labelled], unknown: Collection[str], seed: int
) -> Split:
    """A sub-folder of a class is one recording. The test takes a run of them, because neighbours
    are often cut from one flight."""
    groups: dict[frozenset[str], dict[tuple[str, ...], list[Labelled]]] = defaultdict(dict)
    for place, item in zip(places, items, strict=True):
        groups[frozenset(names(item.labels))].setdefault(place.names[:2], []).append(item)
    split, rng = Split([], []), random.Random(seed)
    for recordings in groups.values():
        count = len(recordings)
        first, tested = rng.randrange(count), round(TEST_SHARE * count)
        for number, files in enumerate(recordings.values()):
            (split.test if (number - first) % count < tested else split.train).extend(files)
    in_test = {name for item in split.test for name in names(item.labels)}
    if untested := sorted(set().union(*groups) - in_test - set(unknown)):
        raise DronewatchError(
            f"{untested[0]} has too few recordings to split, and a test on what was trained on says"
            " nothing. Add another, or make `train` and `test` folders yourself."
        )
    return split


def unseen_by(model: Model, items: Sequence[Labelled], hints: Hints) -> list[Labelled]:
    if not (seen := set(model.training.files)):
        return list(items)
    digests = zip(items, content_digests((item.path for item in items), hints), strict=True)
    unseen = [item for item, its in digests if seen.isdisjoint([its, place_digest(item.path)])]
    if not unseen:
        raise DronewatchError("The model was trained on all of these files. Test it on others.")
    if len(unseen) < len(items):
        log.info("Leaving out %d files that the model was trained on.", len(items) - len(unseen))
    return unseen


def split_by_lists(dataset: Path, group: Path) -> Split:
    """DroneRFb-Spectra's: GROUP-known_for_train and so on, with lines like `./Data/4/0 18`."""
    train, known, unknown = (_read_list(dataset, Path(f"{group}-{name}")) for name in LISTS)
    trained, classes = {item.path for item in train}, {item.labels for item in train}
    for item in known + unknown:
        if item.path in trained:
            raise DronewatchError(f"{item.path} is listed for both training and test. Keep one.")
    for item in unknown:
        if item.labels in classes:
            raise DronewatchError(f"Class {item.labels} is listed as both known and unknown.")
    return Split(train, known + unknown)


def _read_list(dataset: Path, path: Path) -> list[Labelled]:
    """A class is named after its folder, which unlike its number is the same in every group."""
    if not path.is_file() or path.stat().st_size > MAX_LIST_BYTES:
        raise DronewatchError(
            f"There is no split list {path} of up to {MAX_LIST_BYTES // 10**6} MB. Give --lists the"
            " start of the lists' names, such as experiment_groups/1."
        )
    items: dict[Path, str] = {}
    numbers: dict[str, int] = {}
    for row, line in enumerate(path.read_text("utf-8-sig", "replace").split("\n"), 1):
        if not (line := line.strip(PADDING)) or line.startswith("#"):
            continue
        where = f"{path}, line {row}"
        if len(line) > MAX_LINE or not (words := LINE.fullmatch(line)):
            raise DronewatchError(
                f"{where}: expected a line like `./Data/4/0 18`, in UTF-8, not {line[:60]!r}."
            )
        stem = dataset / words[1].replace("\\", "/").removesuffix(".npy")
        files = [file for file in (Path(f"{stem}.npy"), Path(f"{stem}-a.npy")) if file.is_file()]
        if not files:
            raise DronewatchError(
                f"{where}: there is no {stem}.npy. The data set must be the folder that holds"
                " `Data`."
            )
        label = items[files[0]] = label_named(stem.parent.name, where)
        if numbers.setdefault(label, int(words[2])) != int(words[2]):
            raise DronewatchError(
                f"{where}: the folder {label} holds the classes {numbers[label]} and {words[2]}."
                " Give each class a folder of its own."
            )
    if not items:
        raise DronewatchError(f"The split list {path} is empty.")
    return [Labelled(*item) for item in items.items()]
