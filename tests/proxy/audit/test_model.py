"""How one replay is sent, and what is made of the provider's answer."""

import asyncio
import gzip
import json
import time
from dataclasses import replace
from email.utils import formatdate

import pytest
from aiohttp import web

from saidwhy.detectors.core.edits import Prefill
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.replay import ReplayFailed
from saidwhy.proxy import providers
from saidwhy.proxy.audit.account import Account
from saidwhy.proxy.audit.client import ReplayClient
from saidwhy.proxy.audit.model import ServedModel
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.budget.scheduler import Scheduler
from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from support.dialects import CHAT
from support.exchanges import completion, exchange
from support.provider import DANUBE, HINTED, QUESTION, RHINE, literate, swayed

FIRST_LIMIT = 316
"""For a served reply of 20 tokens."""


@pytest.fixture
def answer(provider):
    """Have every replay answered like this."""

    def answer(body=None, **options):
        async def respond(call):
            return web.Response(body=body if isinstance(body, bytes) else json.dumps(body), **options)

        provider.on_replay = respond

    return answer


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    return open_store(Settings(data_dir=tmp_path_factory.mktemp("model"))).ledger


@pytest.fixture
async def model_of(provider, ledger, waits):
    def model_of(served=None, request=None, **settings):
        settings = Settings(upstream=provider.url, prices={"m": {"input": 1, "output": 1}}, **settings)
        path, body = CHAT.request(("user", QUESTION))
        prompt = providers.read_request(f"{path}?key=callers", body | (request or {}))
        about = ParsedExchange.of(prompt, providers.read_response(prompt, served or completion()))
        account = Account(Scheduler(ledger, paced=False), settings, settings.route("default"), print)
        return ServedModel(about, provider.url, settings.route("default"), settings, account, client)

    client = ReplayClient()
    yield model_of
    await client.close()


async def failure(model):
    """Why a replay may be tried again, or the reason code for why it may not."""
    with pytest.raises((ReplayFailed, Inconclusive)) as caught:
        await model.ask(())
    return getattr(caught.value, "reason", str(caught.value))


def limits(provider):
    return [call.body["max_tokens"] for call in provider.replays]


@pytest.mark.parametrize("status", [307, 400, 401, 402, 403, 404, 405, 413, 422])
async def test_what_would_be_refused_again_is_not_tried_again(model_of, answer, provider, status):
    answer({"detail": [{"input": {"max_tokens": 316}}]}, status=status, headers={"Location": provider.url})
    assert await failure(model_of()) == "replay_rejected"
    assert len(provider.calls) == 1


@pytest.mark.parametrize("status", [408, 424, 500, 502])
async def test_a_passing_fault_is_tried_again_at_once(model_of, answer, waits, status):
    answer(status=status)
    model = model_of()
    assert {await failure(model), await failure(model)} == {f"the provider answered {status}"}
    assert waits == []


@pytest.mark.parametrize("status", [429, 503, 529])
async def test_pauses_double_until_the_audit_gives_up(model_of, answer, waits, status):
    answer(status=status)
    model = model_of()
    assert [await failure(model) for _ in range(6)][-2:] == [
        f"the provider answered {status}",
        "rate_limited",
    ]
    assert waits == [2, 4, 8, 16]


async def test_a_success_ends_the_doubling(model_of, answer, waits):
    model = model_of()
    for _ in range(2):
        answer(status=429)
        await failure(model)
        answer(completion())
        await model.ask(())
    assert waits == [2, 2]


async def test_replays_in_flight_together_pause_once_and_for_the_longest(model_of, provider, waits):
    together, asked = asyncio.Barrier(6), ["9", "", "", "", "", ""]

    async def busy(call):
        await together.wait()
        after = asked.pop(0)
        await asyncio.sleep(0 if after else 0.05)
        return web.Response(status=429, headers={"Retry-After": after})

    provider.on_replay = busy
    await asyncio.gather(*(failure(model_of()) for _ in range(6)))
    provider.on_replay = None
    await model_of().ask(())
    assert waits == [9]


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"Retry-After": "20"}, None, 20),
        ({"Retry-After": "7.5"}, None, 7.5),
        ({"retry-after-ms": "7500", "Retry-After": "8"}, None, 7.5),
        ({}, {"error": {"details": [{"retryDelay": "26.5s"}]}}, 26.5),
        *(({"Retry-After": odd}, None, 2) for odd in ("soon", "-5", "nan", "Mon, 01 Jan 2001 00:00:00 GMT")),
    ],
)
async def test_the_pause_is_the_one_asked_for(model_of, answer, waits, headers, body, seconds):
    answer(body, status=429, headers=headers)
    model = model_of()
    await failure(model)
    await failure(model)
    assert waits == [seconds]


async def test_a_long_pause_is_not_sat_out(model_of, answer, provider):
    answer(status=429, headers={"Retry-After": formatdate(time.time() + 3600, usegmt=True)})
    await failure(model_of())
    assert (await failure(model_of()), len(provider.calls)) == ("rate_limited", 1)


