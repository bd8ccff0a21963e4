"""The link between the page and a studio: who may ask, how often, and what is said."""

from __future__ import annotations

import ipaddress
import json
import secrets
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ifaddr

from ..errors import FootfallError
from .server import Reply, Server
from .studio import Studio, TakeOver

LOOPBACK = "127.0.0.1"
# A browser keeps a calibration for one address and port, so the same port is tried first.
USUAL_PORT = 47_613
REQUESTS_A_SECOND = 40
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
        "connect-src 'self'; img-src data:; frame-ancestors 'none'"
    ),
}
WRONG_TOKEN = "This link is wrong, or from an earlier run. Scan the code that Blender shows now."


class Link:
    """Serves the page at `url`, and nothing else, for as long as `poll` is called."""

    def __init__(
        self,
        studio: Studio,
        host: str = LOOPBACK,
        port: int = USUAL_PORT,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.studio, self._clock = studio, clock
        self._path = f"/{secrets.token_urlsafe(16)}"
        self._page = Path(__file__).with_name("page.html").read_bytes()
        self._allowance, self.heard_s = float(REQUESTS_A_SECOND), -float("inf")
        self._server = Server(self, host, port, clock)
        self.url = f"http://{host}:{self._server.port}{self._path}"

    def poll(self) -> None:
        self._server.poll()

    def close(self) -> None:
        self._server.close()

    def turn_away(self, method: str, target: str) -> Reply | None:
        if not secrets.compare_digest(target.partition("?")[0].encode(), self._path.encode()):
            return self.refusal(403, WRONG_TOKEN)
        if method not in ("GET", "POST"):
            return self.refusal(405, "The page is read with GET and written to with POST.")
        now_s = self._clock()
        earned = self._allowance + (now_s - self.heard_s) * REQUESTS_A_SECOND
        self._allowance, self.heard_s = min(earned, REQUESTS_A_SECOND), now_s
        if self._allowance < 1:
            return self.refusal(429, f"Over the limit of {REQUESTS_A_SECOND} messages a second.")
        self._allowance -= 1
        return None

    def answer(self, method: str, body: bytes) -> Reply:
        if method == "GET":
            return _reply(200, self._page, "text/html")
        try:
            return _json(200, self.studio.hear(body))
        except TakeOver as reason:
            return self.refusal(409, str(reason))
        except FootfallError as error:
            return self.refusal(400, str(error))

    def refusal(self, status: int, message: str) -> Reply:
        if status in (400, 413):
            self.studio.trouble = f"A message was refused. {message}"
        return _reply(status, message.encode(errors="replace"), "text/plain")


def network_addresses() -> list[tuple[str, str]]:
    """This machine's private IPv4 addresses, each with its adapter, the likeliest first."""
    found = [
        (ip.ip, adapter.nice_name)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str) and _is_local_network(ipaddress.ip_address(ip.ip))
    ]
    # Home routers give out 192.168, and containers and virtual machines mostly take 172.
    return sorted(found, key=lambda entry: (entry[0][:3] != "192", entry[0][:3] == "172"))


def _is_local_network(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> bool:
    return address.is_private and not (address.is_loopback or address.is_link_local)


def _json(status: int, value: Any) -> Reply:
    return _reply(status, json.dumps(value).encode(), "application/json")


def _reply(status: int, body: bytes, kind: str) -> Reply:
    return Reply(status, body, {"Content-Type": f"{kind}; charset=utf-8", **_HEADERS})
