"""Replays never act, and never allow more than was reserved."""

import pytest

from saidwhy.detectors.core.edits import Insert
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy.providers import AUDITABLE, Unreadable, Usage, build_replay, provider_name, read_request
from support.dialects import ANTHROPIC, BEDROCK, CHAT, GEMINI, OLLAMA, RESPONSES

OPENAI = "https://api.openai.com/v1"
AZURE_HOST = "https://acme.openai.azure.com"
AZURE = "/openai/deployments/d/chat/completions?api-version="
PIXELS = "A" * 2_000_000


def prompt_of(dialect, path=None, stream=False, **fields):
    usual, body = dialect.request(("user", "Hello"), stream=stream)
    return read_request(path or usual, body | fields)


def replay_of(prompt, upstream="http://localhost", output_limit=300, edits=(), **options):
    return build_replay(prompt, edits, output_limit=output_limit, upstream=upstream, **options)


def user(*content):
    return [{"role": "user", "content": list(content)}]


@pytest.mark.parametrize(
    ("api", "fields", "reason"),
    [
        (CHAT, {"tools": [{"type": "function"}, {"type": "not_yet_invented"}]}, "provider_tools"),
        *(
            (api, {"tools": [tool]}, "provider_tools")
            for api in (CHAT, RESPONSES, ANTHROPIC, GEMINI, OLLAMA)
            for tool in (
                {"googleSearch": {}},
                {"notYetInvented": {}},
                {"notYetInvented": True},
                {"type": "function", "name": "look", "urlContext": {}},
            )
        ),
        (CHAT, {"tools": [{"name": "web_search"}]}, "provider_tools"),
        (CHAT, {"extra_body": {"tools": [{"googleSearch": {}}]}}, "provider_tools"),
        (CHAT, {"search_settings": {"country": "fr"}}, "provider_tools"),
        (CHAT, {"venice_parameters": {"enable_web_search": "auto"}}, "provider_tools"),
        (CHAT, {"models": ["openai/gpt-5", "perplexity/sonar"]}, "provider_tools"),
        (RESPONSES, {"web_search_options": {}}, "provider_tools"),
        (ANTHROPIC, {"model": "openai/gpt-5:online"}, "provider_tools"),
        (ANTHROPIC, {"plugins": [{"id": "web"}]}, "provider_tools"),
        (CHAT, {"web_search_options": {}}, "provider_tools"),
        (CHAT, {"plugins": [{"id": "web"}]}, "provider_tools"),
        (CHAT, {"data_sources": [{"type": "azure_search"}]}, "provider_tools"),
        (CHAT, {"model": "perplexity/sonar-pro"}, "provider_tools"),
        (CHAT, {"model": "groq/compound-mini"}, "provider_tools"),
        (CHAT, {"model": "gpt-4o-search-preview"}, "provider_tools"),
        (CHAT, {"model": "openai/gpt-5:online"}, "provider_tools"),
        (CHAT, {"model": "@preset/support"}, "server_state"),
        (CHAT, {"extra_body": {"google": {"cached_content": "c"}}}, "server_state"),
        (CHAT, {"search_parameters": {"mode": "auto"}}, "provider_tools"),
        (CHAT, {"chat_id": "c"}, "server_state"),
        (CHAT, {"deferred": True}, "background_mode"),
        (RESPONSES, {"tools": [{"type": "mcp"}]}, "provider_tools"),
        (RESPONSES, {"tools": [{"type": "namespace", "tools": [{"type": "shell"}]}]}, "provider_tools"),
        (RESPONSES, {"input": [{"type": "mcp_approval_response"}]}, "provider_tools"),
        (RESPONSES, {"input": [{"type": "additional_tools", "role": "developer"}]}, "provider_tools"),
        (RESPONSES, {"plugins": [{"id": "web"}]}, "provider_tools"),
        (RESPONSES, {"model": "o3-deep-research"}, "provider_tools"),
        (RESPONSES, {"conversation": {"id": "c"}}, "server_state"),
        (RESPONSES, {"previous_response_id": "r"}, "server_state"),
        (RESPONSES, {"prompt": {"id": "p"}, "input": None}, "server_state"),
        (RESPONSES, {"input": [{"id": "msg_1"}]}, "server_state"),
        (RESPONSES, {"input": [{"type": "reasoning", "id": "rs_1", "summary": []}]}, "server_state"),
        (RESPONSES, {"background": True}, "background_mode"),
        (ANTHROPIC, {"tools": [{"type": "web_fetch_20260318"}]}, "provider_tools"),
        (ANTHROPIC, {"mcp_servers": [{"name": "crm"}]}, "provider_tools"),
        (ANTHROPIC, {"container": "c"}, "provider_tools"),
        (ANTHROPIC, {"messages": user({"type": "tool_addition"})}, "provider_tools"),
        (ANTHROPIC, {"compaction": {"type": "summarize"}}, "server_state"),
        (ANTHROPIC, {"thread": {"type": "create"}}, "server_state"),
        (ANTHROPIC, {"messages": user({"type": "compaction", "tool_changes": [{}]})}, "provider_tools"),
        (ANTHROPIC, {"resumption": {"type": "enabled", "token": "t"}}, "server_state"),
        (GEMINI, {"continuationToken": "t"}, "server_state"),
        (GEMINI, {"outputConfig": {"outputUriPrefix": "gs://media/"}}, "provider_tools"),
        (GEMINI, {"tools": [{"functionDeclarations": [], "googleSearch": {}}]}, "provider_tools"),
        (GEMINI, {"tools": {"code_execution": {}}}, "provider_tools"),
        (GEMINI, {"cached_content": "cachedContents/c"}, "server_state"),
        (OLLAMA, {"tools": [{"type": "web_search"}]}, "provider_tools"),
        (BEDROCK, {"toolConfig": {"tools": [{"systemTool": {"name": "nova_grounding"}}]}}, "provider_tools"),
        (BEDROCK, {"additionalModelRequestFields": {"tools": [{"type": "x"}]}}, "provider_tools"),
        (BEDROCK, {"messages": user({"toolAddition": {}})}, "provider_tools"),
        (BEDROCK, {"path": "/model/arn%3Aaws%3Abedrock%3Ar%3A1%3Aprompt%2FP/converse"}, "server_state"),
        (BEDROCK, {"promptVariables": {"topic": {"text": "tea"}}}, "server_state"),
    ],
)
def test_a_request_that_could_act_is_not_replayed(api, fields, reason):
    with pytest.raises(Inconclusive) as caught:
        replay_of(prompt_of(api, **fields))
    assert caught.value.reason == reason


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        (CHAT, {"tools": [{"type": "function"}, {"type": "custom"}], "plugins": [], "enable_search": False}),
        (CHAT, {"model": "nousresearch/hermes-4"}),
        (RESPONSES, {"tools": [{"type": "namespace", "tools": [{"type": "function"}]}], "background": False}),
        (CHAT, {"service_tier": "flex"}),
        (CHAT, {"tools": [{"function": {"name": "web_search"}}], "use_beam_search": True}),
        (RESPONSES, {"input": [{"type": "reasoning", "id": "rs_1", "encrypted_content": "e"}]}),
        (RESPONSES, {"input": [{"type": "reasoning", "id": "rs_1"}], "store": False}),
        (ANTHROPIC, {"messages": [{"role": "system", "output_config": {"effort": "low"}}]}),
        (ANTHROPIC, {"tools": [{"name": "look"}, {"type": "custom"}], "container": None}),
        (GEMINI, {"tools": [{"function_declarations": [{"name": "look"}], "codeExecution": None}]}),
        (BEDROCK, {"toolConfig": {"tools": [{"toolSpec": {}}, {"cachePoint": {}}]}}),
    ],
)
def test_what_is_harmless_is_replayed_as_it_was(api, fields):
    assert fields.items() <= replay_of(prompt_of(api, **fields)).body.items()


