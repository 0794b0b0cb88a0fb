"""Where the server listens, and who may come in."""

import ipaddress
import socket
from dataclasses import dataclass, field
from pathlib import Path

LOOPBACK, _EVERYWHERE = "127.0.0.1", "0.0.0.0"


@dataclass(frozen=True)
class Access:
    address: str
    """An IPv4 address."""
    port: int
    password: str | None = field(default=None, repr=False)
    certificate: Path | None = None
    private_key: Path | None = None

    def __post_init__(self) -> None:
        if not (is_loopback(self.address) or self.password):
            raise ValueError("Serving beyond this computer needs a password.")

    @property
    def origins(self) -> list[str]:
        """Those that work from the start. Logging in adds the name that the visitor typed."""
        return [f"{host}:{self.port}" for host in (self._own_host, "localhost")]

    def url(self, key: str = "") -> str:
        """The address to open on this computer."""
        return self._url(self._own_host) + (f"?key={key}" if key else "")

    @property
    def advice(self) -> list[str]:
        if is_loopback(self.address):
            return []
        host = socket.gethostname() if self.address == _EVERYWHERE else self.address
        others = f"Others open {self._url(host)}, or any other name or address of this computer."
        plain = (
            "This is plain HTTP: others on the network can read the password and the data. For "
            "patient data, use --certificate or an SSH tunnel."
        )
        return [others] if self.certificate else [others, plain]

    @property
    def _own_host(self) -> str:
        return LOOPBACK if self.address == _EVERYWHERE else self.address

    def _url(self, host: str) -> str:
        return f"{'https' if self.certificate else 'http'}://{host}:{self.port}/"


def is_loopback(address: str) -> bool:
    return ipaddress.ip_address(address).is_loopback
