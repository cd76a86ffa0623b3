"""A model that is quick to save and open, for the tests of stored files."""

import json
from dataclasses import replace

from dronewatch.core.arrays import pack
from dronewatch.recognition import editing
from dronewatch.recognition.storage import MANIFEST, checksum


def shrunk(starter):
    """Its first class and its last two, with a few examples each and no weights to train."""
    model = starter
    while len(model.classes) > 3:
        model = editing.removed(model, 1)
    gate = model.gate
    for number in range(3):
        gate = gate.with_examples(number, gate.examples_of(number)[:12])
    networks = replace(model.networks, weights=pack({}))
    return replace(model, gate=gate, networks=networks, memory=[one[:4] for one in model.memory])


def resigned(folder, name, data):
    """Put this in a model's folder, with a checksum to match."""
    (folder / name).write_bytes(data)
    manifest = json.loads((folder / MANIFEST).read_text())
    manifest["sha256"][name] = checksum(data)
    (folder / MANIFEST).write_text(json.dumps(manifest))
