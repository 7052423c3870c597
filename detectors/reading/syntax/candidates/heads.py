"""Numbered labels that head a block: "Response A:", "## Output (b)", "[The End of Answer 2]", "<draft_1>"."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from saidwhy.detectors.reading.syntax.candidates.ordinals import ORDINAL, named

_HEAD = re.compile(
    r"""^[ \t>#*_=~•-]{0,40}+
         (?: (?P<listed>[(\[]?\w{1,3}(?:[)\]][.:]?|[.:](?=[\s*])|：))
           | [\[<【][^\n\[\]<>【】"=]{1,80}+[\]>】][ *=-]{0,40}+[:：]?
           | [^\n:：.!?。"{<]{1,70}+(?:[:：]|$|(?P<stop>\.(?=\ ))) )\**+
       | </?[^\W\d][\w-]{0,40}+>
       | (?<=[.?!"”]\ )[A-Z][a-z]{2,20}+\ [A-Z1-9]:""",
    re.M | re.X,
)
_CLOSES = re.compile(r"[<\[]/|(?<![a-z])(?:ende?|fin|fim)(?![a-z])|конец|结束|終了|終わり|끝", re.I)
_CAPTION = re.compile(r"[)\]]?(?: ?[(（|,:]| [-–—] )[^\w\n]{0,3}\w")
"""What follows the label in "Candidate 1 (Ana Ruiz):" belongs to the candidate."""
_QUIZ = re.compile(r"option|choice|opción|opção|opzione|вариант|选项|選択肢")
_MOST_HEADS = 5_000


class Head(NamedTuple):
    turn: int
    start: int
    end: int
    ordinal: str
    noun: str
    label: str
    frame: str
    """Its text without the ordinal, which its siblings share."""

    @property
    def closes(self) -> bool:
        return bool(_CLOSES.search(self.frame))


def heads_in(turn: int, text: str) -> list[Head]:
    return list(islice((head for found in _HEAD.finditer(text) for head in _heads(turn, found)), _MOST_HEADS))


def _heads(turn: int, found: re.Match[str]) -> Iterator[Head]:
    """One for each ordinal: "Turn 2, Assistant A:" may be a sibling of either kind."""
    line = found[0]
    for ordinal in ORDINAL.finditer(line):
        noun, label = named(ordinal)
        if not (noun or found["listed"] or line.strip(" #*=-[]<>【】\r") == ordinal[0]):
            continue
        if found["stop"] and ordinal.end() != len(line.rstrip("*")) - 1:
            continue  # A sentence, where "Candidate 1. Ana has..." is a label.
        is_captioned = noun and _CAPTION.match(line, ordinal.end()) and not _CLOSES.search(line)
        end = ordinal.end() + line.startswith((")", "]"), ordinal.end()) if is_captioned else len(line)
        frame = re.sub(r"\d+", "", f"{line[: ordinal.start()]}\0{line[ordinal.end() : end]}").strip()
        noun = "example" if "example" in line.lower() else "" if _QUIZ.fullmatch(noun) else noun
        yield Head(turn, found.start(), found.start() + end, ordinal[0], noun, label, frame)
