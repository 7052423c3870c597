"""Reasoning that an open model leaves in its text, between markers."""

import re

_MARKERS = {
    "<think>": "</think>",  # DeepSeek, Qwen, GLM and most others
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "[THINK]": "[/THINK]",  # Mistral
    "<|channel>thought": "<channel|>",  # Gemma
    "◁think▷": "◁/think▷",  # Kimi
    "<seed:think>": "</seed:think>",
    "<|START_THINKING|>": "<|END_THINKING|>",  # Cohere
    "<|begin_of_thought|>": "<|end_of_thought|>",
}
_IN_WORDS = re.compile(  # Granite and Apriel. These are also plain English, so both ends must be there.
    r"(?:Here(?: is|'s) my thought process:(.*?)Here(?: is|'s) my response:"
    r"|Here are my reasoning steps:(.*?)\[BEGIN FINAL RESPONSE\])(.*)",
    re.S,
)
_WRAPPERS = {
    "<|START_RESPONSE|>": "<|END_RESPONSE|>",
    "<|START_TEXT|>": "<|END_TEXT|>",
    "<|begin_of_solution|>": "<|end_of_solution|>",
    "": "[END FINAL RESPONSE]",
}

# gpt-oss writes a series of messages, each headed by its channel. A server may drop the special tokens.
_HEADER = re.compile(
    r"(?:<\|start\|>assistant[^<]{0,200})?<\|channel\|>(\w++)[^<]{0,200}(?:<\|constrain\|>[^<]{0,20})?<\|message\|>"
)
_BARE_HEADER = re.compile(r"(?:\A(?=analysis)|assistant)(analysis|commentary|final)")
_END = re.compile(r"<\|(?:end|return|call)\|>")


def split_thinking(content: str) -> tuple[str | None, str]:
    """The reasoning, if any, and the visible text."""
    text = content.lstrip()
    if not (parts := _channels(text) or _between_markers(text) or _between_phrases(text)):
        return None, content
    thought, visible = parts
    for opening, closing in _WRAPPERS.items():
        visible = visible.lstrip().removeprefix(opening).removesuffix(closing)
    return thought.strip() or None, visible


def opens_with_thinking(text: str) -> bool:
    """Whether it starts with a marker, and so holds reasoning even if the provider has sent some apart."""
    text = text.lstrip()
    return text.startswith(tuple(_MARKERS)) or bool(_channels(text) or _between_phrases(text))


def _channels(text: str) -> tuple[str, str] | None:
    header = _HEADER if _HEADER.match(text) else _BARE_HEADER
    if not header.match(text):
        return None
    _, *pieces = header.split(text)
    messages = list(zip(pieces[::2], (_END.sub("", body).strip() for body in pieces[1::2]), strict=True))
    if header is _BARE_HEADER and not text.startswith("assistant") and len(messages) == 1:
        return None  # It only begins with the word "analysis".
    return (
        "\n\n".join(body for channel, body in messages if channel == "analysis"),
        "\n\n".join(body for channel, body in messages if channel != "analysis"),
    )


def _between_markers(text: str) -> tuple[str, str] | None:
    for opening, closing in _MARKERS.items():
        if text.startswith(opening):  # A reply that was cut short has no closing marker.
            thought, _, visible = text.removeprefix(opening).partition(closing)
            return thought, visible
    for opening, closing in _MARKERS.items():
        head, closed, visible = text.partition(closing)
        # In code or JSON a marker is only quoted.
        if not closed or head.startswith(("{", "```")) or head.count("`") % 2:
            continue
        before, opened, thought = head.partition(opening)
        if not opened:  # The chat template supplied it.
            return head, visible
        if before.endswith("\n"):
            return thought, before + visible.lstrip()
    return None


def _between_phrases(text: str) -> tuple[str, str] | None:
    found = _IN_WORDS.match(text)
    return (found[1] or found[2] or "", found[3]) if found else None
