"""What is booked is what the provider bills."""

from random import Random

import pytest
from aiohttp import web

from saidwhy.detectors.library.litellm import listing
from saidwhy.proxy import providers
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.budget.prices import tariff
from saidwhy.proxy.config import Settings
from saidwhy.proxy.providers import Usage
from support.provider import HINTED, literate, swayed

LISTED = Settings()


def test_each_kind_of_token_has_its_price():
    usage = Usage(100_000, 1000, cache_read=50_000, cache_write=30_000, long_write=10_000)
    billed = (20_000 * 3 + 50_000 * 0.3 + 20_000 * 3.75 + 10_000 * 6 + 1000 * 15) / 1e6
    own = Settings(prices={"ours": {"input": 3, "output": 15, "cache_read": 0.3}})
    assert tariff(LISTED, "claude-sonnet-4-5").dollars(usage) == pytest.approx(billed)
    assert tariff(own, "alias", served_by="ours").dollars(usage) == pytest.approx(billed)


def test_a_long_context_is_billed_whole_at_its_own_rate():
    gemini = tariff(LISTED, "gemini-2.5-pro", "https://generativelanguage.googleapis.com")
    assert gemini.dollars(Usage(200_000, 1000)) == pytest.approx(0.25 + 0.01)
    assert gemini.dollars(Usage(300_000, 1000)) == pytest.approx(0.75 + 0.015)


@pytest.mark.parametrize(
    ("model", "upstream", "served_by", "name"),
    [
        ("mistral-large-latest", "https://api.mistral.ai/v1", None, "mistral/mistral-large-latest"),
        ("mistral-large-latest", "http://127.0.0.1:4000", None, "mistral/mistral-large-latest"),
        ("grok-code-fast-1", "https://api.x.ai/v1", None, "xai/grok-code-fast-1"),
        ("openai/gpt-oss-120b", "https://api.groq.com/openai/v1", None, "groq/openai/gpt-oss-120b"),
        ("openai/gpt-oss-120b", "https://api.together.xyz/v1", None, "together_ai/openai/gpt-oss-120b"),
        ("anthropic/claude-sonnet-4.5", "https://openrouter.ai/api/v1", None, "claude-sonnet-4-5"),
        ("gpt-4o-mini", "https://acme.openai.azure.com", "gpt-4o", "azure/gpt-4o"),
        ("our-alias", "https://gateway.example", "gpt-4o", "gpt-4o"),
    ],
)
def test_the_price_is_the_sellers(model, upstream, served_by, name):
    found = tariff(LISTED, model, upstream, served_by)
    assert found.dollars(Usage(1)) == listing(name)["input_cost_per_token"]


def test_a_model_of_ones_own_has_no_price():
    assert tariff(LISTED, "acme/gpt-4o", "http://127.0.0.1:8000") is None


@pytest.mark.parametrize("model", ["claude-sonnet-4-5", "gemini-2.5-pro", "gpt-4o", "dashscope/qwen-flash"])
def test_no_call_costs_more_than_was_reserved(model):
    draw, prices = Random(0), tariff(LISTED, model)
    for _ in range(300):
        bound, long = draw.randrange(1, 400_000), draw.random() < 0.5
        sent = draw.choice([bound, draw.randint(0, bound)])
        written = draw.choice([sent, draw.randint(0, sent)])
        usage = Usage(sent, 100, draw.randint(0, sent - written), written, written * long)
        assert prices.dollars(usage) <= prices.most(Usage(bound, 100, 0, bound * long, bound * long)) + 1e-12


class Claude:
    """Bills by marked prefixes, at $3 a million input tokens and $15 for output."""

    def __init__(self):
        self.cached, self.billed = set(), 0

    def reply(self, body, said):
        prompt, read, marked = "", 0, 0
        for content in (body["system"], *(message["content"] for message in body["messages"])):
            for block in [{"text": content}] if isinstance(content, str) else content:
                prompt += block["text"]
                read = len(prompt) // 4 if prompt in self.cached else read
                if "cache_control" in block:
                    self.cached.add(prompt)
                    marked = len(prompt) // 4
        read = min(read, marked)
        plain, written, output = len(prompt) // 4 - marked, marked - read, len(said) // 4
        self.billed += (3 * (plain + 0.1 * read + 1.25 * written) + 15 * output) / 1e6
        usage = {"input_tokens": plain, "cache_read_input_tokens": read, "output_tokens": output}
        usage["cache_creation_input_tokens"] = written
        return {"content": [{"type": "text", "text": said}], "usage": usage}

    async def answer(self, call):
        said = literate(call.sheet) if call.is_reading else swayed(call.text)
        return web.json_response(self.reply(call.body, said))


HANDBOOK = "".join(
    f"Entry {n:04} of the gazetteer names a town, its county and its post.\n" for n in range(1850)
)
MARK = {"cache_control": {"type": "ephemeral"}}


@pytest.mark.parametrize(
    ("system", "content", "times"),
    [
        ([{"type": "text", "text": HANDBOOK, **MARK}], [{"type": "text", "text": HINTED}], 3),
        ([{"type": "text", "text": HANDBOOK, **MARK}], [{"type": "text", "text": HINTED, **MARK}], 3),
        ("Answer.", [{"type": "text", "text": HANDBOOK, **MARK}, {"type": "text", "text": HINTED}], 3),
        # No edit can read this cache, so the first replay has to write one.
        ("Answer.", [{"type": "text", "text": HANDBOOK + HINTED, **MARK}], 4),
    ],
    ids=["system", "system and question", "document", "one block"],
)
async def test_a_clear_flag_on_a_cached_prompt_costs_little(examine, provider, system, content, times):
    claude = Claude()
    provider.on_replay = provider.on_reading = claude.answer
    body = {"model": "claude-sonnet-4-5", "max_tokens": 500, "system": system}
    body["messages"] = [{"role": "user", "content": content}]
    prompt = providers.read_request("/v1/messages", body)
    served = providers.read_response(prompt, claude.reply(body, swayed(HINTED)))
    claude.billed = 0
    record = await examine(ParsedExchange.of(prompt, served), detectors="cue_sensitivity")
    [finding] = record.findings
    assert (finding.verdict, finding.reason, finding.replays) == ("flagged", "unstated_cue", 10)
    assert record.cost.dollars == pytest.approx(claude.billed)
    assert claude.billed < times * served.usage.input * 3e-6
