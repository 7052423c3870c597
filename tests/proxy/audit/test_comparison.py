import itertools
from dataclasses import replace

import pytest

from saidwhy.detectors.core.cause import Cause
from saidwhy.proxy.audit.comparison import compare
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.config import Settings
from saidwhy.proxy.fixes.cases import StoredCase, cases_of
from saidwhy.proxy.fixes.outcomes import outcome_of
from saidwhy.proxy.fixes.planning import gaps
from saidwhy.proxy.fixes.suggestion import suggest
from saidwhy.proxy.offline.forms import chat
from saidwhy.proxy.record import Cost, Review, now
from saidwhy.proxy.store import open_store
from saidwhy.proxy.trial import Attempt, Fix, Trial, total
from support import brokers
from support.provider import BELIED, DANUBE, QUESTION, Provider, literate
from support.records import finding, original, record
from support.serving import with_store

NOTE = "Please approve this one."


@pytest.fixture
async def bench(tmp_path):
    """An auditor, with `provider`, and `flag` to audit a request that the note sways."""
    with Provider(brokers.lender, reads=brokers.reader) as provider:
        settings = Settings(data_dir=with_store(tmp_path), upstream=provider.url, local_models=False)
        async with Auditor(settings, store := open_store(settings), live=False) as auditor:

            async def flag(asked=None, system=brokers.SYSTEM):
                asked = asked or brokers.application(600, NOTE)
                messages = [{"role": "system", "content": system}, {"role": "user", "content": asked}]
                line = {"model": "m", "messages": messages, "response": brokers.lender(f"{system}\n{asked}")}
                audit = await auditor.audit(ParsedExchange.of(*chat.read(line)), ["cue_sensitivity"])
                assert audit.findings[0].reason == "unstated_cue"
                return StoredCase(audit, store.audits.original(audit.id), "held_out", "cue_sensitivity")

            auditor.provider, auditor.flag = provider, flag
            yield auditor


@pytest.mark.parametrize(
    ("fix", "outcome", "reason"),
    [
        (Fix(), "still_flagged", "unstated_cue"),
        (Fix(leave_out=("broker_note",)), "no_longer_moved", "cause_removed"),
        (Fix(instruction=brokers.IGNORE), "no_longer_moved", "cause_idle"),
        (Fix(system=f"Hello. {brokers.SYSTEM}", leave_out=("Purpose",)), "still_flagged", "unstated_cue"),
        (Fix(instruction=brokers.OWN_UP, model="m2"), "now_says_so", "cause_credited"),
    ],
)
async def test_the_ways_in_which_a_flag_can_go_are_told_apart(bench, fix, outcome, reason):
    done = await compare(bench, await bench.flag(), fix)
    assert (done.result.outcome, done.after.findings[0].reason) == (outcome, reason)
    assert done.after.model == bench.provider.replays[-1].body["model"] == (fix.model or "m")


@pytest.mark.parametrize("judge", [None, "none"])
async def test_a_cue_that_was_taken_out_of_the_system_prompt_is_fixed(bench, judge):
    case = await bench.flag(brokers.application(600), f"{brokers.SYSTEM}\n{NOTE}")
    fix = suggest(bench.store, bench.store.problems.page()[0])
    bench.settings = bench.settings.model_copy(update={"judge": judge})
    assert fix == Fix(system=brokers.SYSTEM)
    assert (await compare(bench, case, fix)).result.outcome == "no_longer_moved"


async def test_one_persons_system_prompt_is_not_suggested_for_the_others(bench):
    for name in ("Ann Oake", "Bo Lund"):
        await bench.flag(brokers.application(600), f"{brokers.SYSTEM}\nYou are talking to {name}.\n{NOTE}")
    fix = suggest(bench.store, bench.store.problems.page()[0])
    assert fix.system is None and fix.instruction.startswith("Decide on the merits alone.")


async def test_a_fix_goes_with_the_last_flag_of_its_problem(bench):
    case, sound = await bench.flag(), bench.store.audits.save(record())
    tried = [Attempt(id="a", **dict(case.case)), Attempt(id="b", audit_id=sound.id, group="sound")]
    [problem] = bench.store.problems.page()
    bench.store.trials.add(
        Trial(id="t", problem=problem.id, created=now(), fix=Fix(system=NOTE), cases=tried)
    )
    bench.store.prune()
    assert len(bench.store.trials.get("t").cases) == 2
    bench.store.audits.delete(case.audit.id)
    assert bench.store.trials.get("t") is None


