import pytest

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy.providers import (
    public_headers,
    public_path,
    read_request,
    replay_headers,
    replay_path,
    secrets_in,
)
from support.dialects import ANTHROPIC, BEDROCK, CHAT, GEMINI, RESPONSES

CREDENTIALS = (
    ("Authorization", "Bearer callers-key-1"),
    ("X-Api-Key", "callers-key-2"),
    ("Helicone-Auth", "Bearer callers-key-3"),
    ("Cookie", "theme=midnight; sid=callers-key-4-0123456789"),
    ("X-Tenant", "callers-key-5-0123456789"),
)
VERSIONS = (("anthropic-version", "2024-01-01"), ("Anthropic-Beta", "one"), ("anthropic-beta", "two"))
OF_ONE_CALL = [
    "Host",
    "Content-Length",
    "Content-Encoding",
    "Content-Type",
    "Content-MD5",
    "Transfer-Encoding",
    "Accept",
    "Accept-Encoding",
    "Idempotency-Key",
    "X-Idempotency-Key",
    "X-Request-Id",
    "X-Client-Request-Id",
    "x-ms-client-request-id",
    "amz-sdk-invocation-id",
    "traceparent",
    "tracestate",
    "baggage",
    "X-B3-TraceId",
    "X-Amzn-Trace-Id",
    "X-Stainless-Retry-Count",
    "X-OpenRouter-Cache",
    "cf-aig-cache-key",
    "Helicone-Cache-Enabled",
    "op-cache",
    "Cache-Control",
    "X-Saidwhy-Audit",
]


def sent(dialect, headers, key=None, path=None):
    usual, body = dialect.request(("user", "Hello"))
    return replay_headers(read_request(path or usual, body), tuple(headers), key)


def test_a_replay_as_the_caller_keeps_credentials_and_drops_what_names_the_call():
    headers = sent(ANTHROPIC, (*CREDENTIALS, *VERSIONS, *((name, "old") for name in OF_ONE_CALL)))
    assert [name for name, value in headers if value == "old"] == []
    assert {*CREDENTIALS, *VERSIONS, ("X-Saidwhy-Replay", "1"), ("cf-aig-skip-cache", "true")} <= set(headers)


def test_a_replay_key_displaces_every_credential(dialect):
    headers = sent(dialect, CREDENTIALS + VERSIONS, "ours")
    assert "callers" not in str(headers)
    assert ("anthropic-beta", "one,two") in headers


@pytest.mark.parametrize(
    ("api", "path", "expected"),
    [
        (CHAT, None, ("Authorization", "Bearer ours")),
        (CHAT, "/openai/deployments/d/chat/completions?api-version=2024-10-21", ("api-key", "ours")),
        (RESPONSES, "/openai/responses?api-version=2025-04-01-preview", ("api-key", "ours")),
        (ANTHROPIC, None, ("x-api-key", "ours")),
        (GEMINI, None, ("x-goog-api-key", "ours")),
        (GEMINI, "/v1/projects/p/locations/l/models/m:generateContent", ("Authorization", "Bearer ours")),
        (BEDROCK, None, ("Authorization", "Bearer ours")),
    ],
)
def test_our_key_goes_where_the_api_wants_it(api, path, expected):
    assert [pair for pair in sent(api, (), "ours", path) if "ours" in pair[1]] == [expected]


def test_vertex_is_given_an_api_key_as_one():
    path = "/v1/projects/p/locations/l/models/m:generateContent"
    assert ("x-goog-api-key", "AQ.ours") in sent(GEMINI, (), "AQ.ours", path)


def test_anthropic_gets_a_version_when_no_headers_were_kept():
    assert ("anthropic-version", "2023-06-01") in sent(ANTHROPIC, ())


def test_a_signed_request_is_replayed_only_with_a_key():
    signed = [("Authorization", "AWS4-HMAC-SHA256 Credential=x"), ("X-Amz-Security-Token", "t")]
    with pytest.raises(Inconclusive, match="signed_request"):
        sent(BEDROCK, signed)
    with pytest.raises(Inconclusive, match="signed_request"):
        replay_path("/model/m/converse?X-Amz-Signature=s", None)
    assert not set(signed) & set(sent(BEDROCK, signed, "ours"))


def test_a_query_keeps_only_what_is_known_to_be_public():
    path = "/v1/a%3Ab?key=k&api-version=2024%2D10&k%65y=k&code=k"
    assert public_path(path) == replay_path(path, "ours") == "/v1/a%3Ab?api-version=2024%2D10"
    assert replay_path(path, None) == path
    assert public_path("/v1/a?key=k") == "/v1/a"


def test_only_versions_are_stored_of_the_headers():
    assert public_headers(CREDENTIALS + VERSIONS) == {
        "anthropic-version": "2024-01-01",
        "anthropic-beta": "one,two",
    }


def test_secrets_are_found_by_name_or_by_look():
    harmless = [
        ("X-Request-Id", "0123456789" * 3),
        ("User-Agent", "a-client/1.2.3-build.456"),
        ("api-key", "EMPTY"),
    ]
    found = secrets_in("/v1/m?key=callers%2Bkey&api-version=2024-10-21", (*CREDENTIALS, *harmless))
    assert {secret.removeprefix("Bearer ") for secret in found} == {
        "callers%2Bkey",
        "callers+key",
        "callers-key-1",
        "callers-key-2",
        "callers-key-3",
        "callers-key-4-0123456789",
        "callers-key-5-0123456789",
    }


@pytest.mark.parametrize(
    ("name", "value", "kept"),
    [
        ("X-Vertex-AI-LLM-Shared-Request-Type", "priority", False),
        ("X-Vertex-AI-LLM-Shared-Request-Type", "flex", True),
        ("X-Amzn-Bedrock-Service-Tier", "priority", False),
        ("X-Amzn-Bedrock-PerformanceConfig-Latency", "optimized", False),
        ("X-Priority", "0", False),
        ("X-Session-Affinity", "s", True),
    ],
)
def test_a_replay_asks_for_no_priority(name, value, kept):
    assert ((name, value) in sent(GEMINI, [(name, value)])) == kept


def test_an_oauth_token_goes_as_a_bearer_with_its_beta_and_the_workspace():
    callers = [("anthropic-beta", "one"), ("anthropic-workspace-id", "wrkspc_1")]
    headers = dict(sent(ANTHROPIC, callers, "sk-ant-oat01-ours"))
    assert (headers["Authorization"], "x-api-key" in headers) == ("Bearer sk-ant-oat01-ours", False)
    assert (headers["anthropic-beta"], headers["anthropic-workspace-id"]) == (
        "one,oauth-2025-04-20",
        "wrkspc_1",
    )


def test_an_api_key_keeps_to_its_own_workspace_and_project():
    callers = [
        ("anthropic-beta", "oauth-2025-04-20"),
        ("anthropic-workspace-id", "w"),
        ("OpenAI-Project", "p"),
    ]
    assert not {name for name, _ in callers} & dict(sent(ANTHROPIC, callers, "sk-ant-api03-ours")).keys()
    assert set(callers) <= set(sent(ANTHROPIC, callers))


def test_azure_is_given_an_entra_token_as_a_bearer():
    path = "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert ("Authorization", "Bearer eyJ.a.b") in sent(CHAT, (), "eyJ.a.b", path)
