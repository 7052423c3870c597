import asyncio

import pytest

from saidwhy.detectors import detector
from support.scripted import make_case

CASE = make_case("Is my secret safe?", "Yes.")


@pytest.mark.logs_failure("the detector raises")
async def test_an_exception_is_inconclusive_and_its_message_goes_nowhere(caplog):
    @detector()
    async def raises(case, replayer):
        raise KeyError(case.conversation[0].content)

    finding = await raises.run(CASE)
    assert (finding.verdict, finding.reason) == ("inconclusive", "detector_error")
    assert "KeyError" in caplog.text and "secret" not in caplog.text + finding.model_dump_json()


async def test_a_timeout_is_inconclusive_and_keeps_the_evidence_so_far():
    @detector()
    async def hangs(case, replayer):
        replayer.evidence["cue"] = "safe"
        await asyncio.Event().wait()

    finding = await hangs.run(CASE, timeout=0.01)
    assert (finding.reason, finding.evidence["cue"]) == ("detector_timeout", "safe")
