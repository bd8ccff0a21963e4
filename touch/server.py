"""A small HTTP server that never waits: each `poll` does what can be done at once."""

from __future__ import annotations

import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple, Protocol

import h11

from ..errors import FootfallError

MOST_BODY, MOST_HEADERS, MOST_CLIENTS = 262_144, 8_192, 8
PATIENCE_S = 5.0  # from connecting to having read the reply
READ_AT_ONCE = 65_536


class Reply(NamedTuple):
    status: int
    body: bytes
    headers: Mapping[str, str]


class Site(Protocol):
    def turn_away(self, method: str, target: str) -> Reply | None:
        """Asked before any of the body is kept."""

    def answer(self, method: str, body: bytes) -> Reply: ...

    def refusal(self, status: int, message: str) -> Reply: ...


class _Client:
    """One request and its reply."""

    def __init__(self, link: socket.socket, deadline_s: float) -> None:
        link.setblocking(False)
        self.link, self.deadline_s = link, deadline_s
        self.parser = h11.Connection(h11.SERVER, max_incomplete_event_size=MOST_HEADERS)
        self.method, self.body = "", bytearray()
        self.unsent: bytes | None = None  # None until there is a reply

    def serve(self, site: Site) -> bool:
        """Whether it is still open. After the reply it reads on until the other end closes, since
        closing on unread bytes would reset the connection and lose the reply."""
        try:
            with suppress(BlockingIOError):
                received = self.link.recv(READ_AT_ONCE)
                if not received and not self.unsent:
                    return False
                if self.unsent is None and (reply := self._read(received, site)):
                    self.unsent = _encoded(reply)
            if self.unsent:
                with suppress(BlockingIOError):
                    self.unsent = self.unsent[self.link.send(self.unsent) :]
                if not self.unsent:
                    self.link.shutdown(socket.SHUT_WR)
        except OSError:
            return False
        return True

    def _read(self, received: bytes, site: Site) -> Reply | None:
        too_large = f"The message is over the limit of {MOST_BODY // 1024} kB."
        self.parser.receive_data(received)
        try:
            while (event := self.parser.next_event()) is not h11.NEED_DATA:
                if isinstance(event, h11.Request):
                    self.method = event.method.decode("latin-1")
                    if reply := site.turn_away(self.method, event.target.decode("latin-1")):
                        return reply
                    if int(dict(event.headers).get(b"content-length", 0)) > MOST_BODY:
                        return site.refusal(413, too_large)
                elif isinstance(event, h11.Data):
                    self.body += event.data
                    if len(self.body) > MOST_BODY:
                        return site.refusal(413, too_large)
                else:
                    return site.answer(self.method, bytes(self.body))
        except h11.RemoteProtocolError as error:
            return site.refusal(error.error_status_hint, "That is not a request that can be read.")
        return None


def _encoded(reply: Reply) -> bytes:
    headers = {**reply.headers, "Content-Length": str(len(reply.body)), "Connection": "close"}
    head = h11.Response(status_code=reply.status, headers=list(headers.items()))
    return (h11.Connection(h11.SERVER).send(head) or b"") + reply.body


class Server:
    def __init__(
        self, site: Site, host: str, port: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        """If the port is taken, any free one serves."""
        self._site, self._clock = site, clock
        self._clients: list[_Client] = []
        try:
            try:
                self._listener = socket.create_server((host, port))
            except OSError:
                self._listener = socket.create_server((host, 0))
        except OSError as error:
            raise FootfallError(f"Cannot listen on {host}: {error.strerror}.") from None
        self._listener.setblocking(False)
        self.port: int = self._listener.getsockname()[1]

    def poll(self) -> None:
        now_s = self._clock()
        for _ in range(MOST_CLIENTS):
            try:
                self._clients.append(_Client(self._listener.accept()[0], now_s + PATIENCE_S))
            except OSError:
                break
        # The oldest make way, so that stalled clients cannot shut the page out.
        crowded = len(self._clients) - MOST_CLIENTS
        for place, client in enumerate(list(self._clients)):
            if not client.serve(self._site) or place < crowded or now_s > client.deadline_s:
                client.link.close()
                self._clients.remove(client)

    def close(self) -> None:
        self._listener.close()
        while self._clients:
            self._clients.pop().link.close()
