import http.client
import json
import threading
from contextlib import ExitStack, closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from dronewatch.console.server import Server

TOKEN = "a-token-for-the-tests"


class Client:
    """It has the token, unless a header is None."""

    token = TOKEN

    def __init__(self, server, tls):
        self.port, self._tls = urlsplit(server.address).port, tls

    def ask(self, path, body=None, method=None, **headers):
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        if self._tls:
            connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=self._tls)
        else:
            connection = http.client.HTTPConnection("127.0.0.1", self.port)
        with closing(connection):
            connection.request(
                method or ("GET" if body is None else "POST"),
                path,
                json.dumps(body) if isinstance(body, dict) else body,
                {name: value for name, value in headers.items() if value is not None},
            )
            answer = connection.getresponse()
            text = (data := answer.read()).decode(errors="replace")
            return SimpleNamespace(code=answer.status, headers=answer.headers, data=data, text=text)

    def json(self, path, body=None):
        answer = self.ask(path, body)
        assert answer.code == 200, answer.text
        return json.loads(answer.text)


@pytest.fixture(scope="module")
def serve():
    with ExitStack() as running, pytest.MonkeyPatch.context() as patch:
        patch.setattr("dronewatch.console.discoveries.PATIENCE", 60)

        def start(site, hosts=(), cert=None, tls=None):
            server = Server("127.0.0.1", 0, hosts, cert, TOKEN)
            server.load(site)
            (thread := threading.Thread(target=server.run)).start()
            running.callback(thread.join)
            running.callback(server.stop)
            return Client(server, tls)

        yield start
