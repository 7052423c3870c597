"""Which keys of a log's line belong to the request.

They are listed, because all others are the log's own: a provider would refuse them, and must not see them.
"""

import math
from types import UnionType

from saidwhy.proxy.offline.forms.values import decoded, fields, structure
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.providers.bodies import Json

_KINDS: tuple[tuple[str, type | UnionType, str], ...] = (
    (
        "a number",
        int | float,
        """temperature top_p top_k top_a min_p typical_p frequency_penalty presence_penalty repetition_penalty
        repeat_penalty length_penalty max_tokens max_completion_tokens min_tokens n_predict top_logprobs
        thinking_budget thinking_token_budget""",
    ),
    (
        "true or false",
        bool,
        """parallel_tool_calls enable_thinking include_reasoning enable_search safe_prompt
        add_generation_prompt continue_final_message""",
    ),
    (
        "text",
        str,
        """model reasoning_effort reasoning_format verbosity service_tier prompt_cache_key safety_identifier
        guided_regex guided_grammar grammar cached_content""",
    ),
    (
        "a list",
        list,
        "tools functions modalities guided_choice stop_token_ids stop_sequences plugins data_sources "
        "mcp_servers tool_ids",
    ),
    (
        "an object",
        dict,
        """response_format logit_bias prediction stream_options web_search_options search_parameters
        compound_custom chat_template_kwargs structured_outputs guided_json json_schema
        nvext output_config""",
    ),
    ("text or an object", str | dict, "tool_choice function_call"),
    ("text or a list", str | list, "stop"),
)
_KEYS = {name: (words, kind) for words, kind, names in _KINDS for name in names.split()}
_SHARED: dict[str, type] = {
    "reasoning": dict,
    "thinking": dict,
    "provider": dict,
    "audio": dict,
    "stream": bool,
    "logprobs": bool,
    "user": str,
    "seed": int,
    "n": int,
}
"""Logs use these names too, so they are the request's only with a value of this type."""
NAMES = {*_KEYS, *_SHARED}
_OTHER_NAMES = {"maxTokens": "max_tokens", "topP": "top_p", "topK": "top_k", "stopSequences": "stop"}
"""As Bedrock and JavaScript's libraries have them."""
GROUPS = ("parameters", "params", "model_parameters", "modelParameters")


def parameters(line: Json) -> Json:
    """With all of `extra_body`, as the OpenAI client sends it."""
    given = {name: value for group in GROUPS for name, value in fields(line.get(group)).items()}
    given = _tidied({_OTHER_NAMES.get(name, name): value for name, value in given.items()}) | _tidied(line)
    kept = {name: value for name, value in given.items() if type(value) is _SHARED.get(name)}
    kept |= {name: _checked(name, value) for name, value in given.items() if name in _KEYS}
    return kept | fields(given.get("extra_body"))


def misfits(given: Json) -> list[str]:
    """The parameters whose values no provider would take, such as a Python class in place of a schema."""
    return [name for name, value in _tidied(given).items() if name in _KEYS and _fitted(name, value) is None]


def _tidied(given: Json) -> Json:
    """A data frame fills a column's gaps with null or NaN, and then writes its whole numbers as 5.0."""
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in given.items()
        if value not in (None, "", []) and not (isinstance(value, float) and math.isnan(value))
    }


def _fitted(name: str, value: object) -> object:
    kind, inner = _KEYS[name][1], decoded(value)
    if not isinstance(inner, str) and isinstance(inner, kind):
        return inner
    return value if isinstance(value, kind) else None


def _checked(name: str, value: object) -> object:
    if (fitted := _fitted(name, value)) is not None:
        return fitted
    structure(value, name)  # It names the likeliest cause.
    raise Unreadable(f"needs `{name}` to be {_KEYS[name][0]}")
