import asyncio

import pytest

from support.forwarding import pass_through, plan, request, response

pytestmark = pytest.mark.asyncio(loop_scope="module")

ODD = [
    b"X-Twice: 1",
    b"X-Unknown: a, b",
    b"x-twice: 2",
    b"X-Empty: ",
    b"content-LANGUAGE: en",
    b"X-Long: " + b"k" * 9000,
    b"X-UTF-8: caf\xc3\xa9",
    b"X-Latin-1: caf\xe9",
    b"Retry-After: 7",
    b"Set-Cookie: a=1; Path=/",
    b"Set-Cookie: b=2",
]
HOP_BY_HOP = [
    b"Connection: keep-alive, X-This-Hop",
    b"X-This-Hop: 1",
    b"Keep-Alive: timeout=9",
    b"Proxy-Authorization: Basic eDp5",
    b"TE: trailers",
]


async def test_headers_pass_whole_in_order_and_none_is_added(forwarder, provider):
    headers = [*ODD, *HOP_BY_HOP]
    seen, got = await pass_through(forwarder, provider, request(b"{}", *headers), response(b"{}", *headers))
    assert seen.headers == [b"Host: 127.0.0.1:%d" % provider.port, *ODD, b"Content-Length: 2"]
    assert got.headers == [*ODD, b"Content-Length: 2"]


@pytest.mark.parametrize("name", [b"X-Same", b"X-%b%%d%", b"X-" + b"n" * 3000], ids=["plain", "%", "long"])
async def test_heads_with_the_same_names_keep_their_own_values(forwarder, provider, name):
    for value in (b"first", b"%b %(x)s 100%", b""):
        line = name + b": " + value
        headers = [b"TE: " + value, line]
        seen, got = await pass_through(forwarder, provider, request(b"", *headers), response(b"", *headers))
        assert seen.headers[1:-1] == got.headers[:-1] == [line]


@pytest.mark.parametrize("method", [b"GET", b"POST", b"DELETE", b"PUT", b"OPTIONS"])
async def test_a_bare_request_gains_only_its_host(forwarder, provider, method):
    seen, _ = await pass_through(forwarder, provider, request(None, method=method), response())
    assert (seen.first_line.split()[0], len(seen.headers)) == (method, 1)


async def test_a_length_that_is_named_as_hop_by_hop_cannot_unframe_a_body(forwarder, provider):
    named = b"Connection: Content-Length"
    seen, got = await pass_through(forwarder, provider, request(b"in", named), response(b"out", named))
    assert (seen.body, got.body) == (b"in", b"out")


async def test_no_cookie_is_remembered_and_no_redirect_followed(forwarder, provider):
    moved = response(b"", b"Location: /elsewhere", b"Set-Cookie: a=1", status=b"307 Temporary Redirect")
    _, got = await pass_through(forwarder, provider, request(), moved)
    assert (got.status, got.header(b"location")) == (307, b"/elsewhere")
    seen, _ = await pass_through(forwarder, provider, request(b"second"), response())
    assert (seen.body, seen.header(b"cookie")) == (b"second", None)


@pytest.mark.parametrize(
    "path",
    [
        b"/a%3A0%2Fb/../c%7E?x=%2F&y=a+b&y=%20",
        b"//other.example/x",
        b"/@other.example",
        b"/x?",
        b"/x?a[]=|&%zz#part",
        b"/x?q=" + b"a" * 20_000,
    ],
    ids=lambda path: path[:20],
)
async def test_paths_and_queries_stay_as_sent(forwarder, provider, path):
    seen, _ = await pass_through(forwarder, provider, request(path=path), response())
    assert seen.first_line == b"POST %b HTTP/1.1" % path


async def test_the_path_joins_the_upstream(forwarder, provider):
    await forwarder.replan(plan(provider.url + "/api/v4/"))
    seen, _ = await pass_through(forwarder, provider, request(), response())
    assert seen.first_line == b"POST /api/v4/chat/completions HTTP/1.1"


async def test_a_whole_url_as_the_target_does_not_choose_the_host(forwarder, provider):
    seen, _ = await pass_through(
        forwarder, provider, request(path=b"http://127.0.0.1:%d/x?y=1" % forwarder.port), response()
    )
    assert seen.first_line == b"POST /x?y=1 HTTP/1.1"


TWICE = [b"User-Agent: app/1", b"Content-Type: text/a", b"user-agent: sdk/2", b"content-type: text/b"]


@pytest.mark.parametrize("first_read", [None, 30, 95], ids=["whole", "cut before", "cut after"])
async def test_a_second_user_agent_or_content_type_passes(forwarder, provider, first_read):
    """Google's client has sent two of the first, and any client does when a name is set in another case."""
    caller = await forwarder.call()
    for headers in ([], [*TWICE, *ODD], []):
        body = b"x" * 2**18
        sent = request(body, *headers)
        caller.send(sent[:first_read])
        if first_read:
            await asyncio.sleep(0.02)
            caller.send(sent[first_read:])
        seen = await provider.answer(response())
        assert (seen.headers[1:-1], seen.body == body) == (headers, True)
        assert (await caller.message()).status == 200


async def test_the_stated_number_of_headers_passes(forwarder, provider):
    many = [b"X-%d: 1" % number for number in range(254)]
    seen, got = await pass_through(forwarder, provider, request(b"{}", *many), response(b"{}", *many))
    assert seen.headers[1:-1] == got.headers[:-1] == many


async def test_so_does_the_stated_length_however_it_is_split(forwarder, provider):
    long = [b"X-%d: " % number + b"k" * 65_000 for number in range(3)]
    sent = request(b"{}", *long, path=b"/" + b"p" * 65_000)
    caller = await forwarder.call()
    for start in range(0, len(sent), 9000):
        caller.send(sent[start : start + 9000])
        await asyncio.sleep(0.001)
    assert (await provider.answer(response(b"{}", *long))).headers[1:-1] == long
    assert (await caller.message()).headers[:-1] == long


async def test_a_reply_with_bare_line_feeds_is_written_properly(forwarder, provider):
    _, got = await pass_through(forwarder, provider, request(), b"HTTP/1.1 200 OK\nContent-Length: 2\n\n{}")
    assert (got.headers, got.body) == ([b"Content-Length: 2"], b"{}")
