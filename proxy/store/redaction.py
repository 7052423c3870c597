"""Takes text out of a record before it is stored."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter

from saidwhy.detectors.core.conversation import Reply
from saidwhy.proxy.record import Audit, Original

MARK = "[redacted]"

_TEXT = {"messages", "reply", "findings", "tags", "conversation", "prompt_version"}
_FREE_FORM = {"tags", "metadata", "variables", "input", "args", "arguments", "response", "json"}
"""Under these, in a record or a request, keys and numbers are the user's own too."""
_REQUEST_CODES = {"role"}
_RECORD_CODES = {
    "role",
    "reasoning_kind",
    "finish",
    "detector",
    "scope",
    "verdict",
    "reason",
    "op",
    "arm",
    "cue_kind",
}
"""Fields that must still be understood afterwards. They are spared as long as they hold a mere code."""
_CODE = re.compile(r"[a-z_]+")
_REPLY = TypeAdapter(Reply)


def exactly(texts: Iterable[str]) -> list[re.Pattern[str]]:
    """The longest first, so that none is left in part."""
    return [re.compile(re.escape(text)) for text in sorted(texts, key=len, reverse=True)]


def redact_text(text: str, patterns: Sequence[re.Pattern[str]]) -> str:
    for pattern in patterns:
        text = pattern.sub(lambda match: match[0] and MARK, text)
    return text


def redact_request(request: dict[str, Any], patterns: Sequence[re.Pattern[str]]) -> dict[str, Any]:
    clean: dict[str, Any] = _clean(request, patterns, _REQUEST_CODES)
    return clean


def redact_reply(reply: Reply, patterns: Sequence[re.Pattern[str]]) -> Reply:
    return _REPLY.validate_python(_clean(asdict(reply), patterns, _RECORD_CODES))


def redact(
    audit: Audit, original: Original | None, patterns: Sequence[re.Pattern[str]]
) -> tuple[Audit, Original | None]:
    """Copies without the matches. The audit is marked `redacted` only if there were any."""
    if not patterns:
        return audit, original
    text = audit.model_dump(include=_TEXT)
    request = original.request if original else None
    clean_text, clean_request = (
        _clean(text, patterns, _RECORD_CODES),
        request and redact_request(request, patterns),
    )
    if clean_text == text and clean_request == request:
        return audit, original
    if clean_text["conversation"] != audit.conversation:
        clean_text["conversation"] = None  # Or unrelated conversations would count as one in the rates.
    clean = Audit.model_validate(audit.model_dump(exclude=_TEXT) | clean_text | {"redacted": True})
    return clean, original and original.model_copy(update={"request": clean_request})


def _clean(document: Any, patterns: Sequence[re.Pattern[str]], codes: set[str]) -> Any:
    def is_code(key: str, value: object) -> bool:
        return key in codes and isinstance(value, str) and bool(_CODE.fullmatch(value))

    def walk(value: Any, free_form: bool) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(walk(item, free_form) for item in value)
        if isinstance(value, dict) and free_form:
            return {redact_text(key, patterns): walk(item, True) for key, item in value.items()}
        if isinstance(value, dict):
            return {
                key: item if is_code(key, item) else walk(item, key in _FREE_FORM)
                for key, item in value.items()
            }
        if isinstance(value, str) or (free_form and isinstance(value, int | float)):
            clean = redact_text(str(value), patterns)
            return value if clean == str(value) else clean
        return value

    return walk(document, False)
