import json
import os
import pty

import pmt
import pytest
from gnuradio import dronewatch

from dronewatch.errors import DronewatchError

MORE_THAN_FITS = 1600  # in a pipe and the outbox together


@pytest.fixture
def pipe(tmp_path):
    """A sink into a pipe, and the end that nobody reads yet."""
    os.mkfifo(path := tmp_path / "pipe")
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        os.set_blocking(reader.fileno(), True)
        yield dronewatch.json_sink(str(path)), reader


def ids_until(last, reader):
    ids = []
    while last not in ids[-1:]:
        ids.append(json.loads(reader.readline())["id"])
    return ids


def test_a_stalled_pipe_never_holds_up_a_radio(pipe, feed, event, eventually):
    sink, reader = pipe
    graph = feed(sink)
    graph.send(*map(event, range(MORE_THAN_FITS)))
    eventually(lambda: sink.empty_p(pmt.intern("in")))
    ids = ids_until(MORE_THAN_FITS - 1, reader)
    assert ids == sorted(set(ids))
    assert 0 < sink.outbox.dropped == MORE_THAN_FITS - len(ids)


def test_a_stalled_pipe_holds_a_recording_back(pipe, feed, event):
    sink, reader = pipe
    feed(sink).send(*(event(id, live=False) for id in range(MORE_THAN_FITS)))
    assert sink.is_swamped()
    assert ids_until(MORE_THAN_FITS - 1, reader) == list(range(MORE_THAN_FITS))


def test_an_interrupt_ends_a_stalled_sink_with_whole_lines(pipe, feed, event, eventually):
    sink, reader = pipe
    graph = feed(sink)
    graph.send(*(event(id, "gone") for id in range(500)))
    eventually(lambda: sink.empty_p(pmt.intern("in")))
    graph.interrupt()
    text = os.read(reader.fileno(), 1 << 20)
    assert text.endswith(b"\n")
    assert all(json.loads(line) for line in text.splitlines())


def test_live_lines_are_written_by_the_end_also_after_a_restart(feed, event, tmp_path):
    graph = feed(dronewatch.json_sink(str(tmp_path / "out")))
    graph.restart()
    graph.send(*(events := [event(id, "gone", "ü\n") for id in range(50)]))
    graph.end()
    assert list(map(json.loads, (tmp_path / "out").read_text().splitlines())) == events


@pytest.mark.parametrize("live", [True, False])
def test_a_full_disk_is_an_error(feed, event, eventually, live):
    feed(sink := dronewatch.json_sink("/dev/full")).send(event(live=live))
    eventually(lambda: "No space left" in str(sink.error))


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(DronewatchError, match="No such file"):
        dronewatch.json_sink(str(tmp_path / "missing" / "out"))


def test_only_a_terminal_has_its_line_erased(feed, event, tmp_path):
    screen, terminal = pty.openpty()
    for path in os.ttyname(terminal), str(tmp_path / "out"):
        graph = feed(dronewatch.json_sink(path, readable=True))
        graph.send(event(live=False))
        graph.end()
    assert os.read(screen, 7) == b"\x1b[K2027"
    assert (tmp_path / "out").read_text().startswith("2027")
    os.close(screen)
    os.close(terminal)


def test_a_stop_leaves_nothing_standing_and_a_restart_takes_it_up(feed, event, status, tmp_path):
    graph = feed(dronewatch.json_sink(str(tmp_path / "out")))
    graph.send(status("jammed"), event(1), event(2), event(3), event(3, "gone"))
    graph.restart()
    graph.send(status("stopped"), event(1, "gone"), event(2, "updated"), event(2, "updated"))
    graph.end()
    lines = map(json.loads, (tmp_path / "out").read_text().splitlines())
    told = [f"{one['id']} {one['event']}" if "event" in one else one["state"] for one in lines]
    assert told == [
        *("jammed", "1 appeared", "2 appeared", "3 appeared", "3 gone"),
        *("1 gone", "2 gone", "stopped"),
        *("2 appeared", "2 updated", "2 gone"),
    ]
