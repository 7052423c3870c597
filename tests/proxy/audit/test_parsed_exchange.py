from dataclasses import replace

from saidwhy.proxy import providers
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange, from_record
from support.exchanges import completion, exchange


def test_credentials_in_the_body_are_not_kept_and_a_schema_is():
    schema = {"type": "object", "properties": {"password": {"type": "string"}}}
    tools = [
        {"type": "mcp", "headers": {"X-Pass": "s3cret"}},
        {"type": "function", "function": {"name": "f", "parameters": schema}},
    ]
    sources = [{"parameters": {"authentication": {"key": "s3cret"}}}]
    kept = exchange(
        tools=tools, data_sources=sources, mcp_servers=[{"authorization_token": "s3cret"}]
    ).original()
    assert "s3cret" not in kept.model_dump_json() and kept.request["tools"][1] == tools[1]


def test_a_key_in_the_query_is_not_kept():
    prompt = replace(exchange().prompt, path="/v1/chat/completions?key=s3cret")
    assert "s3cret" not in replace(exchange(), prompt=prompt).original().model_dump_json()


def test_a_tool_that_only_the_reply_showed_bars_replays_then_and_on_a_rerun():
    prompt = exchange().prompt
    ran = ParsedExchange.of(
        prompt, replace(providers.read_response(prompt, completion()), obstacle="provider_tools")
    )
    assert (
        ran.prompt.obstacle == from_record(ran.record(), ran.original()).prompt.obstacle == "provider_tools"
    )