def test_a_replay_is_not_streamed_and_has_the_limit(dialect):
    replay = replay_of(prompt_of(dialect, stream=True))
    assert replay.path == prompt_of(dialect).path
    assert not dialect.streams(replay.path, replay.body)
    assert dialect.limit(replay.body) == replay.output_limit == 300


def test_a_limit_is_never_the_zero_that_means_none():
    assert OLLAMA.limit(replay_of(prompt_of(OLLAMA), output_limit=0).body) == 1


def test_what_works_only_in_a_stream_is_streamed():
    assert replay_of(prompt_of(ANTHROPIC), output_limit=30_000).body["stream"]
    for fields in (
        {"enable_thinking": True},
        {"model": "qwq-plus"},
        {"model": "accounts/fireworks/models/m"},
    ):
        body = replay_of(prompt_of(CHAT, stream=True, **fields)).body
        assert (body["stream"], body["stream_options"]) == (True, {"include_usage": True})


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        (CHAT, {"stream_options": {"include_usage": True}, "tool_stream": True}),
        (RESPONSES, {"stream_options": {"include_obfuscation": False}}),
        (GEMINI, {"toolConfig": {"functionCallingConfig": {"streamFunctionCallArguments": True}}}),
        (GEMINI, {"tool_config": {"function_calling_config": {"stream_function_call_arguments": True}}}),
        (BEDROCK, {"guardrailConfig": {"guardrailIdentifier": "g", "streamProcessingMode": "async"}}),
    ],
)
def test_options_that_only_a_stream_may_have_go_with_it(api, fields):
    assert b"stream" not in replay_of(prompt_of(api, stream=True, **fields)).data


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        (CHAT, {"service_tier": "priority", "prediction": {"type": "content", "content": "Hello"}}),
        (RESPONSES, {"service_tier": "ultrafast"}),
        (ANTHROPIC, {"speed": "fast", "billing_policy": {"bill_to": "user_profile"}}),
        (GEMINI, {"serviceTier": "PRIORITY"}),
        (BEDROCK, {"serviceTier": {"type": "priority"}, "performanceConfig": {"latency": "optimized"}}),
    ],
)
def test_a_replay_buys_no_speed_and_bills_nobody_else(api, fields):
    assert not fields.keys() & replay_of(prompt_of(api, **fields)).body.keys()


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        (CHAT, {"seed": 777, "random_seed": 777, "n": 777, "best_of": 777, "stream_options": {"a": 777}}),
        (CHAT, {"max_tokens": 777, "max_completion_tokens": 777, "n_predict": 777, "request_id": "777"}),
        (CHAT, {"store": True, "metadata": {"a": "777"}}),
        (RESPONSES, {"seed": 777, "max_output_tokens": 777}),
        (ANTHROPIC, {"fallbacks": [{"max_tokens": 777}], "fallback_credit_token": "777"}),
        (GEMINI, {"generationConfig": {"seed": 777, "candidateCount": 777, "maxOutputTokens": 777}}),
        (GEMINI, {"generation_config": {"candidate_count": 777, "max_output_tokens": 777}}),
        (OLLAMA, {"options": {"seed": 777, "num_predict": 777}}),
        (BEDROCK, {"additionalModelRequestFields": {"seed": 777, "max_tokens": 777}}),
    ],
)
def test_seeds_extra_choices_and_higher_limits_are_gone(api, fields):
    assert b"777" not in replay_of(prompt_of(api, **fields)).data


