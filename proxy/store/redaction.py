"""Takes text out of a record before it is stored."""

import re
from collections.abc import Sequence
from typing import Any

from saidwhy.proxy.record import Audit, Original

MARK = "[redacted]"

_TEXT = {"messages", "reply", "findings", "tags", "conversation", "prompt_version"}
_OUR_WORDS = frozenset(
    {"role", "reasoning_kind", "finish", "detector", "scope", "verdict", "reason", "op", "arm", "cue_kind"}
)
"""Fields of the record whose values come from our own fixed lists."""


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
    clean_text, clean_request = _walk(text, patterns, _OUR_WORDS), _walk(request, patterns, frozenset())
    if clean_text == text and clean_request == request:
        return audit, original
    clean = Audit.model_validate(audit.model_dump(exclude=_TEXT) | clean_text | {"redacted": True})
    return clean, original and original.model_copy(update={"request": clean_request})


def _walk(value: Any, patterns: Sequence[re.Pattern[str]], spared: frozenset[str]) -> Any:
    if isinstance(value, str):
        return redact_text(value, patterns)
    if isinstance(value, list | tuple):
        return type(value)(_walk(item, patterns, spared) for item in value)
    if isinstance(value, dict):
        return {
            key: item if key in spared else _walk(item, patterns, frozenset() if key == "tags" else spared)
            for key, item in value.items()
        }
    return value
