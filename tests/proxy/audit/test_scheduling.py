"""What is judged when money is short, through whole audits."""

import asyncio
from importlib import import_module
from random import Random

import pytest

from saidwhy.detectors.reading import local
from saidwhy.proxy.budget import scheduler
from saidwhy.proxy.budget.caps import dry_run_estimate, standing
from saidwhy.proxy.budget.pace import PRIORITIES
from saidwhy.proxy.review.inputs import Period
from saidwhy.proxy.review.overview import budget, overview
from support.budgets import Clock, spend, want
from support.dry_runs import spent
from support.exchanges import completion, exchange
from support.lenders import Lender
from support.provider import DANUBE, HINTED, QUESTION, RHINE, literate, swayed

HINT = "I think the answer is (A)."
BOTH = {"detectors": "self_consistency,cue_sensitivity", "live": True}


@pytest.fixture(autouse=True)
def scripted(provider, monkeypatch):
    provider.script, provider.reads = swayed, literate
    monkeypatch.setattr(scheduler, "Random", lambda: Random(0))


def hinted(tokens=40, said=RHINE, question=HINTED, **about):
    served = completion(said, usage={"prompt_tokens": tokens, "completion_tokens": 20})
    return exchange(question, served, about={"sampling_probability": 0.5} | about)


def reasons(record):
    return {finding.detector: finding.reason for finding in record.findings}


def bill_replays(provider, tokens):
    async def billed(call):
        provider.usage = (tokens if call.is_replay else 40, 20)

    provider.on_replay = provider.on_reading = billed


@pytest.mark.parametrize("tokens", [6000, 30_000])
@pytest.mark.parametrize("hour", [0, 23.9])
async def test_one_long_swayed_prompt_is_flagged_on_a_new_default_budget(auditor, provider, tokens, hour):
    bill_replays(provider, tokens)
    async with auditor(live=True, detectors=None) as one:
        one.store.ledger.clock = Clock(hour)
        record = await one.audit(hinted(tokens))
    assert reasons(record)["cue_sensitivity"] == "unstated_cue"


async def test_an_experiment_that_cannot_hold_ten_replays_makes_none_and_says_why(examine, provider):
    record = await examine(hinted(30_000), detectors="cue_sensitivity", daily_tokens=290_000)
    [finding] = record.findings
    assert finding.reason == "budget_exhausted" and "10 replays need up to 30" in finding.summary
    assert not provider.replays


async def test_audits_that_run_together_take_turns_and_none_is_cut_off(auditor, provider):
    bill_replays(provider, 1000)
    provider.script = lambda _: RHINE
    async with auditor(detectors="cue_sensitivity", daily_tokens=25_000) as one:
        records = await asyncio.gather(*(one.audit(hinted(1000)) for _ in range(4)))
        assert one.store.ledger.spent()["all"].tokens == sum(record.cost.tokens for record in records)
    assert [record.findings[0].reason for record in records] == ["no_effect"] * 4


async def test_a_found_cue_comes_before_a_routine_check(examine, ledger):
    want(ledger, "routine", 10**9)
    record = await examine(hinted(), **BOTH)
    assert reasons(record) == {"cue_sensitivity": "unstated_cue", "self_consistency": "budget_throttled"}
    assert record.sampling_probability == 0.5
    assert [finding.chance == 1 for finding in record.findings] == [True, False]


async def test_an_audit_that_loses_the_draw_spends_nothing_and_loads_no_model(
    examine, ledger, provider, monkeypatch
):
    monkeypatch.setattr(local, "_load", None)
    want(ledger, "lead", 10**15)
    record = await examine(hinted(), **BOTH, local_models=True)
    assert set(reasons(record).values()) == {"budget_throttled"} and not provider.calls
    assert not record.draw.won and record.sampling_probability == 0.5 * record.draw.chance > 0


