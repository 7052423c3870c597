"""A text too long for one sheet is read in parts, so that none of it is lost."""

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.text import Span, sentences

PART = 60_000
"""Characters on one sheet: about 15,000 tokens of English."""
MOST_PARTS = 8


def parts(text: str) -> list[Span]:
    """Cut between sentences where there are any. Raises `Inconclusive` past the limit."""
    check_length(len(text))
    spans, start = [], 0
    while len(text) - start > PART:
        last = sentences(text[start : start + PART])[-1:]
        end = start + (last[0][0] if last and last[0][0] > PART // 2 else PART)
        spans.append((start, end))
        start = end
    return [*spans, (start, len(text))]


def check_length(characters: int) -> None:
    if characters > PART * MOST_PARTS:
        raise Inconclusive(
            "too_large", f"The reader takes at most {PART * MOST_PARTS:,} characters of a text."
        )
