from dataclasses import replace

import pytest

from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.proxy.audit.account import Account
from saidwhy.proxy.audit.plan import make_plan
from saidwhy.proxy.config import Settings
from saidwhy.proxy.store.ledger import Cap


async def test_the_default_profile_keeps_a_third_for_its_occasional_detectors(audit, ledger):
    ledger.reserve([Cap("share:always", 2_000_000, paced=True)], 200_000)
    record = await audit(live=True, detectors=None, daily_tokens=3_000_000)
    assert {f.detector: f.reason for f in record.findings}["self_consistency"] == "budget_exhausted"


@pytest.mark.parametrize(("drawn", "runs"), [(0, True), (90_000, False)])
async def test_an_occasional_detector_has_its_own_share_and_waits_when_that_is_low(
    ledger, monkeypatch, drawn, runs
):
    monkeypatch.setitem(PROFILES, "default", replace(PROFILES["default"], occasional={"placebo_check": 1}))
    settings = Settings(upstream="http://127.0.0.1:9", daily_tokens=3_000_000)
    ledger.reserve([Cap("share:occasional", 1_000_000, paced=True)], drawn)
    account = Account(ledger, settings, "default", report=print)
    plan = await make_plan(settings, settings.route("default"), None, account, paced=True)
    shares = {detector.name: plan.caps_of(detector)[-1].scope for detector in plan.detectors}
    assert shares["cue_sensitivity"] == "share:always"
    assert shares.get("placebo_check") == ("share:occasional" if runs else None)