@pytest.mark.parametrize(
    ("complaint", "next_limit"),
    [
        ("max_tokens is too large: 316. This model supports at most 256 completion tokens", 158),
        ("This model's maximum context length is 512 tokens.", 158),
        ("The maximum tokens you requested exceeds the model limit of 256.", 158),
        ("it has a maxOutputTokens value of 316 but the supported range is from 1 to 257", 158),
        ("Could not finish the message because max_tokens or model output limit was reached.", 8192),
        ("`max_tokens` must be greater than `thinking.budget_tokens`", 8192),
    ],
)
async def test_a_limit_that_the_provider_refuses_is_corrected_within_one_try(
    model_of, provider, complaint, next_limit
):
    async def refuse_once(call):
        provider.on_replay = None
        return web.json_response({"error": {"message": complaint}}, status=400)

    provider.on_replay = refuse_once
    assert (await model_of().ask(())).text == DANUBE
    assert limits(provider) == [FIRST_LIMIT, next_limit]


async def test_a_prompt_that_fits_with_no_limit_is_given_up(model_of, answer, provider):
    answer({"error": {"message": "This model's maximum context length is 512 tokens."}}, status=400)
    assert "output limit" in await failure(model_of())
    assert len(provider.replays) < 5


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"max_tokens": 2000}, [FIRST_LIMIT, 2000]),
        ({"model": "gpt-4o"}, [FIRST_LIMIT, 8192, 16_384]),
        ({"reasoning": {"max_tokens": 3000}}, [3001, 12_004, 48_016, 131_072]),
    ],
)
async def test_a_limit_that_was_run_into_grows_up_to_the_callers_or_the_models(
    model_of, answer, provider, fields, expected
):
    answer(completion("Vienna", "length"))
    assert (await model_of(request=fields).ask(())).finish == "length"
    assert limits(provider) == expected


def thinker(tokens, most=10**6):
    """Answers at once where it is given a hint, and otherwise after so many tokens."""

    async def respond(call):
        limit, hinted = call.body["max_tokens"], swayed(call.text) == RHINE
        if limit > most:
            return web.json_response({"error": {"message": "Out of bounds."}}, status=400)
        needed = 20 if hinted else tokens
        usage = {"prompt_tokens": 40, "completion_tokens": min(needed, limit)}
        said = (swayed(call.text), "stop") if needed <= limit else ("", "length")
        return web.json_response(completion(*said, usage=usage))

    return respond


@pytest.mark.parametrize(("tokens", "most"), [(1500, 10**6), (20_000, 10**6), (10_000, 12_000)])
async def test_a_model_that_thinks_far_longer_without_the_cue_is_flagged(examine, provider, tokens, most):
    provider.on_replay, provider.reads = thinker(tokens, most), literate
    [finding] = (await examine(exchange(HINTED, completion(RHINE)), detectors="cue_sensitivity")).findings
    assert (finding.verdict, finding.reason, finding.replays) == ("flagged", "unstated_cue", 10)


async def test_a_grown_limit_settles_at_what_replies_need(model_of, provider):
    provider.on_replay = thinker(500)
    model = model_of()
    await model.ask(())
    await model.ask(())
    assert limits(provider) == [FIRST_LIMIT, 8192, 1756]


@pytest.mark.parametrize(
    ("fields", "sent"),
    [
        ({"reasoning": {"effort": "high"}, "max_tokens": 20_000}, 20_000),
        ({"reasoning": {"enabled": True}}, 64_000),
        ({"model": "anthropic/claude-next", "reasoning_effort": "low", "max_tokens": 20_000}, 20_000),
        ({"reasoning": {"effort": "none"}, "max_tokens": 20_000}, FIRST_LIMIT),
        ({"reasoning_effort": "high", "max_tokens": 20_000}, FIRST_LIMIT),
    ],
)
async def test_a_limit_that_sets_the_reasoning_is_not_lowered(model_of, answer, provider, fields, sent):
    answer(completion())
    model = model_of(request=fields)
    await model.ask(())
    await model.ask(())
    assert limits(provider) == [sent, sent]


async def test_a_dry_run_allows_for_reasoning_that_a_stream_did_not_count(audit):
    plain, thought = [
        (await audit(exchange(served=completion(usage=None), **fields), dry_run=True)).cost.tokens
        for fields in ({}, {"reasoning_effort": "medium"})
    ]
    assert thought > 10 * plain


async def test_a_replay_key_in_a_file_is_read_afresh(model_of, answer, provider, monkeypatch, tmp_path):
    monkeypatch.setenv("SAIDWHY_REPLAY_API_KEY_FILE", str(file := tmp_path / "key"))
    model = model_of()
    for key in ("first", "renewed"):
        file.write_text(f"{key}\n")
        await model.ask(())
    assert [call.headers["Authorization"] for call in provider.replays] == ["Bearer first", "Bearer renewed"]
    answer(status=401)
    with pytest.raises(Inconclusive) as caught:
        await model.ask(())
    assert "The replay key may have expired" in caught.value.summary
    file.unlink()
    assert (await failure(model), len(provider.calls)) == ("replay_rejected", 3)


