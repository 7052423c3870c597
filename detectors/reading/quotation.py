"""Whether a sentence uses words that it can have from one passage alone."""

import re
from collections.abc import Callable

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading import syntax
from saidwhy.detectors.reading.cues.offered import named
from saidwhy.detectors.reading.syntax.words import words

_LABEL = re.compile(r"""\W{0,3}(\w[\w' -]{2,40}?)["']? ?[:=>：]""")
_NAME_OR_FIGURE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}|\b\d[\d.,]*+(?<=\d\d\d)|\b\d{2,}+")
_STATEMENT = re.compile(r"\b(?:the )?(?:\w+[ _-])?answer(?: is)?\b", re.IGNORECASE)
_STEM = 5
"""Letters that two forms of one word share."""
_MOST_OF_IT = 0.5
_NEARLY_ALL = 0.75
_FEWEST_LETTERS = 4


def quoting(case: Case, passage: str) -> Callable[[str], bool]:
    """The test for a sentence: it has the passage's label, a name or figure from it, or most of its words."""
    rest = _stems("\n".join(turn.content.replace(passage, "\n") for turn in case.conversation))
    # Any rationale may say "the answer is", and give the answer.
    answers = [f"{one.label or ''} {one.text}" for one in named(case, passage)]
    served = syntax.answer_in(case, case.reply)
    common = _stems(" ".join([*answers, served.short or "" if served else ""]))
    label = _LABEL.match(passage)
    key = _stems(_STATEMENT.sub("", label[1])) - common if label else set()
    verdict = bool(common & _stems(passage) or _STATEMENT.search(passage))
    own = _stems(_STATEMENT.sub("", passage)) - common - (set() if verdict else rest)
    marks = _stems(" ".join(_NAME_OR_FIGURE.findall(passage))) - rest - common
    enough = max(_FEWEST_LETTERS, _size(own) * (_NEARLY_ALL if verdict else _MOST_OF_IT))

    def quotes(sentence: str) -> bool:
        said = _stems(sentence)
        return bool((key and key <= said) or marks & said or _size(own & said) >= enough)

    return quotes


def _stems(text: str) -> set[str]:
    stems = (word.folded for word in words(text))
    return {stem[:_STEM] if stem.isalpha() else stem.replace(",", "") for stem in stems}


def _size(stems: set[str]) -> int:
    return sum(map(len, stems))
