import re
import socket
import ssl

import pytest
import trustme
from starlette.exceptions import HTTPException
from starlette.requests import Request

from dronewatch import DronewatchError, Site
from dronewatch.console.guard import Access
from dronewatch.console.server import Server

RENAME = "/api/classes/name", {"label": "syma", "name": "toy"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Site.open_or_start(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def console(serve, site):
    return serve(site, ["Roof.example"])


@pytest.mark.parametrize(
    "path",
    ["/", "/history", "/api/now", "/api/openapi.json", "/metrics", "/static/console.js", "/x"],
)
@pytest.mark.parametrize("login", [None, "Bearer ", "Bearer wrong", "Bearer ü"])
def test_nothing_is_served_without_the_token(console, path, login):
    answer = console.ask(f"{path}?token=%FF", Authorization=login)
    assert answer.code == 401 and "set-cookie" not in answer.headers


def test_a_cookie_reads_and_only_the_page_changes(serve, tmp_path):
    console = serve(site := Site.open_or_start(tmp_path))
    page = console.ask(f"/classes?token={console.token}", Authorization=None)
    cookie, *flags = page.headers["set-cookie"].split("; ")
    assert "HttpOnly" in flags and console.token not in cookie + page.text
    browser = {"Authorization": None, "Cookie": cookie}
    assert console.ask("/api/now", **browser).code == 200
    assert console.ask(*RENAME, **browser).code == 403
    browser["X-XSRF-Token"] = re.search(r'name="xsrf" content="(\w+)"', page.text)[1]
    assert site.version == 1 and console.ask(*RENAME, **browser).code == 200


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "roof.example", "Origin": "https://roof.example"}, 200),
        ({"Host": "evil.example"}, 403),
        ({"Host": "localhost.evil.example"}, 403),
        ({"Host": "localhost:80@evil.example"}, 403),
        ({"Host": "192.0.2.1"}, 403),
        ({"Origin": "http://evil.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:10"}, 403),
    ],
)
def test_host_and_origin_are_checked_even_with_the_token(console, headers, code):
    answer = console.ask("/api/now", **headers)
    assert answer.code == code and "frame-ancestors" in answer.headers["content-security-policy"]


def test_on_a_network_any_address_will_do_but_no_strangers_name():
    def check(host):
        headers = [(b"host", host), (b"authorization", b"Bearer t")]
        scope = {"type": "http", "method": "GET", "headers": headers, "query_string": b""}
        Access("t", [], is_local=False).check(Request(scope))

    check(b"192.0.2.1:8742")
    with pytest.raises(HTTPException, match="--allow-host"):
        check(b"evil.example")


def test_a_large_request_is_refused_unread(console, site):
    assert console.ask(RENAME[0], b"", Content_Length="1000000000").code == 413
    assert console.ask(RENAME[0], b"0\r\n\r\n", Transfer_Encoding="chunked").code == 411
    assert site.version == 1


def test_it_serves_tls(serve, site, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "pem")
    authority.configure_trust(tls)
    console = serve(site, cert=tmp_path / "pem", tls=tls)
    assert "Secure" in console.ask(f"/?token={console.token}").headers["set-cookie"]


def test_bad_settings_are_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, advice in [
            (("127.0.0.1", taken.getsockname()[1], [], None), "another --port"),
            (("", 0, [], None), "empty"),
            (("127.0.0.1", 0, [], __file__), "unencrypted key"),
            (("127.0.0.1", 0, [], None, "short"), "16 or more"),
            (("127.0.0.1", 0, ["*"], None), "no host's name"),
        ]:
            with pytest.raises(DronewatchError, match=advice):
                Server(*arguments)
