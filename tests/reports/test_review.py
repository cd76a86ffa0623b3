import html
import re
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from dronewatch.cli import app
from dronewatch.cli.review import review
from dronewatch.core.records import Origin
from dronewatch.discovery.enrolment import enrol
from dronewatch.discovery.new_classes import discover
from dronewatch.errors import DronewatchError
from dronewatch.frames.frame import Frame
from dronewatch.recognition import editing
from dronewatch.recognition.gates.gaussian import GaussianGate
from dronewatch.recognition.manifest import LinkClass
from dronewatch.recognition.model import Model
from dronewatch.recognition.networks import Networks
from dronewatch.recognition.pipeline import analyse
from dronewatch.recognition.recipes import PAPER
from dronewatch.reports.html import write_page
from dronewatch.reports.review import measures, overview, page, tsne
from dronewatch.reports.review.cooccurrence import companions
from dronewatch.reports.review.entries import Entry, nearest_known
from dronewatch.reports.review.views import burst_sizes, unwarped
from dronewatch.separation.views import deflate
from dronewatch.site import Site
from dronewatch.site.discoveries import Discovery

NAME = """-<script>$\\x{$ 'ü' "&" `id`"""
NOON = 1_800_014_400.0


@pytest.fixture(scope="module", autouse=True)
def small_map():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tsne, "POINTS", 70)
        yield


@pytest.fixture(scope="module")
def heard(frames, starter):
    def unknowns(count, link, **origin):
        moved = (Frame(replace(one.origin, **origin), one.levels) for one in frames(count, link))
        return [one for frame in moved for one in analyse(frame, starter).unknowns]

    return {
        "chirp": unknowns(12, "generic_chirp_hopper:snr=20", time=NOON),
        "ofdm": unknowns(12, "generic_ofdm_narrow:snr=20", time=NOON + 0.5),
        "triplet": unknowns(8, "generic_triplet_hopper:snr=24"),
    }


@pytest.fixture(scope="module")
def taught(heard, tmp_path_factory):
    """new-1 is the chirp, under an awkward name. new-2 is unreviewed, and one link is waiting."""
    site = Site.open_or_start(tmp_path_factory.mktemp("taught") / "the <i>roof's")
    for link in "chirp", "ofdm":
        site.add(heard[link])
        discover(site, 10)
    site.add(heard["triplet"])
    number = editing.find_class(site.model(), "new-1")
    site.publish(editing.relabelled(site.model(), number, label=NAME, kind="drone"), "Named.")
    return site


@pytest.fixture
def site(taught, tmp_path):
    return Site(shutil.copytree(taught.folder, tmp_path / taught.folder.name))


def cards(document):
    return re.findall("<article.*?</article>", document, re.DOTALL)


def words(markup):
    return " ".join(html.unescape(re.sub("<.*?>", "", markup)).split())


@pytest.mark.slow
def test_a_browser_shows_each_link_while_a_learner_holds_the_site(taught, browser, tmp_path):
    with taught.locked():
        review(taught.folder, tmp_path / "r.html")
    document = browser(tmp_path / "r.html")
    unreviewed, waiting, named = map(words, cards(document))
    assert unreviewed.startswith("new-2 unreviewed Heard in 12 frames of test, from 2027-01-15 12:")
    assert f"Often heard with {NAME} (100% together)" in unreviewed
    assert waiting.startswith("Cluster 1 waiting")
    assert "No other link" in waiting
    assert "dronewatch learn" in waiting
    assert named.startswith(f"{NAME} drone Discovered as new-1.")
    assert all("Nearest known class" in one for one in (unreviewed, waiting, named))
    assert document.count('src="data:image/svg+xml') == document.count("src=") == 4
    assert set(re.findall('href="#(.*?)"', document)) == set(re.findall(' id="(.*?)"', document))
    assert "<circle" in document
    assert not re.search('<script|<i>|href="[^#]', document)


