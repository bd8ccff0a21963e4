"""The real server on loopback, with clients that behave badly."""

import json
import socket
from urllib.parse import urlsplit

import pytest

from footfall.touch.link import REQUESTS_A_SECOND, Link
from footfall.touch.server import MOST_BODY, MOST_CLIENTS, PATIENCE_S
from footfall.touch.studio import Studio


class Visitor:
    """Polls the server as it waits, in one thread, so a server that blocked would hang."""

    def __init__(self):
        self.now_s, self.studio, self.sockets = 0.0, Studio(), []
        self.link = Link(self.studio, port=0, clock=lambda: self.now_s)
        self.url = urlsplit(self.link.url)

    def connect(self):
        self.sockets.append(socket.create_connection((self.url.hostname, self.url.port)))
        self.sockets[-1].setblocking(False)
        return self.sockets[-1]

    def exchange(self, unsent, client=None):
        client, received = client or self.connect(), b""
        for _ in range(100_000):
            try:
                unsent = unsent[client.send(unsent) :] if unsent else unsent
                self.link.poll()
                if not (more := client.recv(65536)):
                    break
                received += more
            except BlockingIOError:
                self.link.poll()
        client.close()
        head, _, body = received.partition(b"\r\n\r\n")
        return int(head.split()[1]), body.decode()

    def request(self, body=b"", method="POST", path=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        head = f"{method} {path or self.url.path} HTTP/1.1\r\nHost: x\r\n"
        return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body

    def ask(self, *arguments, **keywords):
        return self.exchange(self.request(*arguments, **keywords))

    def say(self, start, touches, take="a", **more):
        status, text = self.ask({"take": take, "from": start, "touches": touches, **more})
        assert status == 200, text
        return json.loads(text)


@pytest.fixture
def touches(hand):
    return hand.recording([("run", 8)])["touches"]


@pytest.fixture
def visitor(touches):
    """With four steps taken."""
    visitor = Visitor()
    assert visitor.say(0, touches[:4])["steps"] == 4
    yield visitor
    visitor.link.close()
    for client in visitor.sockets:
        client.close()


def goes_on(visitor, touches):
    reply = visitor.say(4, touches[4:])
    return (reply["steps"], reply["gait"]) == (8, "run")


def test_only_the_page_is_served_and_only_with_the_token(visitor, touches):
    status, page = visitor.ask(method="GET")
    assert (status, visitor.url.hostname) == (200, "127.0.0.1")
    assert "pointerdown" in page
    assert "://" not in page
    token = visitor.url.path
    for path in ("/", "/page.html", token[:-1], f"{token}x", f"{token}/../link.py"):
        for method in ("GET", "POST"):
            status, text = visitor.ask({"take": "b", "touches": touches}, method, path)
            assert (status, "Scan the code" in text) == (403, True)
    assert visitor.ask(method="DELETE")[0] == 405
    assert goes_on(visitor, touches)


def test_each_run_has_its_own_token_and_frees_its_port(visitor):
    other = Link(Studio(), port=visitor.url.port)
    other.close()
    assert urlsplit(other.url).path != visitor.url.path
    assert urlsplit(other.url).port != visitor.url.port
    visitor.link.close()
    with pytest.raises(ConnectionRefusedError):
        visitor.connect()


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (b" " * (MOST_BODY + 1), 413, "limit of 256 kB"),
        (b'{"take": "a", "touches": [', 400, "not valid JSON"),
        (b"\xff\xfe\xfd", 400, "JSON"),
        (b"[" * 100_000, 400, "JSON"),
        (b"[]", 400, "JSON object"),
        ({"take": 7}, 400, "short name"),
        ({"take": "a", "touchs": []}, 400, "Did you mean 'touches'"),
        ({"take": "a", "from": -1}, 400, "from"),
        ({"take": "b", "touches": [{}], "calibration": {"step_px": 0}}, 400, "step_px"),
        ({"take": "b", "send": True}, 400, "no touches"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_message_is_named_and_costs_no_steps(visitor, touches, body, status, said):
    found, text = visitor.ask(body)
    assert (found, said in text, said in visitor.studio.trouble) == (status, True, True)
    assert goes_on(visitor, touches)


def test_what_is_not_http_or_has_no_stated_length_is_limited_too(visitor, touches):
    assert visitor.exchange(b"hello\r\n\r\n")[0] == 400
    assert visitor.exchange(b"GET /" + b"a" * 20_000)[0] == 431
    head = f"POST {visitor.url.path} HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
    assert visitor.exchange(head.encode() + 5 * (b"ffff\r\n" + b" " * 0xFFFF + b"\r\n"))[0] == 413
    assert goes_on(visitor, touches)


@pytest.mark.parametrize(
    ("samples", "said"),
    [
        ([[float("nan"), 0, 0, 9]], "time nan is not a number"),
        ([[9, 0, 0, 9], [8, 0, 0, 9]], "back in time at sample 2"),
        ([[0, 0, 0, 9], [0.1, 0, 0, 9]], "order of touchdown"),
    ],
)
def test_a_bad_touch_is_named_and_the_next_ones_count(visitor, touches, samples, said):
    reply = visitor.say(4, [{"samples": samples}, *touches[4:]])
    assert said in reply["note"]
    assert (reply["have"], reply["steps"]) == (9, 8)


def test_stalled_clients_hold_up_no_one_and_are_let_go(visitor, touches):
    for _ in range(3 * MOST_CLIENTS):
        (stalled := visitor.connect()).send(visitor.request({"take": "a"})[:-3])
        visitor.link.poll()
    assert goes_on(visitor, touches)
    with pytest.raises(BlockingIOError):
        stalled.recv(1)
    visitor.now_s += PATIENCE_S + 1
    visitor.link.poll()
    stalled.settimeout(5)
    assert stalled.recv(1) == b""


def test_a_dropped_or_repeated_message_neither_loses_nor_doubles_a_step(visitor, touches):
    client = visitor.connect()
    client.send(visitor.request({"take": "a", "from": 4, "touches": touches[4:6]})[:-40])
    visitor.link.poll()
    client.close()
    assert visitor.say(6, touches[6:], send=True)["have"] == 4
    assert visitor.say(2, touches[2:6])["steps"] == 6
    for _ in range(2):
        assert visitor.say(4, touches[4:], send=True)["sent"]
    assert [len(take.steps) for take in visitor.studio.finished] == [8]


def test_the_rate_is_limited_and_strangers_do_not_use_it_up(visitor, touches):
    for _ in range(2 * REQUESTS_A_SECOND):
        visitor.ask(path="/wrong")
    statuses = [visitor.ask({"take": "a"})[0] for _ in range(REQUESTS_A_SECOND)]
    assert statuses == [200] * (REQUESTS_A_SECOND - 1) + [429]
    visitor.now_s += 0.1
    assert goes_on(visitor, touches)


def test_a_reloaded_page_keeps_the_take_and_redo_drops_it(visitor, touches):
    visitor.say(0, [], take="b")
    assert visitor.studio.name == "a"
    visitor.say(0, touches[:3], take="b")
    assert visitor.ask({"take": "a", "from": 4, "touches": touches[4:]})[0] == 409
    visitor.say(0, [], take="c", redone="b")
    assert visitor.studio.take is None
    assert [len(take.steps) for take in visitor.studio.finished] == [4]
