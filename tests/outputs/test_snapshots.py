import numpy as np
import pytest

from dronewatch.core.records import Event, FrameRecord
from dronewatch.outputs.snapshots import Snapshots


@pytest.mark.parametrize("size", [40, 100], ids=["in the samples", "in the metadata"])
def test_a_full_disk_leaves_no_part_of_a_snapshot(tmp_path, full_disk, event, caplog, size):
    snapshots = Snapshots(tmp_path, 1)
    snapshots.gather(np.ones(8, np.complex64), 0, 0, 8)
    snapshots.advance(FrameRecord("roof", 1, 8, 0, 8, 0.0, 1e6, detections=[]))
    with full_disk(size):
        snapshots.save(Event(**event()))
    assert "Check the disk" in caplog.text
    assert not list(tmp_path.iterdir())
    snapshots.save(Event(**event()))
    assert sorted(one.suffix for one in tmp_path.iterdir()) == [".sigmf-data", ".sigmf-meta"]
