"""Where a URL points, and the TLS to get there with."""

import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from dronewatch.errors import DronewatchError
from dronewatch.outputs.outbox import Refused

TIMEOUT = 10.0  # seconds of silence after which a connection counts as lost
TLS_SCHEMES = ("mqtts", "tls")
WRONG_NAME = 62, 64  # OpenSSL's codes for a certificate of another host name, or IP address


@dataclass(frozen=True)
class Endpoint:
    scheme: str
    host: str
    port: int
    user: str
    path: str
    tls: ssl.SSLContext | None

    @classmethod
    def parse(
        cls, url: str, ports: Mapping[str, int], ca_file: str = "", cert_file: str = ""
    ) -> "Endpoint":
        """`ports` has the usual port of each allowed scheme. No error repeats the URL's secrets."""
        try:
            parts = urlsplit(url, allow_fragments=False)
            usual_port, host = ports[parts.scheme], parts.hostname or ""
            if not host.encode("idna") or parts.port == 0 or parts.query:
                raise ValueError
        except (KeyError, ValueError):
            forms = " or ".join(f"{scheme}://HOST[:PORT]" for scheme in ports)
            raise DronewatchError(f"The URL is not understood. Write it as {forms}.") from None
        if parts.password is not None:
            raise DronewatchError(
                "A password in a URL shows in the list of processes. Take it out. For MQTT, put it"
                " in a password file or in DRONEWATCH_MQTT_PASSWORD."
            )
        secure = parts.scheme in TLS_SCHEMES
        if (ca_file or cert_file) and not secure:
            raise DronewatchError(
                f"{parts.scheme}:// is not encrypted and takes no certificate."
                f" Use {next(one for one in ports if one in TLS_SCHEMES)}://."
            )
        tls = _tls_context(ca_file, cert_file) if secure else None
        user, path = unquote(parts.username or ""), unquote(parts.path.removeprefix("/"))
        return cls(parts.scheme, host, parts.port or usual_port, user, path, tls)

    @property
    def name(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"

    @contextmanager
    def telling_refusals(self, for_wrong_name: str) -> Iterator[None]:
        """Tell a certificate that one side rejects from a network that is down."""
        try:
            yield
        except ssl.SSLCertVerificationError as error:
            reason = error.verify_message.rstrip(".")
            is_name = error.verify_code in WRONG_NAME
            remedy = for_wrong_name if is_name else "Give the CA file that signed it."
            raise Refused(
                f"The certificate of {self.name} is not trusted: {reason}. {remedy}"
            ) from error
        except ssl.SSLError as error:
            if "ALERT" not in (getattr(error, "reason", None) or ""):
                raise
            raise Refused(
                f"{self.name} refused the TLS connection ({error.reason})."
                " Give a client certificate that it trusts."
            ) from error


def _tls_context(ca_file: str, cert_file: str) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_file or None)
    except OSError as error:
        raise DronewatchError(
            f"Cannot load the CA file {ca_file}: {error.strerror}. Name a certificate in PEM form."
            " From a .p12 file: openssl pkcs12 -legacy -nokeys -in FILE.p12 -out ca.pem"
        ) from error
    try:
        if cert_file:
            context.load_cert_chain(cert_file, password="")  # or OpenSSL would prompt for one
    except OSError as error:
        raise DronewatchError(
            f"Cannot load the client certificate {cert_file}: {error.strerror}."
            " Name one PEM file that holds the certificate and its unencrypted key."
            " From a .p12 file: openssl pkcs12 -legacy -noenc -in FILE.p12 -out sensor.pem"
        ) from error
    return context
