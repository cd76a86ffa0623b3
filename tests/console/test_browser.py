"""Chromium on the real commands."""

import itertools
import json
import shutil
import signal
import subprocess
import threading
from contextlib import ExitStack, suppress

import pytest
from playwright.sync_api import expect, sync_playwright
from waiting import PATIENCE

from dronewatch import History

pytestmark = pytest.mark.slow

NAME = '<img src=x onerror="window.hit=1"> ü'
# No name resolves, so nothing can leave loopback.
FLAGS = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def page(chromium):
    with chromium.new_context(viewport={"width": 360, "height": 700}) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


@pytest.fixture
def start(command):
    with ExitStack() as running:

        def process(*arguments, **options):
            line = command.line(*arguments)
            started = running.enter_context(
                subprocess.Popen(line, stdout=subprocess.PIPE, **options)
            )
            running.callback(started.kill)
            return started

        yield process


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth && !window.hit")


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("one => one === document.activeElement"):
            return
    pytest.fail("the keyboard does not reach it")


def play(recording, pipe):
    """Over and over, with a shift, or it would be a stuck radio."""
    samples = recording.with_suffix(".sigmf-data").read_bytes()
    with suppress(OSError, ValueError):
        for turn in itertools.count():
            pipe.write(samples[8000 * turn :])


@pytest.mark.gnuradio
def test_an_operator_follows_a_running_sensor_and_teaches_it(page, start, learned, recording):
    console = start("console", learned.folder, "--port", 0, text=True)
    meta = json.loads(recording.read_text())["global"]
    samples = "-", "--rate", meta["core:sample_rate"], "--freq", "2.44G", "--no-live"
    samples += "--format", {"cf32_le": "cf32", "ci16_le": "cs16"}[meta["core:datatype"]]
    learning = "--site", learned.folder, "--min-size", 1000, "--tune-seconds", 0
    watch = start("watch", *samples, *learning, "--name", "roof", stdin=subprocess.PIPE, bufsize=0)
    page.goto(console.stdout.readline())
    expect(page.locator("#now")).to_contain_text("No drone's link is heard")
    assert "token" not in page.url

    threading.Thread(target=play, args=[recording, watch.stdin], daemon=True).start()
    for part in "#now", "#waterfalls":
        expect(page.locator(part)).to_contain_text("new-1")
    assert page.locator("#waterfalls rect").count() and fits(page)
    watch.send_signal(signal.SIGSTOP)
    expect(page.locator("#health")).to_have_text("roof: lost")
    expect(page.locator("#now")).to_contain_text("no sensor can hear")

    page.get_by_role("link", name="Discoveries").click()
    tab_to(page, page.get_by_label("A name for new-1"))
    page.keyboard.type("unknown\n")
    expect(page.locator("article output").first).to_contain_text("Choose another")
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(NAME)
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text(f"Named new-1 {NAME}.")
    page.get_by_role("button", name="Friendly").click()
    expect(page.locator("article h3").first).to_have_text(f"{NAME} friendly")
    assert fits(page)

    page.get_by_role("link", name="History").click()
    page.get_by_label("Class").select_option(NAME)
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("#events tbody th")).to_have_text([f"{NAME} friendly"])
    assert fits(page)
    page.locator("#events tbody a").click()
    expect(page.locator("main")).to_contain_text("It was heard as new-1")
    assert page.locator("figure img").evaluate("one => one.naturalWidth") == 256 and fits(page)

    watch.send_signal(signal.SIGCONT)
    page.get_by_role("link", name="Now").click()
    expect(page.locator("#waterfalls")).to_contain_text(f"{NAME} (friendly)")
    watch.terminate()
    expect(page.locator("#health")).to_have_text("roof: stopped")

    page.get_by_role("link", name="Classes").click()
    page.locator("summary").first.click()
    assert fits(page)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#notice")).to_contain_text("Went back to version 3")
    assert fits(page) and not any(one.friendly for one in History(learned).events())
    console.terminate()
    expect(page.locator("#lost")).to_contain_text("out of date")
    assert console.wait() == 0


def test_the_demo_serves_a_simulated_sensor(page, start):
    demo = start("demo", "--console", "--port", 0, text=True)
    address, _, token = demo.stdout.readline().strip().partition("?token=")
    page.goto(address)
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    for part in "#now", "#waterfalls":
        expect(page.locator(part)).to_contain_text("elrs_flrc")
    demo.send_signal(signal.SIGINT)
    assert demo.wait() == 0
