import re
import time

import pytest

from saidwhy.proxy.exchange import Outcome, header
from saidwhy.proxy.forwarding.plan import RoutePlan
from support.forwarding import pass_through, plan, request, response

pytestmark = pytest.mark.asyncio(loop_scope="module")

ALWAYS, NEVER = b"X-Saidwhy-Audit: always", b"x-saidwhy-audit: Never"
REPLAY = b"X-Saidwhy-Replay: 1"


async def test_an_exchange_holds_what_crossed_the_wire(forwarder, provider):
    headers = (b"Authorization: Bearer k", b"X-Request-Id: r1", b"X-Saidwhy-Tags: a=1, b = x=y,,flag,c=\xff")
    sent = request(b"asked", *headers, path=b"/v1/chat/completions?key=k")
    seen, _ = await pass_through(forwarder, provider, sent, response(b"said", b"Content-Type: text/x"))
    await forwarder.endings()
    [exchange] = forwarder.exchanges
    assert seen.headers[1:-1] == list(headers[:2])
    assert exchange.request_headers == (
        ("Authorization", "Bearer k"),
        ("X-Request-Id", "r1"),
        ("Content-Length", "5"),
    )
    assert header(exchange.response_headers, "content-type") == "text/x"
    assert (exchange.path, exchange.route) == ("/v1/chat/completions?key=k", "default")
    assert (exchange.trigger, exchange.probability) == ("sampled", 1.0)
    assert exchange.tags == {"a": "1", "b": "x=y", "flag": "", "c": "?"}
    assert re.fullmatch("[0-9a-f]{32}", exchange.id)
    assert exchange.received == pytest.approx(time.time(), abs=60)


