import ast
import inspect
import re

import pytest
import yaml
from gnuradio import dronewatch
from gnuradio.grc.core.schema_checker import BLOCK_SCHEME, Validator

from dronewatch.core import paths

BLOCKS = {
    file.name.removeprefix("dronewatch_").removesuffix(".block.yml"): yaml.safe_load(
        file.read_text(encoding="utf-8")
    )
    for file in sorted(paths.GRC_BLOCKS.glob("*.block.yml"))
}
TEXT_TYPES = {"string", "enum", "dir_select", "file_open", "file_save"}
PYTHON_ONLY = {"snapshot_store", "on_analysis"}

every_block = pytest.mark.parametrize("name", BLOCKS)


def test_every_public_block_has_a_file():
    assert set(BLOCKS) == set(dronewatch.__all__)


@every_block
def test_passes_the_schema_checker(name):
    validator = Validator(BLOCK_SCHEME)
    assert validator.run(BLOCKS[name])
    assert not validator.messages
    assert BLOCKS[name]["id"] == f"dronewatch_{name}"


@every_block
def test_help_covers_every_parameter_and_message_port(name):
    block = BLOCKS[name]
    ports = block.get("inputs", []) + block.get("outputs", [])
    topics = [port["id"] for port in ports if port["domain"] == "message"]
    topics += [one["label"].removesuffix(" (s)") for one in block.get("parameters", [])]
    assert block["documentation"]
    for topic in topics:
        assert re.search(f"{topic}[:,]", block["documentation"]), topic


@every_block
def test_defaults_agree_with_the_constructor(name):
    parameters = {one["id"]: one for one in BLOCKS[name].get("parameters", [])}
    parameters.pop("gui_hint", None)
    make = BLOCKS[name]["templates"]["make"]
    passed = re.findall(r"\$\{(\w+)\}", make)
    assert make.startswith(f"dronewatch.{name}(")
    assert sorted(passed) == sorted(parameters)

    signature = inspect.signature(getattr(dronewatch, name))
    arguments = [one for one in signature.parameters.values() if one.name not in PYTHON_ONLY]
    for key, argument in zip(passed, arguments, strict=True):
        # In Python the frequency may be unknown. GRC suggests a band instead.
        if argument.default is argument.empty or (key, argument.default) == ("center_freq", 0):
            continue
        default = parameters[key]["default"]
        if parameters[key]["dtype"] not in TEXT_TYPES:
            default = ast.literal_eval(str(default))
        assert default == argument.default, key