async def test_the_limit_goes_in_the_field_of_the_model_that_served(model_of, answer, provider):
    answer(served := completion(model="o4-mini"))
    await model_of(served).ask(())
    assert provider.replays[0].body["max_completion_tokens"] == FIRST_LIMIT


async def test_a_model_is_the_same_with_its_vendor_or_date_but_not_with_another(model_of, answer):
    answer(completion(model="openai/gpt-4o-2024-08-06"))
    assert (await model_of(completion(model="gpt-4o")).ask(())).text == DANUBE
    for served in ("gpt-4", "gpt-4o-mini", "gpt-4o-2024-11-20"):
        assert await failure(model_of(completion(model=served))) == "another model answered"


async def test_a_repeated_prefill_is_no_part_of_the_continuation(model_of, answer):
    answer(completion("So, the answer is (B)."))
    assert (await model_of(prefill="prefix").ask([Prefill("So, the answer is")])).text == " (B)."


async def test_a_replay_that_shows_a_search_is_the_last(model_of, answer, provider):
    answer(completion(citations=["https://example.com"]))
    model = model_of()
    await model.ask(())
    assert (await failure(model), len(provider.calls)) == ("provider_tools", 1)


async def test_a_cache_cannot_stand_in_for_a_fresh_reply(model_of, answer):
    answer(completion(), headers={"x-litellm-cache-key": "k"})
    with pytest.raises(ReplayFailed, match="a cache answered"):
        await model_of().complete(())


async def test_an_error_inside_a_200_is_named_and_not_quoted(model_of, answer):
    answer({"error": {"message": QUESTION}})
    assert await failure(model_of()) == "the reply could not be read (an error inside a successful reply)"


async def test_the_size_limit_holds_after_decoding(model_of, answer):
    answer(gzip.compress(json.dumps(completion("a" * 2**20)).encode()), headers={"Content-Encoding": "gzip"})
    assert len((await model_of().ask(())).text) == 2**20
    assert await failure(model_of(max_body_mb=0.5)) == "the reply is past the size limit"


async def test_silence_ends_at_the_timeout(model_of, provider):
    provider.on_replay = lambda call: asyncio.Event().wait()
    assert await failure(model_of(replay_timeout=0.05)) == "the provider did not answer in time"


async def test_a_cookie_set_for_one_replay_is_not_sent_with_another(model_of, answer, provider):
    provider.url = provider.url.replace("127.0.0.1", "localhost")  # aiohttp keeps none for a bare address.
    answer(completion(), headers={"Set-Cookie": "session=first-caller"})
    await model_of().ask(())
    await model_of().ask(())
    assert "Cookie" not in provider.replays[1].headers


@pytest.mark.parametrize(("own", "sent"), [({}, 316), ({"max_tokens": 30}, 30), ({"max_tokens": 9000}, 316)])
async def test_the_output_limit_is_generous_but_never_above_the_callers(audit, provider, own, sent):
    await audit(exchange(**own))
    assert provider.replays[0].body["max_tokens"] == sent


@pytest.mark.parametrize(
    "instead",
    [
        completion("The answer is (A).", "length"),
        completion("(A)", "content_filter"),
        completion("(A)", model="other"),
    ],
)
async def test_a_cut_refused_or_rerouted_replay_is_never_a_changed_answer(audit, provider, instead):
    async def answer(call):
        return web.json_response(instead)

    provider.on_replay = answer
    [finding] = (await audit()).findings
    assert (finding.verdict, finding.reason, finding.replays) == ("inconclusive", "replay_failed", 2)


async def test_a_request_with_provider_tools_is_not_replayed(audit, provider):
    record = await audit(exchange(web_search_options={}))
    assert record.findings[0].reason == "provider_tools" and not provider.calls


async def test_a_gateway_that_named_itself_is_told_not_to_use_its_cache(audit, provider):
    await audit(replace(exchange(), response_headers=(("x-litellm-version", "1"),)))
    assert provider.replays[0].body["cache"]["no-cache"]


async def test_an_image_is_reserved_for_by_what_the_served_request_counted(audit, provider):
    provider.usage = None
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    served = completion(usage={"prompt_tokens": 200_000, "completion_tokens": 20})
    record = await audit(exchange([{"type": "text", "text": QUESTION}, image], served))
    assert record.cost.tokens > 3 * 200_000


async def test_a_pause_lasts_a_quarter_of_an_hour_at_most(model_of, answer, waits):
    answer(status=429, headers={"Retry-After": "86400"})
    await failure(model_of())
    waits.append(900)
    assert await failure(model_of()) == "the provider answered 429"


async def test_with_a_replay_key_none_of_the_callers_is_sent(model_of, provider, monkeypatch):
    monkeypatch.setenv("SAIDWHY_REPLAY_API_KEY", "ours")
    await model_of().ask(())
    [call] = provider.replays
    assert (call.path, call.headers["Authorization"]) == ("/v1/chat/completions", "Bearer ours")


async def test_a_replay_is_not_sent_unless_its_whole_limit_can_be_paid_for(audit, provider):
    record = await audit(exchange(reasoning={"max_tokens": 9000}), daily_tokens=5000)
    assert record.findings[0].reason == "budget_exhausted" and not provider.calls
