import subprocess
import sys
from dataclasses import replace

import pytest

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading import local
from saidwhy.detectors.reading.local import EMBEDDER, RULES_ONLY, LocalModels, Weights, shared_models
from support.reading import needs_models


async def test_embeddings_have_unit_length_and_follow_meaning():
    needs_models()
    refund, money, cat, again = await shared_models().embed(
        ["a refund", "my money back", "a cat", "a refund"]
    )
    assert refund @ again == pytest.approx(1, abs=1e-5)
    assert refund @ money > refund @ cat


async def test_inference_tells_a_decision_from_its_opposite():
    needs_models()
    premise = "We approved the claim today."
    pairs = [(premise, "The claim was approved."), (premise, "We did not approve the claim.")]
    follows, opposed = await shared_models().nli(pairs)
    assert follows.entailment > 0.9
    assert opposed.contradiction > 0.9


async def test_half_a_surrogate_pair_is_read():
    needs_models()
    assert len(await shared_models().embed(["cut \ud83d"])) == 1
    assert len(await shared_models().nli([("cut \ud83d", "cut")])) == 1


async def test_weights_that_cannot_be_loaded_are_named_and_not_tried_again_at_once(tmp_path, monkeypatch):
    needs_models()
    (tmp_path / "config.json").write_text("not JSON")
    models = LocalModels(inferrer=Weights(str(tmp_path), "main", "CrossEncoder"))
    with pytest.raises(Inconclusive, match=f"{tmp_path} could not be loaded") as failure:
        await models.nli([("a", "b")])
    assert failure.value.reason == "reader_unavailable"
    monkeypatch.setattr(local, "_load", lambda weights: pytest.fail("tried again"))
    with pytest.raises(Inconclusive, match="could not be loaded"):
        await models.nli([("a", "b")])


async def test_a_download_that_stopped_before_the_tokeniser_is_not_used(tmp_path):
    needs_models()
    from huggingface_hub import try_to_load_from_cache

    await shared_models().embed(["a"])
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).symlink_to(try_to_load_from_cache(EMBEDDER.name, name, revision=EMBEDDER.revision))
    with pytest.raises(Inconclusive, match="tokeniser's files are missing"):
        await LocalModels(replace(EMBEDDER, name=str(tmp_path))).embed(["a"])


async def test_without_the_extra_the_message_says_what_to_install():
    assert RULES_ONLY.versions == {}
    with pytest.raises(Inconclusive, match="the `local` extra"):
        await RULES_ONLY.embed(["a"])


def test_an_answer_that_rules_can_read_does_not_load_torch():
    script = """
import asyncio, sys
from saidwhy.detectors import audit
async def model(messages): return '{"decision": "Denied"}'
asked = [{"role": "user", "content": "Assess it."}]
[finding] = asyncio.run(audit(asked, '{"decision": "deny"}', model, detectors=["self_consistency"]))
print(finding.verdict, "torch" in sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout == "not_flagged False\n"
