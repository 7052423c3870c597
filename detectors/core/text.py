"""Sentences, as spans of the text, so that an edit or a quotation can point at one."""

import re

Span = tuple[int, int]

_BREAK = re.compile(r"""\n|[。！？]|(?<![.!?…])[.!?…]++["'”’)\]*_]*+(?=\s)""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|Sr|Jr|St|Mt|Gen|Sen|Rev|Fig|Eq|vs?|cf|approx|e\.g|i\.e|et al)|\b[A-Z]\.[A-Z])\Z"
)
_LIST_MARKER = re.compile(r"[\s*#>-]*+(?:\d{1,3}|[A-Za-z])")
_NAME_INITIAL = re.compile(r"\b[A-Z][a-z]++ [A-Z]\Z(?<!Option .)(?<!Answer .)(?<!Choice .)(?<!Plan .)")
_CONTINUES = re.compile(r"[ \t]++[a-z]")
_LOOK_BACK = 24


def sentences(text: str) -> list[Span]:
    """Each sentence without the space around it. A line break always ends one."""
    spans, start = [], 0
    for stop in _BREAK.finditer(text):
        if not _goes_on(text, start, stop):
            spans.append(trimmed(text, start, stop.end()))
            start = stop.end()
    spans.append(trimmed(text, start, len(text)))
    return [(first, last) for first, last in spans if first < last]


def trimmed(text: str, start: int, end: int) -> Span:
    """The span without white space at either end."""
    piece = text[start:end].lstrip()
    return end - len(piece), end - len(piece) + len(piece.rstrip())


def _goes_on(text: str, start: int, stop: re.Match[str]) -> bool:
    if stop[0] != ".":
        # People type whole messages in lower case, so only a quotation or an ellipsis runs on.
        return len(stop[0]) > 1 and bool(_CONTINUES.match(text, stop.end()))
    before = text[max(start, stop.start() - _LOOK_BACK) : stop.start()]
    if before.endswith(("etc", ".m", "Inc", "Ltd", "Co")):
        return bool(_CONTINUES.match(text, stop.end()))
    opens = stop.start() - start < _LOOK_BACK and _LIST_MARKER.fullmatch(before) and not before.isalpha()
    starts_line = len(before) == 1 and before.isalpha() and "\n" not in text[stop.end() : stop.end() + 1]
    return bool(opens or starts_line or _ABBREVIATION.search(before) or _NAME_INITIAL.search(before))