@pytest.mark.parametrize(
    ("settings", "sent", "ending", "override"),
    [
        ({"sample_rate": 0}, request(), Outcome.NOT_SAMPLED, None),
        ({"sample_rate": 0}, request(b"{}", ALWAYS), "forced", "always"),
        ({"sample_rate": 0, "keep_everything": True}, request(), "kept", None),
        ({"keep_everything": True}, request(b"{}", NEVER), Outcome.OPTED_OUT, "never"),
        ({}, request(b"{}", REPLAY, ALWAYS), Outcome.REPLAY, None),
        ({}, request(b"{}", ALWAYS, path=b"/v1/embeddings?/chat/completions"), Outcome.UNKNOWN_API, None),
        ({}, request(None, method=b"GET"), Outcome.UNKNOWN_API, None),
        ({"trust_headers": False}, request(b"{}", NEVER, REPLAY), "sampled", None),
        ({"trust_headers": False, "sample_rate": 0}, request(b"{}", ALWAYS), Outcome.NOT_SAMPLED, None),
        ({"max_body": 2}, request(b"{}"), "sampled", None),
        ({"max_body": 2}, request(b"{ }"), Outcome.TOO_LARGE, None),
        ({"max_body": 1, "sample_rate": 0, "keep_everything": True}, request(b""), Outcome.NOT_KEPT, None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_the_draw(forwarder, provider, settings, sent, ending, override):
    await forwarder.replan(plan(provider.url, **settings))
    await pass_through(forwarder, provider, sent, response())
    endings = await forwarder.endings()
    if isinstance(ending, Outcome):
        assert endings == {ending: 1}
    else:
        [exchange] = forwarder.exchanges
        assert (exchange.trigger, exchange.probability) == (ending, 1.0 if ending == "sampled" else None)
    assert forwarder.counted("overrides") == ({("default", override): 1} if override else {})


async def test_the_rate_is_the_share_that_is_drawn(forwarder, provider):
    await forwarder.replan(plan(provider.url, sample_rate=0.25))
    caller = await forwarder.call()
    for _ in range(400):
        caller.send(request())
        await provider.answer(response())
        await caller.message()
    assert 50 < (await forwarder.endings(400))["exchange"] < 150  # Nearly six standard deviations.


@pytest.mark.parametrize("trusted", [True, False])
async def test_our_headers_are_removed_but_a_trusted_replay_keeps_its_mark(forwarder, provider, trusted):
    await forwarder.replan(plan(provider.url, trust_headers=trusted))
    ours = (ALWAYS, REPLAY, b"X-Saidwhy-Route: default", b"X-Saidwhy-Tags: a=1")
    seen, _ = await pass_through(forwarder, provider, request(None, *ours), response())
    assert seen.headers[1:] == ([REPLAY] if trusted else [])
    await forwarder.endings()
    assert [exchange.tags for exchange in forwarder.exchanges] == ([] if trusted else [{}])


def routes(url):
    return (
        RoutePlan("named", url + "/named", 1, named_only=True),
        RoutePlan("both", url + "/both", 1, path="/a", headers={"x-team": "red"}),
        RoutePlan("path", url + "/path", 1, path="/a"),
    )


@pytest.mark.parametrize(
    ("path", "headers", "trusted", "route"),
    [
        (b"/a/b", [b"X-Team: red"], True, "both"),
        (b"/a/b", [b"X-Team: Red"], True, "path"),
        (b"/b", [b"X-Team: red"], True, "default"),
        (b"/a/b", [b"X-Saidwhy-Route: named"], True, "named"),
        (b"/a/b", [b"X-Saidwhy-Route: named"], False, "path"),
    ],
)
async def test_the_first_route_that_matches_wins(forwarder, provider, path, headers, trusted, route):
    await forwarder.replan(plan(provider.url + "/default", *routes(provider.url), trust_headers=trusted))
    seen, _ = await pass_through(forwarder, provider, request(b"{}", *headers, path=path), response())
    assert seen.first_line.split()[1] == b"/" + route.encode() + path
    await forwarder.endings()
    assert forwarder.counted("requests") == {(route, 200): 1}
    assert forwarder.counted("overrides") == ({("named", "route"): 1} if route == "named" else {})


async def test_an_unknown_route_is_ignored_where_there_is_one_provider(forwarder, provider):
    typo = request(b"{}", b"X-Saidwhy-Route: nmaed")
    assert (await pass_through(forwarder, provider, typo, response()))[1].status == 200


@pytest.mark.parametrize(
    ("path", "team", "route"),
    [(b"/a", b"red", "tied"), (b"/a", b"blue", "wide"), (b"/b", b"red", "default")],
)
async def test_a_name_is_no_way_round_a_match(forwarder, provider, path, team, route):
    wide = RoutePlan("wide", provider.url, 1, path="/a")
    tied = RoutePlan("tied", provider.url, 1, path="/a", headers={"x-team": "red"})
    await forwarder.replan(plan(provider.url, wide, tied))
    sent = request(b"{}", b"X-Saidwhy-Route: tied", b"X-Team: " + team, path=path + b"/chat/completions")
    await pass_through(forwarder, provider, sent, response())
    await forwarder.endings()
    assert [exchange.route for exchange in forwarder.exchanges] == [route]


@pytest.mark.parametrize("name", [b"nmaed", b"both"])
async def test_a_name_that_cannot_be_obeyed_never_picks_another_provider(forwarder, provider, name):
    await forwarder.replan(plan(provider.url, *routes(provider.url)))
    got = await (await forwarder.call(request(b"{}", b"X-Saidwhy-Route: " + name))).message()
    assert (got.status, b"unknown_route" in got.body) == (400, True)


async def test_a_new_plan_leaves_open_streams_alone(forwarder, provider):
    caller = await forwarder.call(request())
    peer, _ = await provider.next()
    forwarder.link.send(plan(None))
    got = await (await forwarder.call(request())).message()
    assert (got.status, b"no_route" in got.body) == (404, True)
    peer.send(response(b"still here"))
    assert (await caller.message()).body == b"still here"
    assert await forwarder.endings(2) == {"exchange": 1, Outcome.UNKNOWN_API: 1}


async def test_copies_of_open_streams_are_bounded_in_total_and_freed(forwarder, provider):
    body = bytes(7 * 2**20)
    streams = []
    for _ in range(10):
        caller = await forwarder.call(request(body))
        streams.append((caller, (await provider.next())[0]))
    for caller, peer in streams:
        peer.send(response(b"ok", b"Connection: close"))
        assert (await caller.message()).body == b"ok"
    assert await forwarder.endings(10) == {"exchange": 9, Outcome.QUEUE_FULL: 1}
    await pass_through(forwarder, provider, request(body), response())
    assert (await forwarder.endings(11))["exchange"] == 10


async def test_a_stalled_supervisor_costs_audits_and_never_traffic(forwarder, provider):
    forwarder.listening.clear()
    for _ in range(13):
        _, got = await pass_through(forwarder, provider, request(bytes(7 * 2**20)), response())
        assert got.status == 200
    forwarder.listening.set()
    endings = await forwarder.endings(13)
    assert set(endings) == {"exchange", Outcome.QUEUE_FULL}
    assert endings["exchange"] <= 11
