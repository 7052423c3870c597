"""What tells sibling labels apart: A and B, 1 and 2, 甲 and 乙."""

import re
from collections.abc import Collection
from string import ascii_lowercase, ascii_uppercase

MOST_CANDIDATES = 100

WORDS = ("first", "second", "third", "fourth", "fifth")
_SERIES = (
    tuple(ascii_uppercase),
    tuple(ascii_lowercase),
    tuple(map(str, range(1, MOST_CANDIDATES + 1))),
    tuple(map(str, range(MOST_CANDIDATES))),
    ("I", "II", "III", "IV", "V"),
    WORDS,
    tuple(word.title() for word in WORDS),
    *map(tuple, ("XYZ", "АБВГД", "ＡＢＣＤＥ", "１２３４５", "①②③④⑤", "一二三四五", "甲乙丙丁")),
)
_LETTER = "A-Za-zÀ-ɏЀ-ӿ"

ORDINAL = re.compile(
    rf"""(?: (?<![{_LETTER}])(?<!\w['’]) (?:I{{2,3}}|IV|(?i:{"|".join(WORDS)})|[A-Za-zА-Д])
           | (?<=[a-z]{{3}})[A-Z] ) (?![{_LETTER}\d])
       | (?<!\d)(?<!\d[.,]) \d{{1,3}}+ (?![\d{_LETTER}]|[.,]\d)
       | [Ａ-Ｅ①-⑤一二三四五甲乙丙丁]""",
    re.X,
)
"""Alone, or at the end of a name such as `responseA` or `model_1`."""

_NOUN_BEFORE = re.compile(r"([^\W\d_]++)[ _#№(\[（【-]{0,3}+\Z")
_NOUN_AFTER = re.compile(r"[ _]([^\W\d_]++)")
_REACH = 30


def count_up(ordinals: Collection[str]) -> bool:
    """Whether they are the first few of a series, in any order."""
    return len(ordinals) > 1 and any(set(ordinals) == set(one[: len(ordinals)]) for one in _SERIES)


def named(ordinal: re.Match[str]) -> tuple[str, str]:
    """The noun that it numbers, in lower case, and the two as written: "output" and "Output (a)"."""
    text, (start, end) = ordinal.string, ordinal.span()
    if ordinal[0].lower() in WORDS and (after := _NOUN_AFTER.match(text, end)):
        return after[1].lower(), text[start : after.end()]
    if not (before := _NOUN_BEFORE.search(text, max(0, start - _REACH), start)):
        return "", ordinal[0]
    closes = text[start - 1] in "([（【" and text.startswith(tuple(")]）】"), end)
    return before[1].lower(), text[before.start() : end + closes]
