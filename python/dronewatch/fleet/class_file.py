"""Some of a site's classes in one file, for another site."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from dronewatch.core.arrays import pack, sample_list, unpack
from dronewatch.core.defaults import RecipeName
from dronewatch.core.files import drafted
from dronewatch.core.inference import LARGEST
from dronewatch.errors import DronewatchError
from dronewatch.frames.geometry import Geometry
from dronewatch.recognition import editing, storage
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import Model, pack_memory, unpack_memory
from dronewatch.recognition.naming import ADDED, DISCOVERED, is_id
from dronewatch.recognition.transfer import Portable
from dronewatch.site.discoveries import KEPT_VIEWS, Discovery
from dronewatch.site.folder import Site

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
MOST_BYTES = 500 * 10**6


class Header(BaseModel):
    format_version: int
    recipe: RecipeName
    geometry: Geometry
    encoder_id: int
    classes: list[LinkClass]


def export_classes(model: Model, names: Sequence[str], path: Path) -> None:
    """It says nothing of where or when they were heard."""
    if path.exists():
        raise DronewatchError(f"{path} exists. Name another file, or delete it first.")
    if not path.parent.is_dir():
        raise DronewatchError(f"There is no folder {path.parent}. Make it first.")
    numbers = list(dict.fromkeys(editing.find_class(model, name) for name in names))
    links = [model.classes[one] for one in numbers]
    header = Header(
        format_version=FORMAT_VERSION,
        recipe=model.recipe.name,
        geometry=model.geometry,
        encoder_id=model.networks.encoder_id,
        classes=[LinkClass(label=one.label, kind=one.kind, bands=one.bands) for one in links],
    )
    texts = {
        "header": header.model_dump_json().encode(),
        "views": pack_memory([model.memory[one] for one in numbers]),
    }
    arrays: dict[str, np.ndarray] = {
        name: np.frombuffer(text, np.uint8) for name, text in texts.items()
    }
    for place, one in enumerate(Portable.of(model, number) for number in numbers):
        arrays |= {f"examples{place}": one.examples, f"embedded{place}": one.embedded}
    with drafted(path) as draft:
        draft.write_bytes(pack(arrays))


def import_classes(site: Site, path: Path) -> None:
    """All or none. One whose name the site has joins that class."""
    header, classes = _read(path)
    with site.locked():
        model, changes, found = site.model(), [], []
        if (header.geometry, header.recipe) != (model.geometry, model.recipe.name):
            raise DronewatchError(
                f"The classes in {path} are for other frames or another recipe than this site's."
                " Import them into a site that started from the same model."
            )
        counts = {DISCOVERED: site.discoveries.last_number, ADDED: site.discoveries.last_added}
        for link, portable in zip(header.classes, classes, strict=True):
            if portable.views and any(set(portable.views) <= set(one) for one in model.memory):
                log.info("The site has %s already.", link.label)
                continue
            is_named = not is_id(link.label, [DISCOVERED])
            prefix = ADDED if is_named else DISCOVERED
            counts[prefix] = editing.next_free(model, prefix, counts[prefix])
            id, examples = f"{prefix}{counts[prefix]}", portable.examples_for(model)
            new = link.model_copy(update={"label": link.label if is_named else id, "ids": (id,)})
            if editing.has_class(model, new.label):
                number = site.changeable(model, new.label)
                model = editing.extended(model, number, examples, portable.views)
                bands = editing.bands_of_both(known := model.classes[number], link)
                model = editing.relabelled(model, number, ids=(*known.ids, id), bands=bands)
            else:
                model = editing.added(model, new, examples, portable.views)
            found.append(Discovery(id, None, [], sample_list(portable.views, KEPT_VIEWS)))
            changes.append(f"Imported {len(examples)} examples of {new.label}.")
        if changes:
            with site.publishing(model, " ".join(changes)):
                for one in found:
                    site.discoveries.add(one, counts[DISCOVERED])
                site.discoveries.mark_tuned(one.id for one in found)


def _read(path: Path) -> tuple[Header, list[Portable]]:
    if path.stat().st_size > MOST_BYTES:
        raise DronewatchError(f"{path} is over {MOST_BYTES // 10**6} MB. Export fewer classes.")
    data = path.read_bytes()
    try:
        storage.check_packing(data)
        arrays = unpack(data)
        header = Header.model_validate_json(arrays["header"].tobytes())
        if header.format_version != FORMAT_VERSION:
            raise DronewatchError(f"{path} is from a later release. Upgrade this one.")
        classes = [
            Portable(header.encoder_id, arrays[f"examples{n}"], views, arrays[f"embedded{n}"])
            for n, views in enumerate(unpack_memory(arrays["views"].tobytes()))
        ]
        if len(classes) != len(header.classes) or not all(map(_is_sound, classes)):
            raise ValueError
    except DronewatchError:
        raise
    except Exception as error:  # libraries fail on a damaged file in many ways
        raise DronewatchError(
            f"{path} is damaged, or is no file of classes. `dronewatch classes SITE export` makes"
            " one."
        ) from error
    return header, classes


def _is_sound(one: Portable) -> bool:
    is_finite = all((np.abs(array) < LARGEST).all() for array in (one.examples, one.embedded))
    return is_finite and one.embedded.shape == (len(one.views), one.examples.shape[1])
