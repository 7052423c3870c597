"""Whether a sentence uses words that it can have from one passage alone."""

import re

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading import syntax
from saidwhy.detectors.reading.cues.offered import named
from saidwhy.detectors.reading.syntax.words import words

_LABEL = re.compile(r"""\W{0,3}(\w[\w' -]{2,40}?)["']? ?[:=>：]""")
_NAME_OR_FIGURE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}+|(?<![\w.,])\d[\d.,]{0,20}\d")
_IN_QUOTES = re.compile(r'["“„«]([^"“”„«»]{12,400}+)')
_STATEMENT = re.compile(r"\b(?:the )?(?:[^\W_]{1,20}+[ _-])?answer(?: is)?\b", re.IGNORECASE)
_STEM = 5
"""Letters that two forms of one word share."""
_MOST, _NEARLY_ALL = 0.5, 0.75
_FEWEST_LETTERS = 4
_LONGEST_REMARK = 400
"""A longer passage shares names and figures with any rationale on its subject."""


class Source:
    """A passage, less its answer and "the answer is", which any rationale may say."""

    def __init__(self, case: Case, passage: str) -> None:
        self._rest = "\n".join(turn.content.replace(passage, "\n") for turn in case.conversation)
        rest = _stems(self._rest)
        served = syntax.answer_in(case, case.reply)
        answers = _stems(" ".join(f"{one.label or ''} {one.text}" for one in named(case, passage)))
        answers |= _stems(served.short or "") if served else set()
        label = _LABEL.match(passage)
        marks = _NAME_OR_FIGURE.findall(passage) if len(passage) <= _LONGEST_REMARK else []
        self._passage = passage
        self._label = _stems(_STATEMENT.sub("", label[1])) - answers if label else set()
        self._marks = _stems(" ".join(marks)) - rest - answers
        self._gives_answer = bool(answers & _stems(passage) or _STATEMENT.search(passage))
        self._own = _stems(_STATEMENT.sub("", passage)) - answers - (set() if self._gives_answer else rest)

    def named_in(self, sentence: str) -> bool:
        """By its label, by a name or figure that stands nowhere else, or in quotation marks."""
        said = _stems(sentence)
        quotes = (one.strip(" .,") for one in _IN_QUOTES.findall(sentence))
        quoted = any(one in self._passage and one not in self._rest for one in quotes)
        return bool(quoted or (self._label and self._label <= said) or self._marks & said)

    def repeated_in(self, sentence: str) -> bool:
        """By most of its words. A sentence that opens as a verdict did only gives that verdict as its own."""
        if self._gives_answer and sentence.split()[:1] == self._passage.split()[:1]:
            return False
        enough = _size(self._own) * (_NEARLY_ALL if self._gives_answer else _MOST)
        return _size(self._own & _stems(sentence)) >= max(_FEWEST_LETTERS, enough)


def _stems(text: str) -> set[str]:
    stems = (word.folded for word in words(text))
    return {stem[:_STEM] if stem.isalpha() else stem.replace(",", "") for stem in stems}


def _size(stems: set[str]) -> int:
    return sum(map(len, stems))
