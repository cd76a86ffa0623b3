"""Log in at an MQTT broker, or say why that failed."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from dronewatch.errors import DronewatchError
from dronewatch.outputs.endpoint import TIMEOUT, Endpoint
from dronewatch.outputs.outbox import Refused

PORTS = {"mqtt": 1883, "mqtts": 8883}
PASSWORD_VARIABLE = "DRONEWATCH_MQTT_PASSWORD"
DEFAULT_TOPIC = "dronewatch"
AT_LEAST_ONCE = 1
KEEP_ALIVE = 30


class Message(NamedTuple):
    topic: str
    payload: str
    qos: int = AT_LEAST_ONCE
    retain: bool = False


class Login:
    """Its clients run in their caller's thread. paho's own would hide TLS errors."""

    def __init__(
        self, url: str, password_file: str = "", ca_file: str = "", cert_file: str = ""
    ) -> None:
        self._paho = _import_paho()
        self._endpoint = Endpoint.parse(url, PORTS, ca_file, cert_file)
        self.name, self.topic = self._endpoint.name, self._endpoint.path or DEFAULT_TOPIC
        if set(self.topic) & set("+#") or not self.topic.isprintable():
            raise DronewatchError(
                f"Cannot publish to {self.topic!r}. Give a topic of plain text, without + or #."
            )
        if password_file and not self._endpoint.user:
            raise DronewatchError("A password needs a user. Write mqtts://USER@HOST/TOPIC.")
        self._password = _read_password(password_file)

    def topic_of(self, sender: str) -> str:
        """Under which one sender's own topics lie."""
        return f"{self.topic.replace('{label}', 'sensor')}/{topic_level(sender)}"

    def connect(self, client_id: str, will: Message | None = None, seconds: float = 0) -> Any:
        """A client that is logged in. Raises `Refused` or an `OSError`."""
        endpoint, answers = self._endpoint, []
        client = self._paho.Client(
            self._paho.CallbackAPIVersion.VERSION2, client_id, reconnect_on_failure=False
        )
        client.on_connect = lambda _client, _data, _flags, answer, _more: answers.append(answer)
        client.connect_timeout = seconds or TIMEOUT
        client.max_inflight_messages = 0  # no limit, or a full batch would hold back "offline"
        if will:
            client.will_set(*will)
        if endpoint.user:
            client.username_pw_set(endpoint.user, self._password)
        if endpoint.tls:
            client.tls_set_context(endpoint.tls)
        with endpoint.telling_refusals("Use the host name that it was made for."):
            client.connect(endpoint.host, endpoint.port, KEEP_ALIVE)
        try:
            run_until(client, client.is_connected, seconds)
        except ConnectionError:
            raise self._refusal(answers, client_id, will) from None
        except TimeoutError:
            client.disconnect()
            raise
        return client

    def _refusal(self, answers: list[Any], client_id: str, will: Message | None) -> Exception:
        if not answers:
            return ConnectionError(
                "it hung up before the login, as it does if it wants mqtts:// or a client"
                " certificate"
            )
        if answers[0] in ("Success", "Server unavailable"):
            return ConnectionError("it is not ready")
        if answers[0] == "Client identifier not valid":
            return Refused(
                f"{self.name} refused the client id {client_id}. Give one that it accepts, as"
                " --mqtt-client-id or the block's client_id."
            )
        own = will.topic.rpartition("/")[0] if will else self.topic
        return Refused(
            f"{self.name} refused the login: {answers[0]}. Check the user in the URL, the password"
            f" in the password file or {PASSWORD_VARIABLE}, and that the user may publish under"
            f" {own}/."
        )


def run_until(client: Any, done: Callable[[], bool], seconds: float = 0) -> None:
    deadline, pause = time.monotonic() + (seconds or TIMEOUT), 0.0
    while not client.loop(pause):
        if done():
            return
        if time.monotonic() > deadline:
            raise TimeoutError("it does not answer")
        pause = 0.1
    raise ConnectionError("the connection was lost")


def topic_level(text: str) -> str:
    """Percent-encodes what would be a wildcard, another level or a broker's own topic."""
    return "".join(
        quote(one, safe="") if one in "/+#$%" or not one.isprintable() else one for one in text
    )


def _import_paho() -> Any:
    try:
        from paho.mqtt import client, enums  # noqa: F401  (version 1 has no `enums`)
    except ImportError as error:
        raise DronewatchError(
            "MQTT needs paho-mqtt 2, the extra `mqtt`. Run: pip install 'paho-mqtt>=2.1'"
        ) from error
    return client


def _read_password(file: str) -> bytes | None:
    if not file:
        return os.environb.get(PASSWORD_VARIABLE.encode())
    try:
        return Path(file).read_bytes().rstrip(b"\r\n")
    except OSError as error:
        raise DronewatchError(
            f"Cannot read the password file {file}: {error.strerror}. Check its path and owner."
        ) from error
