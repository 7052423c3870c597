"""LiteLLM's standard logging payload, which is the chat form unless it lacks the text."""

from saidwhy.proxy.offline.forms.calls import Origin, Rebuilt, text
from saidwhy.proxy.offline.forms.values import fields
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at

_CONVERSATIONS = (
    "completion",
    "responses",
    "anthropic_messages",
    "generate_content",
    "pass_through_endpoint",
)
"""What the `call_type` of a conversation holds. Embeddings, images and the like are logged too."""


def wrote(line: Json) -> bool:
    return line.keys() >= {"call_type", "model_parameters"}


def origin(line: Json) -> Origin | None:
    kind = text(line["call_type"])
    if "text_completion" in kind or not any(name in kind for name in _CONVERSATIONS):
        return None
    headers = fields(at(line, "metadata", "requester_custom_headers"))
    headers |= fields(at(line, "model_parameters", "extra_headers"))
    return Origin(
        "litellm",
        service="litellm",
        address=text(line.get("api_base")),
        provider=text(line.get("custom_llm_provider")),
        alias=text(line.get("model_group")),
        request_id=text(line.get("id")),
        caller=text(at(line, "metadata", "user_api_key_hash")),
        began=_moment(line.get("startTime")),
        ended=_moment(line.get("endTime")),
        failed=line.get("status") == "failure",
        wishes={
            name.lower(): text(headers[name]) for name in headers if name.lower().startswith("x-saidwhy-")
        },
    )


def _moment(value: object) -> float:
    return value if isinstance(value, int | float) else 0.0


def rewrite(line: Json) -> Rebuilt:
    """Its proxy puts the provider before the model's name, and its own name for the model in the reply."""
    rebuilt = Rebuilt(dict(line))
    rebuilt.line["model"] = text(line.get("model")).removeprefix(f"{line.get('custom_llm_provider')}/")
    if (alias := line.get("model_group")) and at(line, "response", "model") == alias:
        rebuilt.line["response"] = line["response"] | {"model": None}
    rebuilt.lose_text(
        "unset LiteLLM's `turn_off_message_logging`",
        turns=rebuilt.holds('"redacted-by-litellm"'),
        reply=rebuilt.holds('"redacted-by-litellm"', "response"),
    )
    if rebuilt.holds("[base64_data truncated: "):
        rebuilt.lose("detail", "an image or a file", "set LiteLLM's `MAX_BASE64_LENGTH_FOR_LOGGING` to 0")
    if rebuilt.holds("litellm_truncated"):
        rebuilt.lose("turns", "part of a long message", "raise LiteLLM's `MAX_STRING_LENGTH_PROMPT_IN_DB`")
    return rebuilt
