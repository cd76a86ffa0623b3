import json
import os
import re
import resource
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import hypothesis
import numpy as np
import pytest
import trustme
from fork_server import ForkServer
from hypothesis import settings
from waiting import wait_until

from dronewatch import simulator
from dronewatch.discovery.new_classes import discover
from dronewatch.frames.framer import Framer, Run
from dronewatch.recognition.model import STARTER, Model
from dronewatch.recognition.pipeline import analyse
from dronewatch.site.folder import Site
from dronewatch.training.assembly import train_model
from dronewatch.training.cache import open_cache
from dronewatch.training.dataset import Clip
from dronewatch.training.trainers.base import Pretrained, Settings

FUZZ_BYTES = 3 * 2**30
HAS_GNURADIO = find_spec("gnuradio.gr") is not None

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--fuzz-seconds",
        type=float,
        default=0,
        help="Give each test that is named test_fuzz new inputs for so many seconds of CPU.",
    )


def imports_gnuradio(path):
    """Whether a test file does, itself or by its folder's conftest.py."""
    texts = (one.read_text() for one in (path, path.parent / "conftest.py") if one.is_file())
    return any(re.search(r"^from gnuradio\b", text, re.MULTILINE) for text in texts)


def pytest_ignore_collect(collection_path):
    if HAS_GNURADIO:
        return None
    path = collection_path / "conftest.py" if collection_path.is_dir() else collection_path
    return (path.suffix == ".py" and imports_gnuradio(path)) or None


def pytest_itemcollected(item):
    if imports_gnuradio(item.path):
        item.add_marker("gnuradio")
    if item.get_closest_marker("gnuradio") and not HAS_GNURADIO:
        item.add_marker(pytest.mark.skip("this Python has no GNU Radio"))


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    """A long run repeats a Hypothesis test with new seeds, under a cap on memory."""
    seconds, test = pyfuncitem.config.getoption("--fuzz-seconds"), pyfuncitem.obj
    if not (seconds and pyfuncitem.name.startswith("test_fuzz")):
        return (yield)

    def repeated(**fixtures):
        end = time.process_time() + seconds
        while time.process_time() < end:
            hypothesis.seed(number := secrets.randbits(64))(test)
            try:
                test(**fixtures)
            except BaseException:
                print(f"Put @seed({number}) on the test to see this again.")
                raise

    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (FUZZ_BYTES, limits[1]))
    pyfuncitem.obj = repeated
    try:
        return (yield)
    finally:
        pyfuncitem.obj = test
        resource.setrlimit(resource.RLIMIT_AS, limits)


@pytest.fixture
def eventually():
    return wait_until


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
def reader(frames, starter, tmp_path_factory):
    """A small model that was fitted with I/Q, whatever the starter is."""
    links = "elrs_flrc_500hz", "flysky_afhds"
    clips = [
        Clip(f"{link} {seed}", frames(2, link, seed=seed), link)
        for link in links
        for seed in range(5)
    ]
    pretrained, settings = Pretrained(starter.networks), Settings(steps=0)
    with open_cache(tmp_path_factory.mktemp("reader") / "cache", "") as cache:
        return train_model(clips, starter.geometry, pretrained, settings, cache, "a test")


@pytest.fixture(scope="session")
def recording(air, tmp_path_factory):
    """24 frames and a bit, of a link that the starter model knows and one that it does not."""
    links = air("elrs_flrc_500hz:snr=14", "generic_triplet_hopper:snr=26", seed=3)
    path = simulator.write_sigmf(links, tmp_path_factory.mktemp("air") / "two links", 1.28)
    yield path
    path.with_suffix(".sigmf-data").unlink()


@pytest.fixture(scope="session")
def heard(frames):
    """Frames of a link that the starter model does not know."""
    return frames(24, "generic_triplet_hopper")


@pytest.fixture(scope="session")
def unknowns(heard, starter):
    return [one for frame in heard[:16] for one in analyse(frame, starter).unknowns]


@pytest.fixture
def site(tmp_path, unknowns):
    started = Site.open_or_start(tmp_path / "site")
    started.add(unknowns)
    return started


@pytest.fixture
def learned(site):
    discover(site, 10)
    return site


@pytest.fixture(scope="session")
def names():
    """What a site calls each of these frames."""

    def of(site, frames):
        records = (analyse(frame, site.model()).record for frame in frames)
        return [[one.label for one in record.detections] for record in records]

    return of


@pytest.fixture(scope="session")
def spectrograms(frames, tmp_path_factory):
    """Two links under the same Bluetooth, saved with differing scales, and tested on other air."""
    root, rng = tmp_path_factory.mktemp("spectrograms"), np.random.default_rng(0)
    for split, seeds in ("train", range(6)), ("test", [9, 10]):
        for label, link in ("<b>ü & co", "generic_ofdm_narrow"), ("two", "generic_triplet_hopper"):
            (root / split / label).mkdir(parents=True)
            for seed in seeds:
                for n, frame in enumerate(frames(3, link, "bluetooth_audio:snr=10", seed=seed)):
                    image = frame.levels * rng.uniform(2, 4) + rng.uniform(60, 80)
                    np.save(
                        root / split / label / f"{seed}_{n}.npy",
                        image.clip(0, 255).astype(np.uint8),
                    )
    return root


@pytest.fixture
def browser(tmp_path_factory):
    """Opens a file in Chromium, with no network, and returns the document that it made of it."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    flags = "--headless --disable-gpu --no-first-run --disable-background-networking --dump-dom"
    flags += " --disable-component-update --disable-sync --no-proxy-server"
    flags += " --no-sandbox" * (os.geteuid() == 0)
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    profile = f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"

    def document(path):
        line = ["chromium", *flags.split(), offline, profile, path.as_uri()]
        done = subprocess.run(line, capture_output=True, encoding="utf-8", timeout=100, check=True)
        return done.stdout

    return document


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    contents = {
        "ca": authority.cert_pem,
        "other_ca": trustme.CA().cert_pem,
        "server": authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem,
        "takserver": authority.issue_cert("takserver").private_key_and_cert_chain_pem,
        "client": authority.issue_cert("sensor.example").private_key_and_cert_chain_pem,
    }
    for name, content in contents.items():
        content.write_to_path(folder / name)
    return SimpleNamespace(**{name: str(folder / name) for name in contents})


@pytest.fixture
def reserve_port():
    """Bound but not listening: it refuses connections, and no other test is given the port."""
    with ExitStack() as sockets:

        def reserve():
            holder = sockets.enter_context(socket.socket())
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind(("127.0.0.1", 0))
            return holder.getsockname()[1]

        yield reserve


class Command:
    """Runs `dronewatch` as a user would."""

    def __init__(self, server):
        self._server = server

    def line(self, *arguments):
        """For a new interpreter."""
        return [sys.executable, "-m", "dronewatch", *map(str, arguments)]

    def attempt(self, *arguments, **options):
        return self._server.run(list(map(str, arguments)), **options)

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
    with closing(ForkServer()) as server:
        yield Command(server)