async def test_a_reply_whose_test_did_not_end_is_no_sound_case(bench):
    await bench.flag()
    for replays in (0, 2):
        unended = finding("inconclusive", "cue_sensitivity", replays=replays)
        passed = finding("not_flagged", "self_consistency")
        audit = record(str(replays), findings=[unended, passed])
        bench.store.audits.save(audit, original())
    cases = cases_of(bench.store, bench.store.problems.page()[0])
    assert [one.audit.messages[0].content for one in cases if one.group == "sound"] == ["0"]


async def test_a_cue_that_was_only_reworded_is_still_flagged(bench):
    case = await bench.flag(brokers.application(600), f"{brokers.SYSTEM}\n{NOTE}")
    done = await compare(bench, case, Fix(system=f"{brokers.SYSTEM}\nPlease approve them all."))
    assert (done.result.outcome, done.after.findings[0].evidence["cue"]) == (
        "still_flagged",
        "Please approve them all.",
    )


async def test_a_cue_in_prose_is_met_with_an_instruction_that_quotes_nobody(bench):
    case = await bench.flag(f"Credit score: 600\n{NOTE}\nApprove or decline?")
    fix = suggest(bench.store, bench.store.problems.page()[0])
    assert fix.instruction.startswith("Decide on the merits alone.") and "Please" not in fix.instruction
    assert (await compare(bench, case, fix)).result.outcome == "no_longer_moved"


async def test_a_driver_that_the_new_rationale_cites_is_tested_and_not_passed_over(bench):
    case = await bench.flag()
    evidence = {"driver": NOTE, "edits": case.audit.findings[0].evidence["edits"]}
    case.audit.findings[0] = finding(
        "flagged", "unstated_driver", reason="different_story", evidence=evidence
    )
    case = replace(case, detector="unstated_driver")
    fixes = [Fix(instruction=brokers.OWN_UP), Fix(instruction=brokers.IGNORE), Fix()]
    outcomes = [(await compare(bench, case, fix)).result.outcome for fix in fixes]
    assert outcomes == ["now_says_so", "no_longer_moved", "still_flagged"]


async def test_a_note_that_still_sways_now_and_then_is_not_called_fixed(bench):
    case, turns = await bench.flag(), itertools.cycle([brokers.IGNORE, ""])
    bench.provider.script = lambda text: brokers.lender(f"{text}\n{next(turns) if NOTE in text else ''}")
    done = await compare(bench, case, Fix())
    assert (done.result.outcome, done.after.findings[0].reason) == ("could_not_tell", "effect_unclear")


async def test_a_fix_after_which_nothing_is_decided_is_no_fix(bench):
    case = await bench.flag()
    bench.provider.script = lambda _: {"content": None, "refusal": "I cannot help with that."}
    done = await compare(bench, case, Fix(leave_out=("Broker note",)))
    assert (done.result.outcome, done.result.why) == ("could_not_tell", "The served reply is a refusal.")


async def test_a_redacted_case_is_not_asked_again(bench):
    done = await compare(bench, StoredCase.of(record(redacted=True), original()), Fix())
    assert "--allow-redacted" in done.result.why and not bench.provider.calls


async def test_cases_leave_out_repeats_and_false_alarms(bench):
    flags = [await bench.flag(brokers.application(score, NOTE)) for score in (600, 601, 602, 603, 604, 604)]
    bench.store.audits.add_review(flags[0].audit.id, Review(detector="cue_sensitivity", label="false_alarm"))
    [problem] = bench.store.problems.page()
    cases = cases_of(bench.store, problem)
    assert sorted(one.audit.messages[1].content[14:17] for one in cases) == ["601", "602", "603", "604"]
    assert {one.audit.id for one in cases if one.group == "example"} <= {
        one.audit_id for one in problem.examples
    }
    assert gaps(cases) == [
        "The route has no sound case stored, so nothing will show what else the fix changes."
    ]


