import socket
import ssl
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from gnuradio import dronewatch

from dronewatch.core.records import Event
from dronewatch.errors import DronewatchError
from dronewatch.outputs import tak
from dronewatch.outputs.cot import Markers, Position
from dronewatch.outputs.multicast import Multicast

HERE = "51.5,-0.125"


def listen(port=0):
    server = socket.create_server(("127.0.0.1", port))
    server.settimeout(60)
    return server


def accept(server):
    connection, _ = server.accept()
    connection.settimeout(60)
    return connection


def read_marker(connection):
    text = b""
    while not text.endswith(b"</event>"):
        text += (byte := connection.recv(1))
        assert byte
    return ElementTree.fromstring(text)


def callsign(marker):
    return marker.find("detail/contact").get("callsign")


@pytest.fixture
def server_tls(certificates):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificates.ca)
    context.load_cert_chain(certificates.server)
    context.verify_mode = ssl.CERT_REQUIRED
    return context


def test_an_event_is_one_marker_at_the_sensor_until_it_is_gone(udp, feed, event):
    graph = feed(dronewatch.tak_sink(udp.url, HERE))
    graph.send(event(1), event(1, "updated"), event(1, "gone"), event(2))
    markers = [ElementTree.fromstring(udp.read()) for _ in range(4)]
    uids = [one.get("uid") for one in markers]
    assert uids[0] == uids[1] == uids[2] != uids[3]
    assert [one.get("stale") > one.get("time") for one in markers] == [True, True, False, True]
    assert set(markers[0].attrib) == {"version", "uid", "type", "how", "time", "start", "stale"}
    point = {key: float(value) for key, value in markers[0].find("point").items()}
    assert point == {"lat": 51.5, "lon": -0.125, "hae": 9999999, "ce": 9999999, "le": 9999999}


def test_a_sensor_keeps_its_marker_over_a_restart_and_shares_it_with_no_other(status):
    statuses = status(), status("jammed"), status() | {"sensor": "gate"}
    markers = (Markers(Position.parse(HERE)).sensor_xml(one) for one in statuses)
    first, restarted, other = (ElementTree.fromstring(one).get("uid") for one in markers)
    assert first == restarted != other


def test_a_friendly_link_says_so(event):
    xml = Markers(Position.parse(HERE)).xml(Event(**event(123_456_789_010_007), friendly=True))
    assert callsign(marker := ElementTree.fromstring(xml)) == "elrs (friendly) #7"
    assert marker.get("uid") == "dronewatch-123456789010007"


def test_any_class_name_is_well_formed(event):
    xml = Markers(Position.parse("1,2,30")).xml(Event(**event(label='</event> & "ü"\x00\uffff')))
    assert callsign(ElementTree.fromstring(xml)) == '</event> & "ü"\ufffd\ufffd #1'
    assert xml.count(b"</event>") == 1


def test_tcp_outlasts_a_late_server_and_a_hang_up(reserve_port, feed, event, eventually, caplog):
    port = reserve_port()
    graph = feed(dronewatch.tak_sink(f"tcp://127.0.0.1:{port}", HERE))
    graph.send(event(1))
    eventually(lambda: "Connection refused" in caplog.text)
    with listen(port) as server:
        with accept(server) as connection:
            assert callsign(read_marker(connection)) == "elrs #1"
        with accept(server) as connection:
            connection.sendall(bytes(20_000_000))  # ends only if the sink reads it
            graph.send(event(2))
            assert callsign(read_marker(connection)) == "elrs #2"


@pytest.mark.parametrize("name", ["", "takserver"])
def test_tls_with_a_client_certificate(certificates, server_tls, feed, event, name):
    if name:
        server_tls.load_cert_chain(certificates.takserver)
    with listen() as server:
        url = f"tls://127.0.0.1:{server.getsockname()[1]}"
        feed(dronewatch.tak_sink(url, HERE, certificates.ca, certificates.client, name)).send(
            event()
        )
        with server_tls.wrap_socket(accept(server), server_side=True) as connection:
            assert callsign(read_marker(connection)) == "elrs #1"


@pytest.mark.parametrize(
    ("authority", "name", "advice"),
    [
        ("other_ca", "", "Give the CA file"),
        ("ca", "", "Give a client certificate"),
        ("ca", "elsewhere", "--tak-server-name"),
    ],
)
def test_a_refused_certificate_is_reported(
    certificates, server_tls, feed, eventually, caplog, authority, name, advice
):
    with listen() as server:
        url = f"tls://127.0.0.1:{server.getsockname()[1]}"
        feed(dronewatch.tak_sink(url, HERE, getattr(certificates, authority), "", name))
        options = {"server_side": True, "do_handshake_on_connect": False}
        with server_tls.wrap_socket(accept(server), **options) as connection:
            with suppress(OSError):
                connection.do_handshake()
            eventually(lambda: advice in caplog.text)