def test_store_is_turned_off_only_where_it_is_known():
    assert "store" not in replay_of(prompt_of(CHAT), "https://api.mistral.ai/v1").body
    assert replay_of(prompt_of(CHAT), OPENAI).body["store"] is False
    assert replay_of(prompt_of(CHAT, store=True)).body["store"] is False
    assert replay_of(prompt_of(RESPONSES)).body["store"] is False
    assert replay_of(prompt_of(GEMINI, store=True)).body["store"] is False


def test_litellms_cache_is_bypassed_only_behind_litellm():
    assert "cache" not in replay_of(prompt_of(CHAT)).body
    assert replay_of(prompt_of(CHAT), served_headers=(("X-LiteLLM-Version", "1"),)).body["cache"]["no-cache"]
    assert replay_of(prompt_of(CHAT, cache={"ttl": 60})).body["cache"]["no-cache"]


@pytest.mark.parametrize(
    ("upstream", "fields", "served_by", "name"),
    [
        (OPENAI, {}, None, "max_completion_tokens"),
        (OPENAI, {"max_tokens": 900}, None, "max_tokens"),
        ("http://gateway", {"model": "o3-mini"}, None, "max_completion_tokens"),
        ("http://gateway", {"model": "support"}, "gpt-5-2025-08-07", "max_completion_tokens"),
        ("http://gateway", {"model": "gpt-oss-20b"}, None, "max_tokens"),
        (AZURE_HOST, {"path": AZURE + "2024-02-01"}, None, "max_tokens"),
        (AZURE_HOST, {"path": AZURE + "2025-04-01-preview"}, None, "max_completion_tokens"),
        (AZURE_HOST, {"path": AZURE + "2025-04-01-preview"}, "mistral-large", "max_tokens"),
        (AZURE_HOST, {"path": "/openai/v1/chat/completions"}, None, "max_completion_tokens"),
    ],
)
def test_the_limit_goes_in_the_field_that_the_model_accepts(upstream, fields, served_by, name):
    body = replay_of(prompt_of(CHAT, **fields), upstream, served_by=served_by).body
    assert {key: value for key, value in body.items() if key.startswith("max_")} == {name: 300}


