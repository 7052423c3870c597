import asyncio
import json
import socket

import pytest

from saidwhy.proxy.exchange import Outcome
from support.forwarding import pass_through, plan, request, response

pytestmark = pytest.mark.asyncio(loop_scope="module")

KEY = b"sk-secret"
KEYED = request(b"{}", b"Authorization: Bearer " + KEY, path=b"/v1/chat/completions?key=" + KEY)


def error_in(got, status):
    """Each fixture also checks, as it ends, that the forwarder logged nothing."""
    assert (got.status, got.header(b"content-type")) == (status, b"application/json")
    assert KEY not in got.body
    return json.loads(got.body)["error"]


async def test_an_unreachable_provider_is_a_502_that_says_so(forwarder):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unheard.getsockname()[1]}"
        await forwarder.replan(plan(f"http://user:{KEY.decode()}@{host}/{KEY.decode()}"))
        error = error_in(await (await forwarder.call(KEYED)).message(), 502)
    assert error["message"] == f"saidwhy: the upstream provider at {host} is unreachable: connection refused."
    assert await forwarder.endings() == {Outcome.PROVIDER_ERROR: 1}
    assert forwarder.counted("errors") == {("default", "unreachable"): 1}
    assert forwarder.counted("requests") == {("default", 502): 1}


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (b"", "without answering"),
        (b"HTTP/1.1 200 OK\r\nX-Key: " + KEY, "without answering"),
        (b"bad key " + KEY + b"\r\n\r\n", "not valid HTTP"),
    ],
)
async def test_a_broken_answer_is_a_502_that_does_not_quote_it(forwarder, provider, answer, said):
    caller = await forwarder.call(KEYED)
    peer, _ = await provider.next()
    peer.send(answer)
    peer.close()
    assert said in error_in(await caller.message(), 502)["message"]


@pytest.mark.parametrize(
    "sent",
    [
        request(b"{}", b"Authorization : Bearer " + KEY),
        request(b"{}", b"X-Api-Key: " + KEY + b"\x01"),
        request(b"{}", b"X-Api-Key: " + KEY * 8000),
        request(path=b"/x?key=" + KEY + b" y"),
        request(b"{}", b"User-Agent: a", b"User-Agent: b", b"Content-Length: 1"),
        request(b"{}", b"Host: " + KEY),
        request(None, method=b"CONNECT", path=b"provider.invalid:443"),
        request(None, method=b"OPTIONS", path=b"*"),
    ],
    ids=[
        "header name",
        "header value",
        "huge header",
        "target",
        "two lengths",
        "two hosts",
        "CONNECT",
        "asterisk",
    ],
)
async def test_a_malformed_request_is_a_400_that_does_not_quote_it(forwarder, provider, sent):
    assert error_in(await (await forwarder.call(sent)).message(), 400)["code"] == "malformed_request"
    assert await forwarder.endings() == {Outcome.UNKNOWN_API: 1}
    assert not provider.peers


async def test_a_401_that_echoes_the_key_goes_to_the_caller_alone(forwarder, provider):
    _, got = await pass_through(forwarder, provider, KEYED, response(KEY, status=b"401 Unauthorized"))
    assert (got.status, got.body) == (401, KEY)
    assert await forwarder.endings() == {Outcome.PROVIDER_ERROR: 1}
    assert KEY.decode() not in repr(forwarder.reports)


async def test_a_provider_that_does_not_speak_tls_is_named_as_such(forwarder):
    async with await asyncio.start_server(lambda _, writer: writer.write(response()), "127.0.0.1") as plain:
        await forwarder.replan(plan(f"https://127.0.0.1:{plain.sockets[0].getsockname()[1]}"))
        error = error_in(await (await forwarder.call(KEYED)).message(), 502)
    assert (error["code"], error["message"].endswith("failed the TLS handshake.")) == ("tls", True)


@pytest.mark.parametrize(
    ("start", "filler"),
    [
        (b"GET /", b"a"),
        (b"GET / HTTP/1.1\r\nX-Endless: ", b"a"),
        (b"GET / HTTP/1.1\r\n", b"A: 1\r\n"),
        (b"GET / HTTP/1.1\r\n", b"TE: 1\r\n"),
        (request(None, b"Transfer-Encoding: chunked") + b"0\r\nX-Trailer: ", b"a"),
        (request(None, b"Transfer-Encoding: chunked") + b"1;", b"a"),
        (b"", b"\r\n"),
    ],
    ids=["target", "value", "headers", "dropped headers", "trailer", "chunk extension", "blank lines"],
)
async def test_what_never_ends_is_refused_before_it_fills_memory(forwarder, start, filler):
    caller = await forwarder.call(start + filler * 2**20)
    assert error_in(await caller.message(), 400)["code"] == "malformed_request"
