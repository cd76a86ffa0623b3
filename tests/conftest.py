import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from dronewatch import simulator
from dronewatch.frames.framer import Framer, Run
from dronewatch.recognition.model import STARTER, Model

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("DRONEWATCH_DATA"):
        pytest.skip("DRONEWATCH_DATA does not name a folder of real recordings")
    return Path(os.environ["DRONEWATCH_DATA"])


@pytest.fixture(scope="session")
def starter():
    return Model.load(STARTER)


@pytest.fixture(scope="session")
def air():
    def make(*links, **options):
        return simulator.Air([simulator.Transmitter.parse(link) for link in links], **options)

    return make


@pytest.fixture(scope="session")
def frames(air, starter):
    """Frames of simulated links, for the starter model."""

    def make(count, *links, **options):
        source = air(*links, **options)
        framer = Framer(starter.geometry, Run("test", 0, 0.0, source.rate, source.freq))
        return list(framer.feed(source.read(count * starter.geometry.samples)[0]))

    return make


@pytest.fixture(scope="session")
def recording(air, tmp_path_factory):
    """24 frames and a bit, of a link that the starter model knows and one that it does not."""
    links = air("elrs_flrc_500hz:snr=14", "generic_triplet_hopper:snr=26", seed=3)
    path = simulator.write_sigmf(links, tmp_path_factory.mktemp("air") / "two links", 1.28)
    yield path
    path.with_suffix(".sigmf-data").unlink()


class Command:
    """Runs `dronewatch` as a user would."""

    def line(self, *arguments):
        return [sys.executable, "-m", "dronewatch", *map(str, arguments)]

    def attempt(self, *arguments, **options):
        line = self.line(*arguments)
        return subprocess.run(line, capture_output=True, text=True, timeout=200, **options)

    def __call__(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def refuses(self, *arguments, **options):
        """The one error that the command must end with."""
        done = self.attempt(*arguments, **options)
        assert done.returncode == 1, done.stderr
        assert "Traceback" not in done.stderr
        (error,) = [line for line in done.stderr.splitlines() if line.startswith("Error: ")]
        return error


@pytest.fixture(scope="session")
def command():
    return Command()
