import pytest

from saidwhy.proxy.forwarding.plan import upstream_url


@pytest.mark.parametrize(
    ("upstream", "path", "joined"),
    [
        ("http://h", "/v1/chat", "http://h/v1/chat"),
        ("http://h/v1/", "/v1/chat", "http://h/v1/chat"),
        ("http://h/v1", "/chat", "http://h/v1/chat"),
        ("http://h/api/v4", "/v1/chat?v=/v1", "http://h/api/v4/chat?v=/v1"),
        ("http://h/anthropic", "/v1/messages", "http://h/anthropic/v1/messages"),
        ("http://h/v1beta/openai", "/v1/chat", "http://h/v1beta/openai/chat"),
        ("http://h/v1beta/openai", "/v1beta/openai/chat", "http://h/v1beta/openai/chat"),
        ("http://h/v1beta", "/v1beta/openai/chat", "http://h/v1beta/openai/chat"),
        ("http://h/v1beta1", "/v1beta/models/m:go", "http://h/v1beta1/models/m:go"),
        ("http://h/v1", "/v1?x", "http://h/v1?x"),
        ("http://h/v1", "/v1x/chat", "http://h/v1/v1x/chat"),
        ("http://h/v1", "/videos", "http://h/v1/videos"),
        ("http://h/openai", "/v1/chat", "http://h/openai/v1/chat"),
        ("http://v1", "/v1/chat", "http://v1/v1/chat"),
    ],
)
def test_a_path_joins_its_upstream(upstream, path, joined):
    assert upstream_url(upstream, path) == joined
