import threading
from types import SimpleNamespace

from dronewatch.outputs import outbox
from dronewatch.outputs.outbox import Outbox, Refused


class Receiver:
    name = "the receiver"

    def __init__(self, *errors):
        self.errors, self.got = list(errors), []
        self.awake = threading.Event()
        self.awake.set()

    def send(self, batch):
        self.awake.wait()
        if self.errors and (error := self.errors.pop(0)):
            raise error
        self.got += batch

    def close(self):
        pass


def deliver(receiver, items, **options):
    failures = []
    box = Outbox(receiver, failures.append, capacity=40)
    box.open()
    for item in items:
        box.put(item, **options)
    return box, failures


def test_a_stalled_receiver_gets_the_latest_and_one_warning(caplog, eventually):
    receiver = Receiver()
    receiver.awake.clear()
    box, _ = deliver(receiver, range(10_000))
    eventually(lambda: "Dropping the oldest" in caplog.text)
    receiver.awake.set()
    box.close(60)
    assert receiver.got == list(range(9960, 10_000))
    assert box.dropped == 9960
    assert caplog.text.count("Dropping the oldest messages for the receiver") == 1
    assert "never reached the receiver: 9960" in caplog.text


def test_a_patient_sender_loses_nothing_to_a_working_receiver(monkeypatch):
    monkeypatch.setattr(outbox, "PATIENCE", 60)
    box, _ = deliver(receiver := Receiver(), range(5000), patient=True)
    box.close(60)
    assert receiver.got == list(range(5000))


def test_a_patient_sender_gives_up_on_a_stalled_one(monkeypatch):
    monkeypatch.setattr(outbox, "PATIENCE", 0.1)
    receiver = Receiver()
    receiver.awake.clear()
    box, _ = deliver(receiver, range(100_000), patient=True)  # hours, if it waited each time
    box.close(0)
    receiver.awake.set()
    assert box.dropped == 100_000 - 40


def test_an_outage_keeps_the_order_and_is_logged_once(caplog):
    receiver = Receiver(None, *[OSError("down")] * 4)
    box, failures = deliver(receiver, range(30))
    box.close(60)
    assert (receiver.got, failures) == (list(range(30)), [])
    assert sum("Cannot reach the receiver: down" in one for one in caplog.messages) == 1


def test_a_refusal_is_a_failure_only_at_the_start(caplog):
    refusal = Refused("No entry.")
    for errors, expected in ([refusal], [refusal]), ([None, refusal], []):
        box, failures = deliver(receiver := Receiver(*errors), [1])
        box.close(60)
        assert (receiver.got, failures) == ([1], expected)
    assert caplog.text.count("No entry.") == 1


def test_a_patient_close_waits_for_a_slow_receiver_while_it_takes_some(monkeypatch):
    receiver = Receiver()
    receiver.awake.clear()
    monkeypatch.setattr(outbox, "BATCH", 1)
    box, _ = deliver(receiver, range(40))

    def clock():
        """Each message takes ten seconds, once the outbox has begun to close."""
        receiver.awake.set()
        return 10.0 * len(receiver.got)

    monkeypatch.setattr(outbox, "time", SimpleNamespace(monotonic=clock))
    box.close(100, patient=True)
    assert receiver.got == list(range(40))
