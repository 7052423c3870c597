"""The conventional marks by which a request is laid out."""

import re
from collections.abc import Iterator
from itertools import pairwise

from saidwhy.detectors.core.text import Span, sentences, trimmed

_TASK_KEY = re.compile(
    r"(?:\w++[ _-]){0,2}(?:questions?|q|query|task|instructions?|rules?|guidelines?|criteria|rubric"
    r"|constraints|goal|prompt|options|choices|labels|categories|format|schema|requirements)|policy",
    re.I,
)
_SOURCE = r"doc(?:ument)?|source|passage|chunk|snippet|excerpt|article|(?:search[ _])?result"
_TAGGED = re.compile(rf"<(/?)({_SOURCE})(?:[ _-]?\d++)?(?:\s[^<>]*+)?>", re.I)
_HEADING = re.compile(r"\s*+(?:#++ (.++)|<(\w++)>\s*+|[*]*+([^:.?!]{1,80}+):[*\s]*+)")
_ELEMENT = re.compile(r"\s*+<(\w++)>[^<]*+</\1>\s*+")
_QUESTION_MARK = re.compile(r"[?？؟]\W{0,4}\Z")

NUMBERED = re.compile(
    rf"^[ \t#*-]*+(?:\[(?:(?:{_SOURCE})[ _-]?)?\d++\]|(?:{_SOURCE}) ?[#\[]?\d++\]?[:.)]?)", re.I | re.M
)
CITATION = re.compile(rf"(?:\[|\b(?:{_SOURCE})[ _#-]{{0,2}})(\d++)", re.I)
MARKUP = re.compile(r"</?[A-Za-z][\w:-]*+(?:\s[^<>]*+)?>|^[ \t]*+```.*+", re.M)
BULLET = re.compile(r"[ \t]*+(?:[-*•+]|\d{1,3}[.)])[ \t]++")
LABEL = re.compile(r"[ \t*\"]*+(\w[\w /'()-]{0,40}+)[*\"]*+(?::\**+(?:\s|$|(?<=\":))|：)")
OPTION = re.compile(r"[ \t*-]*+(?:\([A-Ja-j]\)|[A-J][.):]|[a-j]\))\s")


def asks(sentence: str) -> bool:
    return bool(_QUESTION_MARK.search(sentence))


def names_task(label: str) -> bool:
    """Whether a heading, key or tag announces the task, as `Question` and `output_format` do."""
    return bool(_TASK_KEY.fullmatch(label))


def states_task(line: str) -> bool:
    """A label may also open a whole story, as in "Question: A man walks in...", which is no task."""
    label = LABEL.match(line) or _ELEMENT.fullmatch(line)
    return bool(OPTION.match(line) or (label and names_task(label[1]) and len(sentences(line)) == 1))


def heading(line: str) -> str | None:
    found = _HEADING.fullmatch(line)
    return found and found[found.lastindex or 0].strip("*: ")[:80]


def documents(prose: str) -> Iterator[tuple[Span, str]]:
    """Each retrieved document with its label: between tags, or from a number to the paragraph's end."""
    for opening, closing in pairwise(_TAGGED.finditer(prose)):
        if not opening[1] and closing[1]:
            yield (opening.start(), closing.end()), opening[0]
    for label, following in pairwise([*NUMBERED.finditer(prose), None]):
        if label:
            limit = following.start() if following else len(prose)
            body = trimmed(prose, label.end(), limit)[0]
            # Nothing marks the last document's end, and the question often follows on the next line.
            end = prose.find("\n\n" if following else "\n", body, limit)
            yield (label.start(), limit if end < 0 else end), label[0]


def blanked(text: str, spans: list[Span]) -> str:
    """Line breaks in place of each span, so that positions stay put and no sentence crosses one."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return "".join("\n" * (b - a) if odd % 2 else text[a:b] for odd, (a, b) in enumerate(pairwise(edges)))
