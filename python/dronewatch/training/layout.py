"""Find a data set's files, in the parts that its folders divide it into."""

import logging
import mimetypes
import re
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from dronewatch.core.paths import EXPERIMENT, SITE_DATABASE
from dronewatch.errors import DronewatchError
from dronewatch.frames.reading import find_inputs, is_spectrogram
from dronewatch.recognition.storage import holds_model
from dronewatch.training.cache import CACHE_FOLDER

log = logging.getLogger(__name__)


class Part(Enum):
    """With the words for it. Folds and numbered splits are all trained on."""

    TRAIN = "train(?:ing)?(?:val)?|trn?|fold|split"
    VALIDATION = "val(?:id(?:ate|ation|ating)?)?|dev(?:el(?:opment)?)?"
    TEST = "test(?:ing|s)?|tst|te|eval(?:uation)?|holdout|heldout"


# What may stand beside such a word, as in `Training Set` and `testdata`.
FILLER = "(?:data|set|split|part|file|sample|recording)s?|dataset"
# Folders of classes, in a data set for open-set recognition.
KNOWN, UNKNOWN = ("known", "seen"), ("unknown", "unseen")


class Place(NamedTuple):
    path: Path
    names: tuple[str, ...]  # of its class's folder and so on down to its own, but not its part's


def find_places(folder: Path, wanted: Part, own: Part = Part.TRAIN) -> list[Place]:
    """Parts lie above the classes or inside each. Without any, all files are of the part `own`."""
    folders = _sub_folders(folder)
    if parts := _parts_among(folders):
        _check_division(folder, parts, wanted)
        if divided := [one for one in parts if _is_divided(one)]:
            if len(parts) > 1:
                raise DronewatchError(
                    f"{divided[0]} has a training and a test part of its own, which the other"
                    " folds may mix. Name one fold."
                )
            return find_places(divided[0], wanted, own)
        chosen = (one for one in parts if parts[one] is wanted)
        return [place for one in chosen for place in find_places(one, wanted, wanted)]
    inner = {sub: part for one in folders for sub, part in _parts_among(_sub_folders(one)).items()}
    if Part.TRAIN not in inner.values():
        inner = {}  # a recording may well be called `test`
    elif len(folders) == 1 and all(map(_sub_folders, inner)):
        return find_places(folders[0], wanted, own)  # the folder that an archive unpacked to
    _check_inner_parts(inner)
    if wanted not in (own, *inner.values()):
        return []
    places, is_grouped = [], any(one.name.casefold() in KNOWN for one in folders)
    for path in _find_files(folder):
        names = path.relative_to(folder).parts
        part = inner.get(folder.joinpath(*names[:2]))
        if is_grouped and not part and names[0].casefold() in KNOWN + UNKNOWN and len(names) > 2:
            names = names[1:]
        if (part or own) is wanted:
            places.append(Place(path, (names[0], *names[2:]) if part else names))
    return places


def _is_divided(folder: Path) -> bool:
    return {Part.TRAIN, Part.TEST} <= {*_parts_among(_sub_folders(folder)).values()}


def _sub_folders(folder: Path) -> list[Path]:
    """Those that may hold data."""
    return [
        one
        for one in (sorted(folder.iterdir()) if folder.is_dir() else [])
        if one.is_dir() and not one.name.startswith((".", "__", "lost+found")) and not _is_ours(one)
    ]


def _is_ours(folder: Path) -> bool:
    markers = folder / CACHE_FOLDER, folder / SITE_DATABASE, folder / EXPERIMENT
    return holds_model(folder) or any(one.exists() for one in markers)


def _parts_among(folders: list[Path]) -> dict[Path, Part]:
    """`test_rig` is a class, unless it lies beside `rig_train`, `train`, or nothing but parts."""
    named = {one: found for one in folders if (found := _part_named(one.name))}

    def matches(part: Part, rest: list[str], other: Part, its: list[str]) -> bool:
        is_opposite = {part, other} == {Part.TRAIN, Part.TEST}
        is_among_parts = not its or len(named) == len(folders)
        return (other is not part and its == rest) or (is_opposite and is_among_parts)

    return {
        one: part
        for one, (part, rest) in named.items()
        if not rest or any(matches(part, rest, *other) for other in named.values())
    }


def _part_named(name: str) -> tuple[Part, list[str]] | None:
    """And the name's other words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).casefold()
    joined = re.sub(r"(?<=hold|held)[\W_](?=out)|(?<=train)[\W_](?=val)", "", spaced)
    words = re.findall(r"[^\W\d_]+", joined)
    for part in reversed(Part):
        pattern = f"(?:{FILLER})?(?:{part.value})(?:{FILLER})?"
        if any(re.fullmatch(pattern, word) for word in words):
            known = "|".join([pattern, FILLER, *(one.value for one in Part)])
            return part, [word for word in words if not re.fullmatch(known, word)]
    return None


def _check_division(folder: Path, parts: dict[Path, Part], wanted: Part) -> None:
    others = [one for one in _sub_folders(folder) if one not in parts]
    is_whole = Part.TRAIN in parts.values() and len({*parts.values()}) > 1
    trained = (one for one in parts if parts[one] is Part.TRAIN)
    stems = {tuple(found[1]) for one in trained if (found := _part_named(one.name))}
    if len(stems) > 1 or (others and not is_whole):
        beside = (others or [*parts])[-1]
        raise DronewatchError(
            f"{min(parts)} is named like a part of a divided data set, and {beside} like a class."
            " Put the classes' folders inside `train` and `test`, or rename that class."
        )
    if others and wanted is Part.TRAIN:
        log.warning("Passing over %s, in no part of the data set.", ", ".join(map(str, others)))


def _check_inner_parts(parts: dict[Path, Part]) -> None:
    """No recording is in two parts. So a name that is may be a class's, and the outer one none."""
    seen: dict[tuple[Path, str], Part] = {}
    for part, kind in parts.items():
        for sub in _sub_folders(part):
            if seen.setdefault((part.parent, sub.name), kind) is not kind:
                raise DronewatchError(
                    f"The class of {sub} may be {sub.name} or {part.parent.name}. Put the parts at"
                    " the top and the classes inside them, as in train/CLASS."
                )


def _find_files(folder: Path) -> list[Path]:
    if not folder.is_dir() or not (paths := find_inputs(folder)):
        raise DronewatchError(
            f"{folder} is not a folder of recordings or .npy files.{_about_pictures(folder)} Give"
            " one with a sub-folder for each class."
        )
    if len(kinds := {is_spectrogram(str(path)): path for path in paths}) > 1:
        raise DronewatchError(
            f"{folder} mixes recordings and spectrograms, such as {kinds[False]} and"
            f" {kinds[True]}. Use one kind."
        )
    used = {path.relative_to(folder).parts[0] for path in paths}
    if empty := [one for one in _sub_folders(folder) if one.name not in used]:
        raise DronewatchError(
            f"{empty[0]} holds no recordings.{_about_pictures(empty[0])} Add some, or remove the"
            " folder."
        )
    return paths


def _about_pictures(folder: Path) -> str:
    for path in folder.rglob("*"):
        if (mimetypes.guess_type(path)[0] or "").startswith("image/"):
            return (
                f" Pictures such as {path.name} are not read: save each spectrogram's levels, in"
                " dB, with numpy.save."
            )
    return ""