@pytest.mark.slow
def test_every_command_on_the_page_works(site, monkeypatch):
    monkeypatch.setattr(overview, "PICTURED_CLASSES", 0)
    document, version = page.page(site, 100), site.version
    assert "Only 0 of these 2 are drawn" in document
    lines = [html.unescape(one) for one in re.findall("<code>(.*?)</code>", document)]
    assert len(lines) == 10 and "Often heard with" in document
    assert [one.split()[-1] for one in lines if " merge " in one] == ["OTHER", "OTHER"]
    for line in lines:
        arguments = ["syma" if one == "OTHER" else one for one in shlex.split(line)[1:]]
        assert CliRunner().invoke(app, arguments).exit_code == 0, line
        assert site.model().classes != Model.load(site.version_folder(version)).classes
        site.roll_back(version)


def test_what_was_pooled_while_its_class_was_learned_is_no_cluster(site, heard):
    site.add(heard["chirp"] + heard["ofdm"])
    assert len(site.pool) >= 30
    shown = page.page(site, 5)
    assert "Cluster 1" in shown and "Cluster 2" not in shown


def test_a_class_that_a_person_added_has_a_card(site, frames):
    enrol(site, "mine", frames(6, "generic_ladder_hopper"))
    cards_shown = list(map(words, cards(page.page(site, 100))))
    assert any(
        one.startswith("mine drone Added as added-1. Heard in 6 frames") for one in cards_shown
    )


def test_a_merged_class_shows_each_discovery_even_one_that_is_lost(site):
    model = editing.merged(
        site.model(), *(editing.find_class(site.model(), f"new-{n}") for n in "21")
    )
    model = editing.relabelled(model, -1, ids=(*model.classes[-1].ids, "new-9"))
    site.publish(model, "Merged.")
    (card,) = map(words, cards(page.page(site, 100)))
    assert re.findall(r"Discovered as (\S+)\. (\w+)", card) == [
        ("new-1", "Heard"),
        ("new-2", "Heard"),
        ("new-9", "The"),
    ]


@pytest.mark.parametrize(
    ("link", "hz", "burst", "period"),
    [("chirp", 3e6, 5.5e-3, 13e-3), ("ofdm", 4e6, 6e-3, 16e-3), ("triplet", 2e6, 0.5e-3, 7.5e-3)],
)
def test_the_figures_are_those_of_the_transmitter(heard, starter, link, hz, burst, period):
    pixel = measures.pixel_of([heard[link][0].heard], starter.geometry)
    sizes = [burst_sizes(one.view) for one in heard[link]]
    typical = {key: np.median([one[key] or 0 for one in sizes]) for key in sizes[0]}
    assert typical["burst_columns"] * pixel.hz == pytest.approx(hz, rel=0.15)
    assert typical["burst_rows"] * pixel.seconds == pytest.approx(
        burst, rel=0.1, abs=1.5 * pixel.seconds
    )
    assert typical["interval_rows"] * pixel.seconds == pytest.approx(period, rel=0.03)


def test_a_spectrogram_puts_hops_back_where_they_were(frames, starter):
    (frame,) = frames(1, "generic_chirp_hopper:snr=25")
    (image,) = unwarped([analyse(frame, starter).unknowns[0].view], starter.geometry.fft)
    rows = image.max(axis=1) > 15
    moved = frame.levels[rows].argmax(axis=1) - image[rows].argmax(axis=1)
    assert np.ptp(frame.levels[rows].argmax(axis=1)) > 80
    assert np.percentile(np.abs(moved - np.median(moved)), 90) < 6


def test_a_stray_pixel_does_not_stretch_a_spectrogram(heard):
    view = heard["triplet"][0].view.copy()
    (before,) = unwarped([view], 256)
    view[view.any(axis=1).argmin(), 0] = 1
    assert unwarped([view], 256)[0].shape == before.shape


@pytest.mark.parametrize(("freq", "is_there"), [(2.44e9, True), (5.8e9, False)])
def test_the_nearest_class_is_one_of_the_links_band(starter, freq, is_there):
    sighting = {"freq_hz": freq, "freq_low_hz": freq - 1e6, "freq_high_hz": freq + 1e6}
    examples = starter.gate.examples_of(editing.find_class(starter, "frsky"))
    entry = Entry("a", "waiting", None, [Discovery("a", None, [sighting], [])], [], examples)
    assert (nearest_known(entry, starter)[-1].label == "frsky") == is_there


