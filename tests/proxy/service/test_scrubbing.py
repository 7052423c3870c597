"""What leaves our memory holds no key, however it travelled, and is audited as the original would be."""

import gzip
import json
import re
from dataclasses import replace

import pytest

from saidwhy.proxy.audit.parsed_exchange import from_exchange
from saidwhy.proxy.exchange import Exchange
from saidwhy.proxy.service.job_fields import from_fields, to_fields
from saidwhy.proxy.service.scrubbing import scrubbed
from support.dialects import CHAT, DIALECTS, Said

KEY, LIMIT = "sk-0-the-callers-own-secret-key", 2**20
GZIP = ("Content-Encoding", "gzip")


def exchange(dialect, text, headers=(), **fields):
    path, body = dialect.request(("user", text), stream=True)
    sent = (("Authorization", f"Bearer {KEY}"), GZIP, *headers)
    request, reply = json.dumps(body | fields).encode(), dialect.stream(Said(text, reasoning=text))
    return Exchange(
        "a", 1.0, "r", "sampled", 0.5, path, sent, gzip.compress(request), (GZIP,), gzip.compress(reply)
    )


def held(job):
    return repr(to_fields(scrubbed(job, LIMIT)))


@pytest.mark.parametrize("dialect", DIALECTS, ids=repr)
def test_a_key_is_cut_from_compressed_bodies_and_from_a_stream_that_splits_it(dialect):
    job = exchange(dialect, f"The key is {KEY}.")
    assert held(job).count("The key is [redacted].") >= 2 and "secret" not in held(job)


@pytest.mark.parametrize("dialect", DIALECTS, ids=repr)
def test_it_is_read_as_the_original_is(dialect):
    job = exchange(dialect, "Gr\xfc\xdfe ", seed=10**30, user="\ud800")
    job = replace(job, tags={"stray": "\udcff"})
    before, after = (from_exchange(one, LIMIT) for one in (job, from_fields(to_fields(scrubbed(job, LIMIT)))))
    assert (after.prompt, after.reply, after.usage, after.about, after.obstacle) == (
        before.prompt, before.reply, before.usage, before.about, None
    )  # fmt: skip


def test_a_key_is_cut_wherever_else_a_caller_puts_it():
    headers = (("X-Request-Id", KEY), ("Cookie", "session=secret"))
    job = exchange(CHAT, KEY, headers, model=KEY, api_key="another-secret", **{KEY: 1})
    escaped = gzip.decompress(job.request_body).replace(b"sk-", rb"\u0073k-")
    job = replace(
        job, request_body=gzip.compress(escaped), tags={KEY: KEY}, path=f"/{KEY}{job.path}?key={KEY}"
    )
    assert "secret" not in held(job)


def test_a_schema_keeps_a_field_that_is_named_like_a_credential():
    schema = {"type": "object", "properties": {"key": {"type": "string"}}}
    job = scrubbed(exchange(CHAT, "Hello", format=schema, responseSchema=schema), LIMIT)
    assert not job.redacted and json.loads(job.request_body)["responseSchema"] == schema


def test_only_a_change_by_redaction_bars_replays():
    job = exchange(CHAT, f"Card 4242424242424242, key {KEY}", model="m-20260101")
    spared, changed = (scrubbed(job, LIMIT, [re.compile(pattern)]) for pattern in (r"2026\d+", r"4\d{15}"))
    assert (spared.redacted, spared.obstacle) == (True, None)
    assert changed.obstacle.reason == "request_redacted" and "4242" not in repr(to_fields(changed))


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({"request_body": b"{"}, "unreadable"),
        ({"response_body": b"\x1f\x8b", "caller_left": True}, "caller_left"),
    ],
)
def test_what_cannot_be_read_cannot_be_searched_and_does_not_leave(changes, outcome):
    assert scrubbed(replace(exchange(CHAT, "Hello"), **changes), LIMIT) == outcome
