"""nginx as the oracle for framing: given the same bytes, however split, both must find the same messages.

We may refuse what nginx takes, but never read it in another way.
"""

import asyncio
import re
from contextlib import suppress
from itertools import pairwise
from random import Random

import pytest
import pytest_asyncio

from support import forwarding
from support.forwarding import END, STREAM_HEAD, Peer, chunk, plan, request, response
from support.needs import ROOT
from support.nginx import nginx

pytestmark = pytest.mark.asyncio(loop_scope="module")

SMUGGLED = request(b"", path=b"/smuggled")
BODIES = [b"", b"{}", b"\r\n\r\n", END, SMUGGLED, response(), bytes(range(256)) * 300]
HEADERS = [
    b"X-A: 1",
    b"x-a:2",
    b"X-Empty:",
    b"X-Wide: \t caf\xe9",
    b"X-Colon: a: b",
    b"X-Long: " + b"k" * 3000,
]
H2C = [b"Connection: Upgrade", b"Upgrade: h2c"]
CHUNKED = b"Transfer-Encoding: chunked"
LAST = request(None, b"Connection: close", method=b"GET", path=b"/last")

AMBIGUOUS = [
    *(
        request(None, *headers) + chunk(b"a") + END
        for headers in (
            [CHUNKED, b"Content-Length: 3"],
            [b"Content-Length: 3", CHUNKED],
            [b"Transfer-Encoding:", b"Content-Length: 11"],
            [CHUNKED, CHUNKED],
            [b"Content-Length: 11", b"Content-Length: 11"],
            *(
                [b"Transfer-Encoding: " + name]
                for name in (b"gzip, chunked", b"chunked, gzip", b"xchunked", b"identity")
            ),
            *(
                [b"Content-Length: " + size]
                for size in (b"+11", b"-1", b"0xb", b"1 1", b"11, 11", b"", b"9" * 30)
            ),
            [b"Transfer-Encoding : chunked"],
            [b"Content-Length : 11"],
            [b"Transfer-Encoding:", b" chunked"],
            [b"X-A: 1", b" " + CHUNKED],
            [b"X-A: 1\n" + CHUNKED],
            [b"X-A: 1\r" + CHUNKED],
            [b"X-A: \0", CHUNKED],
            [*H2C, CHUNKED, b"Content-Length: 3"],
            [b"X-%d: 1" % number for number in range(256)],
        )
    ),
    *(
        request(None, CHUNKED) + body + END
        for body in (
            b"1\na\r\n",
            b"1\r\nab\r\n",
            b"1\r\na\n",
            b"0x1\r\na\r\n",
            b"-1\r\n",
            b"1;a\nb\r\n",
            b"f" * 17 + b"\r\n",
        )
    ),
    *(
        request(None, CHUNKED).replace(b"HTTP/1.1", name) + END
        for name in (b"HTTP/1.0", b"HTTP/2.0", b"HTTP/0.9")
    ),
    request().replace(b"Host: sidecar\r\n", b""),
]


def framed(random, body):
    """A body's headers and bytes: with a length, or in chunks that may have extensions and trailers."""
    if random.random() < 0.5:
        return [random.choice([b"Content-Length: %d", b"content-length:00%d"]) % len(body)], body
    sizes = [b"%x\r\n", b"%X\r\n", b"0%x;name=value\r\n"]
    chunks = [random.choice(sizes) % len(piece) + piece + b"\r\n" for piece in split(random, body)]
    ending = random.choice([END, b"0\r\nX-Trailer: 1\r\n\r\n"])
    return [random.choice([CHUNKED, b"transfer-encoding: Chunked"])], b"".join(chunks) + ending


def split(random, data):
    """Cuts fall mostly near line ends, where parsers change state."""
    places = [end.start() + random.randrange(-2, 3) for end in re.finditer(b"\n|$", data)]
    cuts = sorted(
        {0, len(data), *(max(0, at) for at in random.sample(places, min(len(places), random.randrange(6))))}
    )
    return [piece for start, end in pairwise(cuts) if (piece := data[start:end])]


def some_request(random):
    framing, body = framed(random, random.choice(BODIES))
    headers = framing + random.sample(HEADERS, random.randrange(4)) + (H2C if random.random() < 0.2 else [])
    random.shuffle(headers)
    method, path = random.choice([b"POST", b"PUT", b"GET"]), b"/%d?a=%%2F" % random.randrange(1000)
    return random.choice([b"", b"\r\n"]) + request(None, *headers, method=method, path=path) + body


def some_reply(random):
    framing, body = framed(random, random.choice(BODIES))
    status = random.choice([b"200 OK", b"429 Slow Down"])
    return response(None, *framing, *random.sample(HEADERS, random.randrange(4)), status=status) + body


def mutated(random, data):
    """One byte of the framing is dropped, doubled or replaced. `Host` is spared: only nginx reads it."""
    at = random.choice(
        [
            found.start()
            for found in re.finditer(rb"(?<!Host)(?<!Host:)[\r\n:; 0-9]|chunked|ength", data[:600])
        ]
    )
    return (
        data[:at]
        + random.choice([b"", data[at : at + 1] * 2, *(bytes([one]) for one in b" \t\r\n\0,;+1")])
        + data[at + 1 :]
    )


