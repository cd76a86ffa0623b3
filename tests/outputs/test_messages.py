"""The published schemas, and the messages as stock blocks carry them."""

import json
import socket
from importlib.resources import files

import numpy as np
import pmt
import pytest
from gnuradio import blocks, dronewatch, gr, zeromq
from gnuradio.dronewatch._messages import record_from_pmt
from jsonschema import Draft202012Validator

from dronewatch.detector import Detector

PORTS = {"frame": "detections", "event": "events", "status": "status"}


def validator(kind):
    schema = json.loads((files("dronewatch.outputs") / f"schemas/{kind}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def stored(store):
    return [store.get_message(index) for index in range(store.num_messages())]


def texts(value):
    if isinstance(value, dict):
        return {*value, *texts(list(value.values()))}
    if isinstance(value, list):
        return set().union(*map(texts, value))
    return {value} if isinstance(value, str) else set()


@pytest.fixture(scope="module")
def messages(short_recording):
    """Each kind, as a real monitor sends it."""
    top, monitor = gr.top_block(), dronewatch.monitor()
    top.connect(source := dronewatch.recording_source(str(short_recording)), monitor)
    stores = {kind: blocks.message_debug() for kind in PORTS}
    for kind, port in PORTS.items():
        top.msg_connect(monitor, port, stores[kind], "store")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dronewatch.events.status.EVERY", 0)
        top.run()
    assert not source.error and not monitor.error
    return {kind: stored(store) for kind, store in stores.items()}


@pytest.mark.parametrize("kind", PORTS)
def test_real_messages_fit_their_schema(messages, kind):
    records, schema = list(map(record_from_pmt, messages[kind])), validator(kind)
    for record in records:
        schema.validate(record | {"a new key": 1})
    assert not schema.is_valid(records[0] | {"live": None})


def test_the_record_of_a_spectrogram_fits(starter, frames, tmp_path):
    np.save(path := tmp_path / "frame.npy", frames(1, "elrs_flrc_500hz:snr=20")[0].levels)
    record = next(Detector(starter).read(path)).to_dict()
    assert record["detections"]
    validator("frame").validate(record)


def test_no_text_is_made_for_one_message(messages, short_recording, starter):
    """Every string is a symbol, and PMT never frees one."""
    records = [record_from_pmt(one) for kind in PORTS for one in messages[kind]]
    values = texts([list(one.values()) for one in records])
    keys = texts([list(one) for record in records for one in record.get("detections", [])])
    lasting = {str(short_recording), "appeared", "updated", "gone", "listening", "stopped"}
    lasting.add(socket.gethostname())
    assert values - keys <= lasting | {one.label for one in starter.classes}


def test_messages_cross_zeromq_whole(messages, feed, eventually):
    sent = [record_from_pmt(one) for kind in PORTS for one in messages[kind][:4]]
    sent.append(sent[4] | {"label": None, "source": "Zürich", "frames": 2**40})
    sender = zeromq.push_msg_sink("tcp://127.0.0.1:*", 100, True)
    top, store = gr.top_block(), blocks.message_debug()
    receiver = zeromq.pull_msg_source(sender.last_endpoint(), 100, False)
    top.msg_connect(receiver, "out", store, "store")
    top.start()
    try:
        feed(sender).send(*sent)
        eventually(lambda: store.num_messages() == len(sent))
    finally:
        top.stop()
        top.wait()
    assert list(map(record_from_pmt, stored(store))) == sent
    assert pmt.to_python(stored(store)[-1]) == sent[-1]