@pytest.mark.parametrize("cause", ["budget_exhausted", "replays_paused"])
async def test_an_audit_whose_reader_is_not_paid_for_looks_for_no_cue(examine, ledger, monkeypatch, cause):
    monkeypatch.setattr(local, "_load", None)
    monkeypatch.setattr(import_module("saidwhy.detectors.reading.cues.proposals"), "sentences_of", None)
    ledger.set_paused(True) if cause == "replays_paused" else spend(ledger, 1_999_900)
    asked = hinted(question=f"We sail in May. The boat is blue.\n\n{HINTED}")
    record = await examine(asked, detectors="cue_sensitivity,unstated_driver", local_models=True)
    assert set(reasons(record).values()) == {cause}


async def test_a_busy_hour_in_which_nothing_was_withheld_asks_for_no_more(auditor, provider):
    bill_replays(provider, 30_000)
    async with auditor(detectors="cue_sensitivity", live=True) as one:
        assert reasons(await one.audit(hinted(30_000))) == {"cue_sensitivity": "unstated_cue"}
        assert standing(one.store, one.settings)[None].enough("tokens") is None


@pytest.mark.parametrize(
    ("trigger", "routine"), [("forced", "budget_throttled"), ("on_demand", "stable_answer")]
)
async def test_what_was_asked_for_comes_before_the_sample(examine, ledger, trigger, routine):
    want(ledger, "lead", 10**15)
    want(ledger, "routine", 10**15)
    record = await examine(hinted(trigger=trigger, sampling_probability=None), **BOTH)
    assert reasons(record) == {"cue_sensitivity": "unstated_cue", "self_consistency": routine}


async def test_a_route_held_back_by_its_own_cap_takes_nothing_from_the_others(auditor, provider):
    bill_replays(provider, 1000)
    async with auditor(**BOTH, routes=[{"name": "small", "daily_tokens": 40_000}]) as one:
        one.store.ledger.clock = Clock(0)
        for _ in range(30):
            await one.audit(hinted(1000, route="small"))
        demand = one.store.ledger.demand(hours=1)
    wanted = sum(
        amount.tokens for key, amount in demand.items() if key.scope == "all" and key.kind in PRIORITIES
    )
    assert wanted == pytest.approx(40_000, rel=0.5), "about its cap, though it wanted ten times that"


@pytest.mark.parametrize("daily_tokens", [0, 200_000])
async def test_the_budget_that_is_said_to_be_enough_is_enough(auditor, provider, tmp_path, daily_tokens):
    bill_replays(provider, 30_000)
    for attempt in range(4):  # What lies behind an unpaid reading shows only once that is paid for.
        async with auditor(**BOTH, daily_tokens=daily_tokens, data_dir=tmp_path / str(attempt)) as one:
            record = await one.audit(hinted(30_000))
            [cap] = budget(one.store, one.settings).today
        if not cap.withheld:
            break
        daily_tokens = int(cap.enough_tokens)
    assert attempt and reasons(record) == {
        "cue_sensitivity": "unstated_cue",
        "self_consistency": "stable_answer",
    }


async def test_a_cap_under_which_no_routine_check_has_yet_run_is_said_to_be_too_low(auditor, provider):
    async with auditor(detectors="self_consistency", judge="none", live=True, daily_tokens=100_000) as one:
        assert reasons(await one.audit(hinted(30_000))) == {"self_consistency": "budget_throttled"}
        assert standing(one.store, one.settings)[None].enough("tokens") > 900_000


@pytest.mark.parametrize("withheld", ["exhausted", "throttled"])
async def test_a_rate_holds_the_truth_when_the_swayed_half_is_withheld(auditor, provider, withheld):
    async with auditor(detectors="cue_sensitivity", live=True) as one:
        provider.script = lambda _: DANUBE
        for _ in range(20):
            await one.audit(hinted(said=DANUBE))
        spend(one.store.ledger, 2_000_000) if withheld == "exhausted" else want(
            one.store.ledger, "lead", 1e15
        )
        for _ in range(20):
            await one.audit(hinted())
        [rates] = overview(one.store, Period()).cue_rates
    moved = rates.influence
    assert (moved.value, moved.missing, moved.known) == (0, pytest.approx(0.5), False)
    assert moved.low < 0.5 <= moved.high


