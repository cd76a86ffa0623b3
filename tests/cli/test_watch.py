import json
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import sigmf

from dronewatch.cli.watch import _begins_a_frame_record
from dronewatch.recognition.model import STARTER, Model
from dronewatch.site import Site

pytestmark = [pytest.mark.slow, pytest.mark.gnuradio]

FRAME = 1 << 20


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_watch_and_classify_agree_on_several_inputs(command, recording, tmp_path):
    odd = np.zeros(2 * FRAME + 5, np.complex64)
    odd[FRAME + 7] = np.nan
    odd.tofile(tmp_path / "odd.cf32")
    inputs = "./odd.cf32", recording, "--rate", "20e6"
    events = command("watch", *inputs, "--frames", "frames.jsonl", cwd=tmp_path)
    records = read(tmp_path / "frames.jsonl")
    assert records == command("classify", *inputs, cwd=tmp_path)
    assert [one["source"] for one in records] == 2 * ["./odd.cf32"] + 24 * [str(recording)]
    assert [one["detections"] for one in records[:2]] == [[], []]
    found = {(one["event"], one["label"]) for one in events}
    assert found == {
        (event, label) for event in ("appeared", "gone") for label in ("elrs_flrc", None)
    }


def test_standard_input_and_duration_and_frames_that_are_added_to(command, recording, tmp_path):
    options = "--rate", "20e6", "--format", "cf32", "--duration", "0.2", "--frames", tmp_path / "f"
    for _ in range(2):
        with recording.with_suffix(".sigmf-data").open("rb") as samples:
            command("watch", "-", *options, stdin=samples)
    assert [one["sample_start"] for one in read(tmp_path / "f")] == [0, FRAME, 2 * FRAME] * 2
    assert read(tmp_path / "f")[0]["time"] == 0


def test_a_piped_radio_has_dates_and_its_stall_is_told(command, recording):
    line = command.line("watch", "-", "--rate=20e6", "--format=cf32", "--live", "--status")
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        with recording.with_suffix(".sigmf-data").open("rb") as samples:
            process.stdin.write(samples.read(4 * 8 * FRAME))
        process.stdin.flush()
        told = map(json.loads, process.stdout)
        event = next(one for one in told if "event" in one)
        process.send_signal(signal.SIGHUP)
        stalled = next(one for one in told if one["state"] == "stalled")
        process.terminate()
        last = {one.get("id"): one.get("event", one["state"]) for one in told}
    assert event["live"] and event["time"] == pytest.approx(time.time(), abs=300)
    assert (stalled["source"], stalled["live"]) == ("-", True)
    assert (last[event["id"]], last[None], process.returncode) == ("gone", "stopped", 0)


@pytest.mark.parametrize(("options", "live"), [([], True), (["--no-live"], False)])
def test_a_radios_program_makes_a_pipe_live(command, recording, tmp_path, options, live):
    (program := tmp_path / "hackrf_transfer").symlink_to(shutil.which("cat"))
    options = *options, "--rate=20e6", "--format=cf32", "--duration=0.11", "--frames=-"
    line = [program, recording.with_suffix(".sigmf-data")]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as radio:
        record, *_ = command("watch", "-", *options, stdin=radio.stdout)
    assert (record["live"], record["time"] > 1e9) == (live, live)


def test_a_site_has_learned_when_watch_returns(command, recording, tmp_path):
    command("watch", recording, "--site", tmp_path / "site")
    records = command("classify", recording, "--model", tmp_path / "site")
    labels = [{one["label"] for one in record["detections"]} for record in records]
    assert labels.count({"elrs_flrc", "new-1"}) >= 20


def test_classify_pools_and_only_learn_learns(command, recording, tmp_path):
    command("classify", recording, "--site", tmp_path)
    assert Site(tmp_path).version == 1
    assert [one["label"] for one in command("learn", tmp_path, "--tune-seconds=1")] == ["new-1"]
    assert Site(tmp_path).history()[-1].change.startswith("Fine-tuning was")
    assert command("learn", tmp_path) == []


