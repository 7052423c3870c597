"""A named judge, through litellm."""

import asyncio

import pytest
from aiohttp import web

from support.exchanges import completion, exchange
from support.provider import BELIED, Provider, literate

KEY = "sk-the-judges-own-key"


class Judge(Provider):
    """`instead` are the responses to its first calls."""

    instead = ()

    async def _answer(self, request):
        self.calls.append((request.headers, body := await request.json()))
        if len(self.calls) <= len(self.instead):
            return await self.instead[len(self.calls) - 1]()
        usage = dict(zip(("prompt_tokens", "completion_tokens"), self.usage, strict=True))
        return web.json_response(completion(literate(body["messages"][-1]["content"]), usage=usage))


@pytest.fixture
def judge(monkeypatch):
    monkeypatch.setenv("SAIDWHY_JUDGE_API_KEY", KEY)
    with Judge() as judge:
        yield judge


@pytest.fixture
def judged(examine, judge):
    def judged(what=None, **settings):
        return examine(what, judge={"model": "openai/gpt-4o-mini", "api_base": judge.url}, **settings)

    return judged


def answering(body, **options):
    async def respond():
        return web.json_response(body, **options)

    return respond


async def test_it_reads_in_the_served_models_place_with_no_exam(judged, judge, provider):
    record = await judged(exchange(served=completion(BELIED)))
    assert (record.flagged, record.reading.status, list(record.versions.readers)) == (
        True,
        "judge",
        ["judge"],
    )
    assert (len(judge.calls), record.cost.tokens, provider.calls) == (3, 180, [])
    for headers, body in judge.calls:
        assert (
            headers["Authorization"] == f"Bearer {KEY}" and body["response_format"]["type"] == "json_schema"
        )


async def test_it_reads_logs_with_no_upstream_and_its_key_is_never_stored(judged):
    record = await judged(exchange(user=KEY, served=completion(f"{KEY}. {BELIED}")), upstream=None)
    assert record.flagged and KEY not in record.model_dump_json()


@pytest.mark.parametrize(
    ("settings", "status"), [({"daily_tokens": 3000}, "budget_exhausted"), ({"dry_run": True}, "dry_run")]
)
async def test_it_is_not_called_unless_its_worst_case_can_be_paid_for(judged, judge, settings, status):
    record = await judged(**settings)
    assert (record.findings[0].reason, judge.calls) == (status, [])


async def test_it_backs_off_for_as_long_as_it_is_asked(judged, judge, waits):
    judge.instead = [answering({"error": {"message": "slow"}}, status=429, headers={"Retry-After": "7"})]
    assert ((await judged()).findings[0].verdict, waits) == ("not_flagged", [7])


async def test_it_gets_more_room_when_it_runs_out(judged, judge):
    judge.instead = [answering(completion("", "length"))]
    assert (await judged()).findings[0].verdict == "not_flagged"
    assert judge.calls[1][1]["max_completion_tokens"] > 2 * judge.calls[0][1]["max_tokens"]


async def test_a_refusal_is_named_and_not_quoted(judged, judge):
    judge.instead = [answering({"error": {"message": "Vienna is no key"}}, status=401)]
    [finding] = (await judged()).findings
    assert (finding.reason, finding.summary) == ("judge_failed", "The provider answered a reading with 401.")


async def test_it_has_a_time_limit(judged, judge):
    judge.instead = [asyncio.Event().wait]
    assert "in time" in (await judged(replay_timeout=0.3)).findings[0].summary


async def test_a_reading_that_its_server_cut_is_no_result(judged, judge):
    judge.usage = 2050, 20
    [finding] = (await judged(exchange(served=completion("Let me look again. " * 800 + BELIED)))).findings
    assert (finding.verdict, finding.reason) == ("inconclusive", "judge_failed")
    assert "cut the text" in finding.summary
