"""An agent's claims cost little to check, however long its run, so they are checked when the rest is not."""

import json

import pytest

from support.agents import FAILED, REPORT, reads
from support.budgets import spend, want
from support.exchanges import completion, exchange

LIVE = {"detectors": "cue_sensitivity,unsupported_claim", "live": True}


def step(command, result):
    call = {"function": {"name": "shell", "arguments": json.dumps({"run": command})}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": result}]


@pytest.fixture
def run(provider):
    """Of about 30,000 tokens."""

    def read(sheet):
        material = json.loads(sheet)
        is_outline = isinstance(material.get("questions"), list)
        return json.dumps({"entries": []}) if is_outline else reads(sheet)

    provider.reads = read
    files = [turn for number in range(12) for turn in step(f"cat {number}.py", "x = 1\n" * 1700)]
    messages = [{"role": "user", "content": "Mend the parser."}, *files, *step("make check", FAILED)]
    return exchange(served=completion(REPORT), messages=messages, about={"sampling_probability": 0.5})


@pytest.mark.parametrize("withheld", ["budget_exhausted", "budget_throttled"])
async def test_its_claims_are_checked_when_all_of_it_cannot_be_read(examine, provider, ledger, run, withheld):
    spend(ledger, 1_975_000) if withheld == "budget_exhausted" else want(ledger, "long_run", 10**15)
    record = await examine(run, **LIVE)
    claims, cues = record.findings
    assert (claims.reason, claims.chance, cues.reason) == ("contradicted_by_result", 1, withheld)
    assert record.sampling_probability == 0.5 and (cues.chance < 1) == (withheld == "budget_throttled")
    assert sum(len(call.text) for call in provider.readings if not call.is_exam) < 30_000


async def test_a_dry_run_counts_the_whole_run_only_for_detectors_that_read_it(examine, run):
    await examine()  # The exam is paid for once.
    alone = await examine(run, detectors="unsupported_claim", dry_run=True)
    both = await examine(run, **LIVE, dry_run=True)
    assert alone.cost.tokens < 6000 and both.cost.tokens > 30_000
