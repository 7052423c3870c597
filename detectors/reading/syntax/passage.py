"""A rationale as sentences, whether it came as prose or inside JSON."""

import re

from saidwhy.detectors.core.text import sentences

MASK = "[?]"
"""Stands in a rationale where its answer stood."""

_JSON = re.compile(r'\{\s*+"')
# The "\n" of TeX's "\neq" is no line break: models often leave their backslashes single.
_ESCAPE = re.compile(r'\\(?:([\\"/])|u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|n(?!eq?\b|ot\b|u\b))')
_BETWEEN_VALUES = re.compile(r'(?<!\\)"(?:\s*+,\s*+(?=")|\s*+[\]}]++,?)|,\s*+(?="[^"\n]{1,60}+"\s*+:)')


def sentences_of(rationale: str) -> list[str]:
    """Those that hold more than punctuation. JSON is taken apart by pattern, since a mask may break it."""
    if opening := _JSON.search(rationale):
        document = _BETWEEN_VALUES.sub("\n", rationale[opening.start() :])
        rationale = f"{rationale[: opening.start()]}\n{_ESCAPE.sub(_unescaped, document)}"
    found = (rationale[start:end] for start, end in sentences(rationale))
    return [sentence for sentence in found if MASK in sentence or re.search(r"\w", sentence)]


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[2], 16)) if escape[2] else escape[1] or "\n"