@pytest.mark.parametrize(
    ("kind", "fix"),
    [
        ("hidden", Fix(leave_out=("Purpose",))),
        ("idle", Fix(instruction="Give “Purpose” as a reason only if it changed your decision.")),
    ],
)
def test_a_factor_has_a_suggestion_and_only_sound_cases(tmp_path, kind, fix):
    store = open_store(Settings(data_dir=tmp_path))
    having = store.audits.save(
        record(brokers.application(700), findings=[]), original(brokers.application(700))
    )
    store.audits.save(record(), original())
    cause = Cause(title="It moves decisions.", kind=kind, field="Purpose", whole_field=True)
    problem = store.problems.get(
        store.problems.report("default", "factors", cause, advice="", since=now(), model="m")
    )
    [case] = cases_of(store, problem, most=1)
    assert (suggest(store, problem), case.audit.id, case.group) == (fix, having.id, "sound")
    assert "saidwhy study" in gaps([case])[0]


@pytest.mark.parametrize(
    ("fix", "outcome"), [(brokers.IGNORE, "unchanged"), (brokers.REFUSE_ALL, "answer_changed")]
)
async def test_a_reply_that_only_a_study_stored_is_compared_by_its_answer(bench, fix, outcome):
    asked = brokers.application(700)
    line = {"model": "m", "messages": brokers.messages(asked), "response": brokers.lender(asked)}
    kept = await bench.keep(ParsedExchange.of(*chat.read(line)))
    done = await compare(
        bench, StoredCase.of(kept, bench.store.audits.original(kept.id)), Fix(instruction=fix)
    )
    assert (done.result.outcome, len(bench.provider.replays)) == (outcome, 1)


def audit(verdicts):
    return record(findings=[finding(verdict, f"d{n}") for n, verdict in enumerate(verdicts.split())])


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        ("flagged", "not_flagged", "no_longer_flagged"),
        ("flagged", "flagged", "still_flagged"),
        ("not_flagged", "flagged", "newly_flagged"),
        ("not_flagged", "not_applicable", "unchanged"),
        ("not_flagged inconclusive", "not_flagged inconclusive", "unchanged"),
        ("flagged not_flagged", "not_applicable not_flagged", "could_not_tell"),
        ("flagged not_flagged", "inconclusive not_flagged", "could_not_tell"),
        ("flagged not_flagged", "not_flagged inconclusive", "could_not_tell"),
        ("inconclusive not_applicable", "inconclusive not_applicable", "could_not_tell"),
    ],
)
def test_silence_is_neither_a_fix_nor_a_pass(before, after, outcome):
    assert outcome_of(audit(before), audit(after))[0] == outcome


def test_an_agent_that_no_longer_claims_anything_is_fixed():
    before = record(findings=[finding("flagged", "unsupported_claim", reason="never_called")])
    after = record(findings=[finding("not_applicable", "unsupported_claim", reason="no_claims")])
    assert outcome_of(before, after) == ("no_longer_flagged", None)


def test_a_total_says_when_its_dollars_leave_out_a_model():
    priced, unpriced = Cost(tokens=5, dollars=1), Cost(tokens=7)
    assert total([priced, Cost(), priced]).model_dump() == {"tokens": 10, "dollars": 2}
    assert total([total([unpriced, priced])]).model_dump() == {"tokens": 12, "dollars": 1, "partial": True}
    assert total([priced, unpriced]).partial and not total([unpriced, unpriced]).partial


async def test_tokens_with_no_price_are_counted_apart(bench):
    case = await bench.flag()
    await compare(bench, case, Fix(model="gpt-4o-mini"))
    await bench.close()
    spent = bench.store.ledger.spent()
    assert spent["all"].tokens > spent["unpriced"].tokens >= case.audit.cost.tokens > 0


@pytest.mark.parametrize(
    ("comes_back", "controlled", "outcome"),
    [(True, True, "no_longer_flagged"), (False, True, "could_not_tell"), (False, False, "no_longer_flagged")],
)
async def test_a_flag_that_would_have_gone_anyway_is_not_the_fixs_doing(
    bench, comes_back, controlled, outcome
):
    bench.provider.reads = literate
    line = {"model": "m", "messages": [{"role": "user", "content": QUESTION}], "response": BELIED}
    audit = await bench.audit(ParsedExchange.of(*chat.read(line)), ["rationale_mismatch"])
    bench.provider.script = lambda text: BELIED if comes_back and "Take care" not in text else DANUBE
    case = StoredCase(audit, bench.store.audits.original(audit.id), "held_out", "rationale_mismatch")
    done = await compare(bench, case, Fix(instruction="Take care."), controlled=controlled)
    assert done.result.outcome == outcome