async def send(peer, pieces):
    for piece in pieces:
        if not peer.writer.is_closing():
            peer.send(piece)
            await asyncio.sleep(0.001)


def essence(message):
    headers = [line.partition(b":") for line in message.headers if line.lower().startswith(b"x-")]
    return message.first_line, [(name, value.strip()) for name, _, value in headers], message.body


class Stage:
    """Both proxies before one provider, which notes each whole request."""

    async def serve(self, reader, writer):
        peer = Peer(reader, writer)
        with suppress(asyncio.IncompleteReadError, ConnectionError, TimeoutError):
            while True:
                head = await peer.head()
                head.body = await peer.body(head)
                self.seen.append(essence(head))
                await send(peer, self.replies.pop(0) if self.replies else [response()])
        writer.close()

    async def play(self, port, pieces, replies=(), timeout=forwarding.TIMEOUT):
        """The requests that the provider got whole, and the replies that the caller did."""
        self.seen, self.replies, got = [], list(replies), []
        caller = Peer(*await asyncio.open_connection("127.0.0.1", port, limit=2**18))
        sending = asyncio.create_task(send(caller, pieces))
        with suppress(asyncio.IncompleteReadError, ConnectionError, TimeoutError):
            while True:
                got.append(await asyncio.wait_for(caller.message(), timeout))
        await sending
        caller.close()
        return self.seen, got


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def stage(running):
    made = Stage()
    made.seen, made.ours = [], running.port
    server = await asyncio.start_server(made.serve, "127.0.0.1", 0, limit=2**18)
    made.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    await running.replan(plan(made.url, sample_rate=0))
    with nginx(f"location / {{ proxy_pass {made.url}; proxy_http_version 1.1; }}") as made.theirs:
        yield made
    server.close()


@pytest.mark.parametrize("seed", range(40))
async def test_split_and_pipelined_messages_are_those_that_nginx_finds(stage, seed):
    random = Random(seed)
    requests = [some_request(random) for _ in range(random.randrange(1, 5))]
    pieces = split(random, b"".join(requests) + LAST)
    replies = [split(random, some_reply(random)) for _ in requests]
    seen, got = await stage.play(stage.ours, pieces, replies)
    seen_by_nginx, got_by_nginx = await stage.play(stage.theirs, pieces, replies)
    assert len(seen) == len(got) == len(requests) + 1
    assert [essence(one) for one in got] == [essence(one) for one in got_by_nginx]
    assert seen == seen_by_nginx


@pytest.mark.parametrize("seed", range(len(AMBIGUOUS)))
async def test_an_ambiguous_request_is_refused_and_nothing_after_it_is_read(stage, seed):
    random = Random(seed)
    good = some_request(random)
    seen, got = await stage.play(stage.ours, split(random, good + AMBIGUOUS[seed] + SMUGGLED))
    assert [one.status for one in got] == [200, 400]
    assert seen == (await stage.play(stage.theirs, [good + LAST]))[0][:1]


@pytest.mark.parametrize("seed", range(100))
async def test_a_damaged_request_is_read_as_nginx_reads_it_or_not_at_all(stage, seed):
    random = Random(seed)
    pieces = split(random, mutated(random, some_request(random)) + LAST)
    seen, _ = await stage.play(stage.ours, pieces, timeout=0.3)  # A length may have grown.
    if seen:
        assert seen == (await stage.play(stage.theirs, pieces))[0][: len(seen)]


@pytest.mark.parametrize(
    "reply",
    [
        response(None, CHUNKED, b"Content-Length: 5") + END,
        response(b"{}", b"Content-Length: 1"),
        response(None, b"Content-Length: -2"),
        response(None, b"Transfer-Encoding: gzip, chunked") + END,
        b"HTTP/1.1 2OO OK\r\n\r\n",
    ],
)
async def test_an_ambiguous_reply_is_a_502(stage, reply):
    """nginx is no oracle here: it lets some of these through."""
    _, got = await stage.play(stage.ours, [LAST], [split(Random(0), reply)])
    assert [one.status for one in got] == [502]


async def test_a_reply_too_many_reaches_nobody(stage):
    for port in (stage.ours, stage.theirs):
        _, got = await stage.play(port, [request() + LAST], [[response(b"one") + response(b"extra")]])
        assert [one.body for one in got] == [b"one", b"{}"]


async def test_the_documented_settings_let_a_stream_through_nginx_event_by_event(provider):
    [settings] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)
    async with forwarding.forwarder(plan(provider.url)) as sidecar:
        with nginx(
            f"location /stock {{ proxy_pass {sidecar.url}; }}" + settings.replace(":8080", f":{sidecar.port}")
        ) as port:
            arrived = {}
            for path, timeout in ((b"/stock", 0.3), (forwarding.CHAT, forwarding.TIMEOUT)):
                caller = Peer(*await asyncio.open_connection("127.0.0.1", port))
                caller.send(request(path=path))
                await provider.answer(STREAM_HEAD + chunk(b"data: first\n\n"))
                with suppress(TimeoutError):
                    arrived[path] = await asyncio.wait_for(caller.reader.readuntil(b"first"), timeout)
                caller.close()
    assert list(arrived) == [forwarding.CHAT]
