import csv
import io
import os
import pty
import subprocess
from pathlib import Path

import pytest
from sensing import EPOCH, Sensor

FORMULA = '=HYPERLINK("x"), [red]ü'


@pytest.mark.gnuradio
def test_what_watch_prints_is_kept_with_its_evidence(command, recording, tmp_path):
    site, snapshots = tmp_path / "site", tmp_path / "snapshots"
    watch = "watch", recording, "--site", site, "--min-size", 1000, "--name", "Dach Süd"
    printed = command(*watch, "--snapshots", snapshots, "--status")
    assert {one["sensor"] for one in printed} == {"Dach Süd"}
    gone = {one["id"]: one for one in printed if one.get("event") == "gone"}
    kept = command("events", site)
    assert {one["id"] for one in kept} == gone.keys() and len(kept) == 2
    for one in kept:
        same = "label", "sensor", "first_time", "last_time", "freq_low_hz", "peak_snr_db", "frames"
        assert [one[key] for key in same] == [gone[one["id"]][key] for key in same]
        assert one["has_picture"] and Path(one["snapshot"]).parent == snapshots

    command("classes", site, "friendly", "elrs_flrc")
    again = command(*watch)
    assert {(one["label"], one["friendly"]) for one in again} == {
        ("elrs_flrc", True),
        (None, False),
    }
    assert [one["friendly"] for one in command("events", site, "--label", "elrs_flrc")] == [
        True
    ] * 2


def test_a_name_stays_text_in_csv(command, site):
    Sensor(site).fly("frsky").fly(None).stop()
    site.rename("frsky", FORMULA)
    rows = csv.DictReader(io.StringIO(command.attempt("events", site.folder, "--csv").stdout))
    assert [(one["label"], one["peak_snr_db"]) for one in rows] == [
        (f"'{FORMULA}", "20.0"),
        ("unknown", "20.0"),
    ]
    assert [one["label"] for one in command("events", site.folder, "--last", 1)] == [None]
    assert "Cannot read the time" in command.refuses("events", site.folder, "--since", "noon")


@pytest.mark.slow
def test_a_terminal_gets_a_table(command, site):
    Sensor(site).fly("frsky").stop()
    site.rename("frsky", "[red]ü")
    ours, theirs = pty.openpty()
    environment = os.environ | {"TZ": "CET-1", "COLUMNS": "120"}
    line = command.line("events", site.folder, "--until", EPOCH + 60)
    subprocess.run(line, stdout=theirs, stderr=theirs, env=environment, check=True)
    _, row, hearing = os.read(ours, 10_000).decode().splitlines()
    assert hearing == "No radio could hear for 54 s of those 1 min 0 s."
    assert " ".join(row.split()) == (
        "2025-06-15 16:06:40 CET 1.4 s [red]ü 2442.0 to 2445.0 MHz 20 dB roof gone"
    )