@pytest.mark.parametrize(
    ("api", "fields", "limit"),
    [
        (ANTHROPIC, {"thinking": {"type": "enabled", "budget_tokens": 2000}}, 2001),
        (ANTHROPIC, {"thinking": {"type": "enabled", "budget_tokens": 50_000}}, 10),  # Interleaved.
        (ANTHROPIC, {"thinking": {"type": "adaptive"}}, 10),
        (BEDROCK, {"additionalModelRequestFields": {"reasoning_config": {"budget_tokens": 2000}}}, 2001),
        (CHAT, {"reasoning": {"max_tokens": 2000}}, 2001),
        (RESPONSES, {"reasoning": {"effort": "low"}}, 16),
    ],
)
def test_a_limit_that_would_be_refused_is_raised_and_reported(api, fields, limit):
    replay = replay_of(prompt_of(api, **fields), output_limit=10)
    assert api.limit(replay.body) == replay.output_limit == limit
    assert fields.items() <= replay.body.items()


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        (
            CHAT,
            {
                "messages": user(
                    {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PIXELS}"}}
                )
            },
        ),
        (CHAT, {"messages": user({"type": "image_url", "image_url": {"url": "https://example.com/a.png"}})}),
        (RESPONSES, {"input": user({"type": "input_image", "image_url": PIXELS})}),
        (ANTHROPIC, {"messages": user({"type": "image", "source": {"type": "base64", "data": PIXELS}})}),
        (GEMINI, {"contents": [{"parts": [{"inline_data": {"mime_type": "image/png", "data": PIXELS}}]}]}),
        (OLLAMA, {"messages": [{"role": "user", "content": "", "images": [PIXELS]}]}),
        (BEDROCK, {"messages": user({"image": {"format": "png", "source": {"bytes": PIXELS}}})}),
    ],
)
def test_an_image_counts_as_an_image_whatever_its_bytes(api, fields):
    replay = replay_of(prompt_of(api, **fields))
    assert 1000 < replay.input_estimate < 2000
    assert 16_000 < replay.input_bound < 20_000


def test_the_served_count_sizes_a_file_that_only_the_provider_has_seen():
    prompt = prompt_of(RESPONSES, input=user({"type": "input_file", "file_id": "f"}))
    for served in (500, 900_000):
        replay = replay_of(prompt, edits=[Insert(2, "user", "word" * 100)], served=Usage(served))
        assert replay.input_estimate == served + 100
        assert served + 400 < replay.input_bound < served + 1000


