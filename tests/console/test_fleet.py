"""A hub's console."""

import time

from sensing import Sensor

from dronewatch import Site
from dronewatch.core.paths import HUB_DROPS, HUB_ID


def test_a_link_that_several_sensors_hear_is_one_row(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("dronewatch.history.reader.LOST_AFTER", 1000)
    site = Site.open_or_start(tmp_path / "hub")
    (site.folder / HUB_ID).write_text("0" * 8)
    (site.folder / HUB_DROPS).write_text('{"flooding": 3}')
    for name, snr_db, freq in ("roof", 12, 2.41e9), ("<i>", 25, 2.46e9), ("gate", 9, 915e6):
        Sensor(site, name, time=time.time()).hear(1, "frsky", snr_db=snr_db, freq=freq)
    client = serve(site)
    page = client.ask("/").text.replace("&nbsp;", " ")
    assert page.count('class="card link') == 2 and "Waterfall" not in page
    assert page.index("&lt;i&gt;</bdi></a> 25 dB") < page.index("roof</bdi></a> 12 dB")
    assert "3 flooding" in page
    assert 'dropped_messages_total{reason="flooding"} 3' in client.ask("/metrics").text