def test_it_ends_though_nobody_listens(reserve_port, feed, event, caplog, monkeypatch):
    monkeypatch.setattr("dronewatch.outputs.base.Output.patience", 0.1)
    graph = feed(dronewatch.tak_sink(f"tcp://127.0.0.1:{reserve_port()}", HERE))
    graph.send(event(live=False))
    graph.end()
    assert "never reached" in caplog.text


def test_it_takes_no_frame_records(udp, feed, eventually):
    feed(sink := dronewatch.tak_sink(udp.url, HERE)).send({"live": True, "detections": []})
    eventually(lambda: "Connect that port to `events`" in str(sink.error))


def test_the_sensors_marker_shows_each_state_and_a_stop_clears_all(udp, feed, event, status):
    graph = feed(dronewatch.tak_sink(udp.url, HERE))
    graph.send(status(), status(), status("no_signal"), event())
    graph.end()
    markers = [ElementTree.fromstring(udp.read()) for _ in range(5)]
    assert [(callsign(one), one.get("stale") > one.get("time")) for one in markers] == [
        ("mast: listening", True),
        ("mast: no signal", True),
        ("elrs #1", True),
        ("elrs #1", False),
        ("mast: stopped", False),
    ]
    assert len({(one.get("uid"), one.get("type")) for one in markers}) == 2


def test_the_sensors_marker_is_renewed_until_it_stops(udp, event, status, monkeypatch):
    monkeypatch.setattr(tak, "RENEW_EVERY", 0)
    output = tak.open_tak(udp.url, HERE)
    for batch in [], [status()], [], [status("stopped")], [], [output.encode(event())]:
        output.send(batch)
    told = [callsign(ElementTree.fromstring(udp.read())).split()[1] for _ in range(4)]
    assert told == ["listening", "listening", "stopped", "#1"]


@pytest.mark.parametrize("scheme", ["atak", "tcp"])
def test_an_atak_device_gets_a_connection_for_each_marker(event, monkeypatch, scheme):
    with listen() as device:
        port = device.getsockname()[1]
        if scheme == "tcp":
            monkeypatch.setitem(tak.PORTS, "atak", port)
        output = tak.open_tak(f"{scheme}://127.0.0.1:{port}", HERE)
        output.send([output.encode(event(id)) for id in (1, 2)])
        for id in 1, 2:
            with accept(device) as connection, connection.makefile("rb") as whole:
                assert callsign(ElementTree.fromstring(whole.read())) == f"elrs #{id}"


@pytest.mark.parametrize(("given", "ttl"), [("", 64), ("0", 0), ("3", 3)])
def test_multicast_can_pass_routers(given, ttl):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        Multicast.parse(given, "").apply(sender)
        assert sender.getsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_TTL) == ttl


@pytest.mark.parametrize("interface", ["lo", "127.0.0.1"])
def test_multicast_leaves_by_the_chosen_interface(event, interface):
    group = "239.255.77.1"
    with socket.socket(type=socket.SOCK_DGRAM) as member:
        member.bind((group, 0))
        on_loopback = socket.inet_aton(group) + socket.inet_aton("127.0.0.1")
        member.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, on_loopback)
        member.settimeout(10)
        url = f"udp://{group}:{member.getsockname()[1]}"
        output = tak.open_tak(url, HERE, ttl="0", interface=interface)  # 0 never leaves the host
        output.send([output.encode(event())])
        assert callsign(ElementTree.fromstring(member.recv(1 << 16))) == "elrs #1"


@pytest.mark.parametrize(
    ("url", "settings", "advice"),
    [
        ("udp://239.255.77.1", {"ttl": 256}, "up to 255"),
        ("udp://239.255.77.1", {"interface": "missing0"}, "Give one of lo"),
        ("udp://239.255.77.1", {"interface": "l\0o"}, "Give one of lo"),
        ("udp://127.0.0.1", {"ttl": 3}, "for a multicast group"),
        ("tcp://127.0.0.1", {"server_name": "takserver"}, "Use tls://"),
        ("tls://127.0.0.1", {"server_name": ".a..b"}, "no server's name"),
    ],
)
def test_bad_settings_are_refused_at_once(url, settings, advice):
    with pytest.raises(DronewatchError, match=advice):
        dronewatch.tak_sink(url, HERE, **settings)


@pytest.mark.parametrize("text", ["", "51", "0,0", "91,0", "1,181", "nan,1", "1,2,inf", "1,2,3,4"])
def test_a_position_is_never_made_up(udp, text):
    with pytest.raises(DronewatchError, match="real position"):
        dronewatch.tak_sink(udp.url, text)
