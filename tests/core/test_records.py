import json
from dataclasses import FrozenInstanceError, fields
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronewatch import Detection, DronewatchError, Event, FrameRecord
from dronewatch.core.records import Candidate, Origin
from dronewatch.recordings import Annotation

NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
BOXES = st.lists(st.lists(st.integers(0, 4096), min_size=4, max_size=4), min_size=1)
DETECTIONS = st.builds(
    Detection, st.none() | st.text(), NUMBERS, st.floats(1, 10), *[NUMBERS] * 3, BOXES
)
RECORDS = st.builds(
    FrameRecord, time=st.none() | NUMBERS, detections=st.lists(DETECTIONS, max_size=3)
)
EVENTS = st.builds(Event, **{one.name: NUMBERS for one in fields(Event) if one.type is float})


@given(RECORDS | EVENTS | DETECTIONS)
def test_a_record_comes_back_from_its_json_even_with_a_later_key(record):
    assert type(record).from_dict(json.loads(json.dumps(record.to_dict())) | {"later": 1}) == record
    assert record in {record}
    with pytest.raises(FrozenInstanceError):
        record.label = "other"


def test_the_fields_are_the_keys_of_the_published_schemas():
    frame, event = (
        json.loads((files("dronewatch.outputs") / f"schemas/{kind}.schema.json").read_text())
        for kind in ("frame", "event")
    )
    detection = frame["properties"]["detections"]["items"]
    candidate = frame["properties"]["candidates"]["items"]
    kinds = FrameRecord, Event, Detection, Candidate
    for kind, schema in zip(kinds, [frame, event, detection, candidate], strict=True):
        assert {one.name for one in fields(kind)} == set(schema["properties"])


def test_a_dictionary_that_is_no_record_is_refused_by_its_key():
    with pytest.raises(DronewatchError, match="no FrameRecord: rows Field required"):
        FrameRecord.from_dict({"source": None})


def test_an_annotations_edges_may_be_offsets_from_the_centre():
    origin = Origin(None, 512, 256, 0, 2**20, 0, 20e6, 2.44e9)
    on_air, offsets = (Annotation(0, 9, "a", centre - 5e6, centre) for centre in (2.44e9, 0))
    assert origin.pixels(on_air)[1] == origin.pixels(offsets)[1] == slice(63, 130)