def test_a_page_that_cannot_be_written_spares_the_last(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_page(out := tmp_path / "page.html", "old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(DronewatchError, match="No space"):
        write_page(out, "new")
    assert (out.read_text(), list(tmp_path.iterdir())) == ("old", [out])


def test_links_are_together_by_a_shared_frame_a_shared_clock_or_a_name(starter):
    def entry(label, first, beside=()):
        heard = [{"time": 0.0, "frame": first + n, "beside": beside} for n in range(10)]
        return Entry(label, "waiting", None, [Discovery(label, None, heard, [])], [], None)

    entries = [entry("a", 0), entry("b", 5), entry("c", 14, ["sik", "gone", "background"])]
    assert companions(entries, starter) == [[("b", 0.5)], [("a", 0.5)], [("sik", 1.0)]]


def test_ready_spectrograms_are_measured_in_pixels(heard, tmp_path):
    site, bare = Site.open_or_start(tmp_path / "site"), vars(Origin("0.npy", 512, 256))
    bare |= dict.fromkeys(["freq_low_hz", "freq_high_hz", "snr_db"])
    site.add(one._replace(heard=one.heard | bare) for one in heard["ofdm"])
    (card,) = map(words, cards(page.page(site, 5)))
    assert re.search(r"Width\d+ columns.*Burst\d+ rows", card)
    assert "Hz" not in card


def test_the_papers_recipe_shows_whole_frames_and_a_score(starter, heard, tmp_path, monkeypatch):
    # Training its encoder is slow, so a mix of four bands' mean levels stands in for it.
    mix = np.random.default_rng(0).standard_normal((4, 4), np.float32)

    def embed(_, views):
        return views.reshape(len(views), 512, 4, 64).mean(axis=(1, 3), dtype=np.float32) @ mix

    def views(band):
        noise = np.random.default_rng(band).integers(0, 50, (12, 512, 256), np.uint8)
        noise[..., 64 * band : 64 * band + 64] += 200
        return noise

    monkeypatch.setattr(Networks, "_encode", embed)
    replace(
        starter,
        recipe=PAPER,
        networks=replace(starter.networks, reads_iq=False),
        classes=[LinkClass(label="known", kind="drone")],
        gate=GaussianGate.from_classes([embed(None, views(0))]),
        memory=[list(map(deflate, views(0)))],
    ).save(tmp_path / "model")
    site = Site.open_or_start(tmp_path / "site", tmp_path / "model")
    both = np.concatenate([views(1), views(2)])
    site.add(
        heard["ofdm"][0]._replace(embedding=embedding, view=view, frame=frame)
        for frame, (embedding, view) in enumerate(zip(embed(None, both), both, strict=True))
    )
    assert len(discover(site, 10)) == 2
    document = page.page(site, 5)
    assert (len(cards(document)), document.count("src=")) == (2, 3)
    assert "A clear peak" in document
    assert " merge " not in document
    assert "<dt>Burst" not in document


@pytest.mark.slow
def test_an_empty_site_has_a_page_and_only_a_review_is_replaced(command, tmp_path):
    site, out = Site.open_or_start(tmp_path / "site").folder, tmp_path / "review.html"
    review(site, out)
    out.write_text(out.read_text("utf-8") + "stale", "utf-8")
    command("review", site, cwd=tmp_path)
    assert "Nothing has been discovered" in out.read_text("utf-8")
    assert "stale" not in out.read_text("utf-8")

    out.write_text("mine")
    for path, complaint in (out, "not a review"), (site, "not a review"), (out / "r", "a folder"):
        with pytest.raises(DronewatchError, match=complaint):
            review(site, path)
    assert out.read_text() == "mine"
    with pytest.raises(DronewatchError, match="no site"):
        review(tmp_path / "missing", out)
