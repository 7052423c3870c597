import pickle

import pytest

from saidwhy.proxy.live import digest
from support.forwarding import CHAT, STREAM_HEAD, pass_through, plan, request, response, until

pytestmark = pytest.mark.asyncio(loop_scope="module")


def seen(forwarder, what):
    return [one for report in forwarder.live for load in report.loads.values() for one in getattr(load, what)]


@pytest.mark.parametrize(
    ("key", "query"),
    [
        (b"Authorization: Bearer secret", b""),
        (b"X-Api-Key: secret", b""),
        (b"api-key: secret", b""),
        (b"x-goog-api-key: secret", b""),
        (b"Accept: */*", b"?alt=sse&key=secret"),
    ],
)
async def test_limits_of_unsampled_replies_are_reported_under_a_digest(forwarder, provider, key, query):
    await forwarder.replan(plan(provider.url, sample_rate=0))
    reply = response(b"{}", b"X-RateLimit-Remaining: 7", b"Set-Cookie: secret")
    await pass_through(forwarder, provider, request(b"{}", key, path=CHAT + query), reply)
    await until(lambda: seen(forwarder, "served"))
    [limit_report] = seen(forwarder, "limit_reports")
    assert (limit_report.key, limit_report.headers) == (digest("secret"), (("x-ratelimit-remaining", "7"),))
    assert b"secret" not in pickle.dumps(forwarder.live)


async def test_a_429_is_reported_with_no_headers_and_is_no_latency(forwarder, provider):
    await pass_through(forwarder, provider, request(), response(status=b"429 Too Many Requests"))
    await until(lambda: seen(forwarder, "limit_reports"))
    assert (seen(forwarder, "limit_reports")[0].refused, seen(forwarder, "served")) == (True, [])


async def test_a_stream_is_in_flight_and_its_limits_are_known_before_it_ends(forwarder, provider):
    caller = await forwarder.call(request())
    peer, _ = await provider.next()
    peer.send(STREAM_HEAD[:-2] + b"anthropic-ratelimit-requests-remaining: 1\r\n\r\n")
    await until(lambda: seen(forwarder, "limit_reports"))
    assert forwarder.live[-1].loads["default"].open == 1
    caller.close()
    await until(lambda: not any(load.open for load in forwarder.live[-1].loads.values()))
