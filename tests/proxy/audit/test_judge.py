import pytest

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy.audit.account import Account
from saidwhy.proxy.audit.judge import budgeted_judge
from saidwhy.proxy.config import Settings
from saidwhy.proxy.store.ledger import Cap


async def test_the_judge_is_not_called_unless_its_worst_case_can_be_paid_for(provider, ledger):
    settings = Settings(judge={"model": "openai/judge", "api_base": provider.url})
    account = Account(ledger, settings, "default", report=lambda spent: None)
    account.caps = [Cap("all", 3000)]
    with pytest.raises(Inconclusive, match="budget_exhausted"):
        await budgeted_judge(settings.judge, account).ask("Is it?", {"text": "é" * 1000}, ["yes", "no"])
    assert not provider.calls