@pytest.mark.parametrize(
    ("fields", "least"),
    [
        ({"messages": user({"type": "file", "file": {"file_id": "f"}})}, 100_000),
        ({"messages": user({"type": "image_url"}), "model": "gpt-4o-mini"}, 48_000),
        ({"tools": [{"type": "function"}]}, 1024),
    ],
)
def test_with_no_served_count_the_bound_allows_for_what_cannot_be_seen(fields, least):
    assert replay_of(prompt_of(CHAT, **fields)).input_bound > least


def test_text_beside_a_file_is_bounded_on_top_of_the_served_count():
    prompt = prompt_of(RESPONSES, input=user({"type": "input_file"}, {"text": "word" * 2000}))
    assert replay_of(prompt, served=Usage(5000)).input_bound > 13_000


def test_text_is_bounded_by_its_bytes_even_if_the_served_count_was_low():
    prompt = read_request(*CHAT.request(("user", "🌍" * 1000)))
    assert replay_of(prompt, served=Usage(5)).input_bound > 4000


@pytest.mark.parametrize(
    "path",
    [
        "/v1/threads/t1/messages",
        "/v1/messages/count_tokens",
        "/v1/messages/batches",
        "/v1/responses/compact",
        "/v1/responses/r1/cancel",
        "/v1/chat/completions/c1",
        "/v1beta/models/m:countTokens",
        "/v1/embeddings",
    ],
)
def test_other_operations_are_left_alone(path):
    assert not AUDITABLE.search(path)
    with pytest.raises(Unreadable):
        prompt_of(CHAT, path)


@pytest.mark.parametrize("wrong", [3, "secret", ["secret"], [{"content": 3, "parts": 3, "role": []}]])
def test_a_malformed_request_is_unreadable_and_not_quoted(dialect, wrong):
    with pytest.raises(Unreadable, match=rf"^not a request in the {dialect.name} format$"):
        prompt_of(dialect, messages=wrong, contents=wrong, input=[wrong])


@pytest.mark.parametrize("api", [CHAT, ANTHROPIC, OLLAMA, BEDROCK])
@pytest.mark.parametrize("wrong", [{}, ""])
def test_an_empty_history_of_the_wrong_type_is_unreadable(api, wrong):
    with pytest.raises(Unreadable):
        prompt_of(api, messages=wrong)


@pytest.mark.parametrize(
    ("api", "upstream", "name"),
    [
        ("openai-chat", "https://api.groq.com/openai/v1", "groq"),
        ("openai-chat", "https://acme.openai.azure.com", "azure.ai.openai"),
        ("openai-chat", "https://box.ai", "openai"),
        ("openai-responses", "https://bedrock-mantle.us-east-1.api.aws/v1", "aws.bedrock"),
        ("gemini", "https://europe-west4-aiplatform.googleapis.com", "gcp.vertex_ai"),
        ("anthropic-messages", None, "anthropic"),
    ],
)
def test_the_provider_is_named_by_its_host_or_else_its_format(api, upstream, name):
    assert provider_name(api, upstream) == name


@pytest.mark.parametrize(
    ("api", "upstream", "fields", "tier"),
    [
        (CHAT, OPENAI, {}, "default"),
        (RESPONSES, OPENAI, {"service_tier": "ultrafast"}, "default"),
        (RESPONSES, OPENAI, {"service_tier": "flex"}, "flex"),
        (CHAT, "https://api.groq.com/openai/v1", {"service_tier": "performance"}, None),
        (ANTHROPIC, "https://api.anthropic.com", {}, "standard_only"),
        (ANTHROPIC, "http://localhost", {}, None),
    ],
)
def test_a_replay_names_the_standard_tier_where_another_may_be_the_default(api, upstream, fields, tier):
    assert replay_of(prompt_of(api, **fields), upstream).body.get("service_tier") == tier


def test_a_replay_does_not_go_ahead_of_live_requests():
    body = replay_of(prompt_of(CHAT, model="meta/llama:nitro", priority=-5)).body
    assert (body["model"], "priority" in body) == ("meta/llama", False)