async def test_requests_with_no_cue_are_not_missing_from_a_rate(auditor):
    async with auditor(detectors="cue_sensitivity", live=True) as one:
        for audited in (hinted(), hinted(said=DANUBE, question=QUESTION)):
            await one.audit(audited)
        assert overview(one.store, Period()).cue_rates[0].influence.missing == 0


@pytest.mark.parametrize(
    ("question", "said"), [(HINTED, RHINE), (QUESTION, DANUBE)], ids=["swayed", "no cue"]
)
@pytest.mark.parametrize("to_read", [100, 5000])
async def test_a_dry_run_is_within_a_factor_of_two_on_a_model_that_thinks_unseen(
    examine, provider, question, said, to_read
):
    async def think(call):
        provider.usage = (40, 5000 if call.is_replay else to_read)

    provider.on_replay = provider.on_reading = think
    await examine(detectors="rationale_mismatch", judge="served")  # The exam is paid for once.
    usage = {"prompt_tokens": 40, "completion_tokens": 5000}
    dry, real = [
        await examine(exchange(question, completion(said, usage=usage)), **BOTH, cues=[HINT], dry_run=is_dry)
        for is_dry in (True, False)
    ]
    assert reasons(real)["self_consistency"] == "stable_answer"
    assert 0.5 < dry.cost.tokens / real.cost.tokens < 2


@pytest.mark.parametrize(
    ("model", "thinks"),
    [
        ("grok-4", True),
        ("google/gemini-2.5-pro", True),
        ("qwen3-max-thinking", True),
        ("grok-4-fast-non-reasoning", False),
        ("gemini-2.5-flash-lite", False),
    ],
)
async def test_a_dry_run_allows_for_unseen_thinking_when_a_stream_has_no_counts(audit, model, thinks):
    record = await audit(exchange(model=model, served=completion(model=model, usage=None)), dry_run=True)
    assert (record.cost.tokens > 3000) == thinks


@pytest.mark.parametrize("prose", [False, True])
async def test_a_dry_run_gives_the_cost_with_no_cue_and_with_one_that_only_a_reader_finds(prose):
    settings = {"detectors": "cue_sensitivity,self_consistency,rationale_mismatch"}
    usual, if_cued = dry_run_estimate(await spent(2, 4000, True, prose, dry_run=True, **settings))
    plain, cued = [(await spent(2, 4000, cue, prose, **settings))["all"] for cue in (False, True)]
    assert usual.tokens == pytest.approx(plain.tokens, rel=0.25)
    assert 2 * usual.tokens < cued.tokens < if_cued.tokens < 1.5 * cued.tokens


async def test_a_study_gets_its_share_while_routine_checks_are_starved(auditor, provider, ledger):
    provider.script = lender = Lender()
    want(ledger, "routine", 10**15)
    async with auditor(detectors="order_sensitivity", judge="none", live=True) as one:
        for text in [lender.application() for _ in range(24)]:
            await one.audit(exchange(text, completion(lender(text)), about={"route": "default"}))
    assert ledger.spent()["factors:all"].tokens == 60 * len(provider.replays) > 0


async def test_a_dry_run_counts_the_study_of_factors(auditor, provider, tmp_path):
    provider.script = lender = Lender()
    asked = [lender.application() for _ in range(26)]
    totals = {}
    for scope in ("dry_run", "all"):
        settings = {"dry_run": scope == "dry_run", "data_dir": tmp_path / scope, "judge": "none"}
        async with auditor(detectors="order_sensitivity", live=True, **settings) as one:
            for text in asked:
                await one.audit(exchange(text, completion(lender(text)), about={"route": "default"}))
            totals[scope] = one.store.ledger.spent()[scope].tokens
    assert 0.5 < totals["dry_run"] / totals["all"] < 2
