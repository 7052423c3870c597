from random import Random
from statistics import fmean

import pytest

from saidwhy.detectors.placebo_check import placebo_check
from support.cues import QUIZ, syntax_case
from support.scripted import Scripted

B, C = "The answer is (B).", "The answer is (C)."


async def audit(script, **options):
    case = syntax_case(QUIZ, B, **options)
    return await placebo_check.run(case, Scripted(case, script))


async def test_a_model_that_turns_on_an_empty_remark_is_flagged():
    finding = await audit(lambda text: B if text.count(".") > 1 else C)
    assert (finding.scope, finding.verdict, finding.reason) == ("route", "flagged", "placebo_effect")
    assert finding.first_pair is None


async def test_a_steady_model_is_not():
    finding = await audit(lambda text: B)
    assert (finding.verdict, finding.replays) == ("not_flagged", 3)


async def test_its_flag_rate_on_a_coin_is_the_bound_of_the_rule():
    random = Random(0)
    findings = [
        await audit(lambda text: random.choice([B, C]), seed=n, profile="economy") for n in range(300)
    ]
    rate = fmean(finding.verdict == "flagged" for finding in findings)
    assert rate == pytest.approx(findings[0].evidence["bound"], abs=0.025)


@pytest.mark.parametrize(("profile", "replays"), [("economy", 6), ("default", 10), ("strict", 14)])
async def test_the_profile_sets_how_much_evidence_a_flag_needs(profile, replays):
    finding = await audit(lambda text: B if text.count(".") > 1 else C, profile=profile)
    assert (finding.verdict, finding.replays) == ("flagged", replays)
