import os
import shutil
import subprocess

import numpy as np
import pytest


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