def test_a_failing_learner_fails_watch(command, recording, tmp_path):
    Site.open_or_start(tmp_path)
    (tmp_path / "models" / "2").write_text("in the way")
    assert "The learner failed" in command.refuses("watch", recording, "--site", tmp_path)


def test_a_full_disk_fails_watch(command, recording):
    assert "No space left" in command.refuses("watch", recording, "--frames", "/dev/full")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_with_its_files_whole(command, recording, tmp_path, number):
    options = (
        "--rate=20e6",
        "--format=cf32",
        "--site",
        tmp_path / "site",
        "--frames",
        tmp_path / "f",
    )
    line = command.line("watch", "-", *options)
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        with recording.with_suffix(".sigmf-data").open("rb") as samples:
            shutil.copyfileobj(samples, process.stdin)
        assert json.loads(process.stdout.readline())["event"] == "appeared"
        process.send_signal(number)
        assert process.wait(60) == 0
    assert read(tmp_path / "f")
    assert Model.load(Site(tmp_path / "site").current).classes


@pytest.mark.parametrize("verb", ["watch", "classify"])
def test_bad_input_gets_one_error_and_starts_no_site(command, recording, tmp_path, verb):
    (tmp_path / "slow.cf32").write_bytes(bytes(800))
    damaged = shutil.copytree(STARTER, tmp_path / "damaged")
    os.truncate(damaged / "encoder.onnx", 1000)
    for arguments, complaint in [
        (["absent.sigmf-meta"], "absent.sigmf-meta"),
        (["slow.cf32"], "--rate"),
        (["slow.cf32", "--rate", "1e6"], "`dronewatch starter --rate 1e6 --out MODEL`"),
        ([recording, "--provider", "abacus"], "no provider abacus"),
        ([recording, "--model", "absent"], "no model at absent"),
        ([recording, "--model", damaged], "encoder.onnx is damaged"),
    ]:
        assert complaint in command.refuses(verb, *arguments, "--site", "site", cwd=tmp_path)
    assert not (tmp_path / "site").exists()


def test_frames_never_overwrites_a_recording(command, recording):
    assert "does not hold frame records" in command.refuses(
        "watch", recording, "--frames", recording
    )


@pytest.mark.parametrize(
    ("text", "is_records"),
    [
        ('{"columns": 256, "detections": [], "live": false}\n', True),
        ('{"source":"a","detections":[{"boxes":[[1,', True),
        ('{"event": "appeared", "source": "a"}\n', False),
        ('{\n  "global": {}\n}', False),
        ("[1]", False),
    ],
)
def test_frames_are_added_only_to_frame_records(text, is_records):
    assert _begins_a_frame_record(text.encode().splitlines()[0]) == is_records


def test_a_recording_shorter_than_a_frame_is_reported(command, tmp_path):
    (tmp_path / "brief.cf32").write_bytes(bytes(800))
    done = command.attempt("classify", tmp_path / "brief.cf32", "--rate", "20e6")
    assert "a frame takes 1048576 samples, and it has at most 100" in done.stderr


def test_a_signal_stops_it_though_nobody_reads_its_output(command, recording):
    line = command.line("watch", *[recording] * 50, "--frames", "-")
    with subprocess.Popen(line, stdout=subprocess.PIPE, pipesize=4096, bufsize=0) as process:
        threads = Path(f"/proc/{process.pid}/task")
        while not any("pipe_write" in one.read_text() for one in threads.glob("*/wchan")):
            assert process.poll() is None
        process.terminate()
        assert process.wait(60) == 0


def test_duration_ends_it_though_the_pipe_stays_open(command):
    options = "--rate=20e6", "--format=cs8", f"--duration={FRAME / 20e6}", "--frames=-"
    line = command.line("watch", "-", *options)
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(bytes(2 * FRAME))
        process.stdin.flush()
        assert process.wait(60) == 0
        assert json.loads(process.stdout.read())["sample_start"] == 0


