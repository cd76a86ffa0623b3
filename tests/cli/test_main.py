import inspect
import subprocess
import sys
from importlib import metadata

import pytest
from typer.testing import CliRunner

import dronewatch
from dronewatch.cli import app, evaluate, learn, train
from dronewatch.training.train import Options


def test_help_imports_nothing_slow():
    check = "import sys, dronewatch.cli; assert not {'numpy', 'paho', 'gnuradio'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_it_says_its_version(command):
    assert (
        command.attempt("--version").stdout == f"dronewatch {metadata.version('gr-dronewatch')}\n"
    )


def test_an_error_cannot_command_the_terminal(command, tmp_path):
    assert "a\\x1b[2J" in command.refuses("models", tmp_path / "a\x1b[2J")


@pytest.mark.parametrize("module", [evaluate, learn, train])
def test_the_librarys_keywords_are_the_commands_options(module):
    name = module.__name__.rpartition(".")[2]
    options, keywords = (
        set(inspect.signature(getattr(one, name)).parameters) for one in (module, dronewatch)
    )
    if "options" in keywords:
        keywords = keywords - {"options"} | set(Options.__annotations__)
    assert options - {"context", *evaluate.PRINTING_OPTIONS} == keywords


@pytest.mark.parametrize("names", [[], ["watch"], ["classes"], ["classes", ".", "remove"]])
def test_help_shows_flags_with_no_value(names):
    shown = CliRunner().invoke(app, [*names, "--help"]).output
    assert "--help" in shown
    assert "bool" not in shown.lower()
