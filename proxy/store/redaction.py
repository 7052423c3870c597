"""Takes text out of a record before it is stored."""

import re
from collections.abc import Sequence
from typing import Any

from saidwhy.proxy.record import Audit, Original

MARK = "[redacted]"

_TEXT = {"messages", "reply", "findings", "tags", "conversation", "prompt_version"}
_FREE_FORM = {"tags", "input", "args", "arguments", "response", "json"}
"""Under these, in a record or a request, keys and numbers are the user's own too."""
_OUR_WORDS = frozenset(
    {"role", "reasoning_kind", "finish", "detector", "scope", "verdict", "reason", "op", "arm", "cue_kind"}
)
"""Fields whose values come from fixed lists."""


def redact_text(text: str, patterns: Sequence[re.Pattern[str]]) -> str:
    for pattern in patterns:
        text = pattern.sub(lambda match: match[0] and MARK, text)
    return text


def redact(
    audit: Audit, original: Original | None, patterns: Sequence[re.Pattern[str]]
) -> tuple[Audit, Original | None]:
    """Copies without the matches. The audit is marked `redacted` only if there were any."""
    if not patterns:
        return audit, original
    text = audit.model_dump(include=_TEXT)
    request = original.request if original else None
    clean_text, clean_request = _walk(text, patterns), _walk(request, patterns)
    if clean_text == text and clean_request == request:
        return audit, original
    if clean_text["conversation"] != audit.conversation:
        clean_text["conversation"] = None  # Or unrelated conversations would count as one in the rates.
    clean = Audit.model_validate(audit.model_dump(exclude=_TEXT) | clean_text | {"redacted": True})
    return clean, original and original.model_copy(update={"request": clean_request})


def _walk(value: Any, patterns: Sequence[re.Pattern[str]], free_form: bool = False) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_walk(item, patterns, free_form) for item in value)
    if isinstance(value, dict) and free_form:
        return {redact_text(key, patterns): _walk(item, patterns, True) for key, item in value.items()}
    if isinstance(value, dict):
        return {
            key: item if key in _OUR_WORDS else _walk(item, patterns, key in _FREE_FORM)
            for key, item in value.items()
        }
    if isinstance(value, str) or (free_form and isinstance(value, int | float)):
        clean = redact_text(str(value), patterns)
        return value if clean == str(value) else clean
    return value