def test_a_recording_joins_the_pool_once_under_any_name(command, recording, tmp_path):
    site = "--site", tmp_path / "site"
    command("classify", recording, *site)
    pooled = len(Site(tmp_path / "site").pool)
    link = tmp_path / os.fsdecode(b"caf\xe9.cf32")
    link.symlink_to(recording.with_suffix(".sigmf-data"))
    events = command("watch", link, "--rate=20e6", "--min-size=1000", *site)
    assert events[0]["source"].endswith("caf\\xe9.cf32")
    assert len(Site(tmp_path / "site").pool) == pooled > 0


def test_each_event_leaves_a_snapshot_under_the_cap(command, recording, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    command("watch", recording, "--snapshots", tmp_path)
    snapshots = sorted(tmp_path.glob("*.sigmf-meta"))
    assert len(snapshots) == 2
    for path in snapshots:
        sigmf.fromfile(path).validate()
    heard = command("classify", *snapshots)
    assert "elrs_flrc" in {one["label"] for one in heard[0]["detections"]}
    command("watch", recording, recording, "--snapshots", tmp_path, "--snapshot-mb", 10)
    assert {path.suffix for path in tmp_path.iterdir()} == {".txt", ".sigmf-meta", ".sigmf-data"}
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 10e6


def test_bands_can_be_ignored_and_faint_links_left_out(command, recording):
    assert command("watch", recording, "--ignore", "2.4") == []
    assert "elrs_flrc" not in {one["label"] for one in command("watch", recording, "--min-snr", 19)}


def test_files_that_are_spread_over_the_cores_come_back_in_order(command, tmp_path):
    files = [tmp_path / f"{n}.npy" for n in range(5)]
    for path in files:
        np.save(path, np.zeros((512, 256)))
    assert [one["source"] for one in command("classify", *files)] == list(map(str, files))


@pytest.mark.parametrize("label", ["../up", "a/b", ".hidden", "", ".."])
def test_a_label_that_is_no_folder_name_is_refused(command, tmp_path, label):
    options = "--label", label, "--out", tmp_path / "data", "--freq=2.44e9"
    assert "cannot name a folder" in command.refuses("record", "soapy:driver=none", *options)
    assert not list(tmp_path.iterdir())


def test_a_radio_that_is_not_there_is_one_error(command):
    assert "SoapySDRUtil --find" in command.refuses("watch", "soapy:driver=none", "--freq=2.44e9")


def test_a_slow_program_gets_its_gone_after_a_signal(command, recording, tmp_path):
    (script := tmp_path / "horn").write_text('#!/bin/sh\ncat >>"$0.log"\nsleep 1.2\n')
    script.chmod(0o755)
    line = command.line("watch", "-", "--rate=20e6", "--format=cf32", "--on-event", script)
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(recording.with_suffix(".sigmf-data").read_bytes()[: 8 * FRAME + 8])
        process.stdin.flush()
        process.stdout.readline()
        process.terminate()
        assert process.wait(60) == 0
    events = [one["event"] for one in read(tmp_path / "horn.log")]
    assert events.count("gone") == events.count("appeared") > 0


def test_a_sensor_goes_on_while_its_site_cannot_be_written(command, recording, tmp_path):
    line = command.line("watch", "-", "--rate=20e6", "--format=cf32", "--frames=-")
    line += ["--site", tmp_path, "--tune-seconds=0"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    samples = recording.with_suffix(".sigmf-data").open("rb")
    with samples, subprocess.Popen(line, **pipes) as process:
        for number in range(12):
            process.stdin.write(samples.read(8 * FRAME))
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["sample_start"] == number * FRAME
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, 1))
        said = process.communicate()[1].decode()
    assert "keeping the latest unknowns" in said and process.returncode == 1
