"""Which upstream may be sent a call that the proxy did not see."""

import pytest

from saidwhy.proxy.config import Route
from saidwhy.proxy.ingest.routing import placed
from saidwhy.proxy.offline.forms import lines

OPENAI = "https://api.openai.com/v1"
PAYLOAD = {
    "call_type": "acompletion",
    "model_parameters": {},
    "model": "openai/real",
    "model_group": "alias",
    "custom_llm_provider": "openai",
    "messages": [{"role": "user", "content": "Sure?"}],
    "response": {"model": "alias", "choices": [{"message": {"content": "Yes."}}]},
}


def on_route(upstream, match=None, **fields):
    call = lines.call_of(PAYLOAD | fields)
    return placed(call.parse(), call.origin, Route(name="r", upstream=upstream, match=match))


@pytest.mark.parametrize(
    ("address", "provider", "upstream", "may"),
    [
        ("https://API.openai.com:443/v1/", "", OPENAI, True),
        ("api.openai.com", "", OPENAI, True),
        ("localhost:8000", "", "http://127.0.0.1:8000/v1", True),
        ("", "OpenAI", OPENAI, True),
        ("", "bedrock", "https://bedrock-runtime.eu-west-1.amazonaws.com", True),
        ("api.groq.com", "openai", OPENAI, False),
        ("api.openai.com.example.org", "openai", OPENAI, False),
        ("localhost:8001", "", "http://127.0.0.1:8000/v1", False),
        ("http://[", "", OPENAI, False),
        ("", "anthropic", OPENAI, False),
        ("", "openai", "http://127.0.0.1:8000/v1", False),
        ("", "", OPENAI, False),
        ("api.openai.com", "openai", None, False),
    ],
)
def test_the_host_decides_and_without_one_the_provider(address, provider, upstream, may):
    obstacle = on_route(upstream, api_base=address, custom_llm_provider=provider).why_not_replayed
    assert (obstacle and obstacle.reason) == (None if may else "no_model")


def test_the_provider_and_the_gateway_are_each_asked_by_their_own_name_for_the_model():
    direct = on_route(OPENAI, api_base=OPENAI)
    gateway = on_route("http://gateway:4000", {"service": "litellm"}, api_base=OPENAI)
    assert [(one.prompt.body["model"], one.served_by) for one in (direct, gateway)] == [
        ("real", None),
        ("alias", None),
    ]


OWN = {"model": "m", "messages": PAYLOAD["messages"], "response": "Yes."}


@pytest.mark.parametrize(
    ("fields", "upstream", "may"),
    [
        ({}, OPENAI, True),
        ({"base_url": OPENAI}, OPENAI, True),
        ({"base_url": "http://10.0.0.7:8000/v1"}, OPENAI, False),
        ({"provider": "anthropic"}, OPENAI, False),
        ({"provider": {"order": ["anthropic"]}}, "https://openrouter.ai/api/v1", True),
        ({"path": "/v1/messages", "request": OWN}, OPENAI, False),
        ({"path": "/v1/messages", "request": OWN}, "https://api.anthropic.com", True),
        ({"path": "/v1/messages", "request": OWN}, "http://gateway:4000", True),
    ],
)
def test_a_line_of_our_own_is_replayed_unless_it_shows_another_provider(fields, upstream, may):
    call = lines.call_of(OWN | {"response": {"role": "assistant", "content": "Yes."}} | fields)
    obstacle = placed(call.parse(), call.origin, Route(name="r", upstream=upstream)).why_not_replayed
    assert (obstacle and obstacle.reason) == (None if may else "no_model")
