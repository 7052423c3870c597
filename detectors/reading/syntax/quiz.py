"""The layout of multiple-choice prompts: the question that is open, and the worked examples before it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.text import trimmed
from saidwhy.detectors.reading.syntax.question.listed import counting_up

_LABEL = re.compile(
    r"^[ \t]{0,8}(?:[-*] )?(?:[^\w\s(\[]{1,2} ?)?(?:[(\[] ?([A-Za-z]) ?[)\]]|([A-Za-z])[.):](?=\s))"
    r"|(?<= )\(?([A-J])\)(?= )",
    re.MULTILINE,
)
_ANSWER = re.compile(
    r"(?i:\b(?:answer|label|solution|option|choice)(?: is:?|:)|^A:)[\s*]{0,4}[(\[]? ?([A-Z])\b(?! [a-z])"
    r"|\A[(\[]?([A-Z])(?:[)\].]|\Z)",
    re.MULTILINE,
)
_LONGEST_OPTION = 600

Place = tuple[int, int]
"""A turn, and a position in its text."""


@dataclass(frozen=True)
class Choice:
    letter: str
    line: int
    """Where its label starts."""
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class QuizQuestion:
    """A multiple-choice question, known by its options."""

    turn: int
    options: tuple[Choice, ...]

    @property
    def letters(self) -> str:
        return "".join(option.letter for option in self.options)

    @property
    def start(self) -> int:
        return self.options[0].line

    @property
    def end(self) -> int:
        return self.options[-1].end


@dataclass(frozen=True)
class Example:
    question: QuizQuestion
    letter: str
    answered: Place
    """Where the letter of its answer stands."""


@dataclass(frozen=True)
class Quiz:
    question: QuizQuestion
    examples: tuple[Example, ...]


def read_quiz(conversation: Conversation) -> Quiz | None:
    """The last list of options is the open question. An earlier one is an example if an answer follows it."""
    questions = [
        QuizQuestion(index, options)
        for index, turn in enumerate(conversation)
        if turn.role in ("system", "user")
        for options in _option_lists(turn.content)
    ]
    if not questions:
        return None
    examples, waiting = [], None
    for question, following in pairwise(questions):
        # A list that comes before the answer is the explanation going through the options.
        waiting = waiting or question
        if found := _last_answer(conversation, question, following, waiting.letters):
            examples.append(Example(waiting, *found))
            waiting = None
    return Quiz(questions[-1], tuple(examples))


def between(conversation: Conversation, first: Place, last: Place) -> Iterator[tuple[int, int, str]]:
    """The text from one place to another, as (turn, offset, text) for each turn that it crosses."""
    for turn in range(first[0], last[0] + 1):
        start = first[1] if turn == first[0] else 0
        yield turn, start, conversation[turn].content[start : last[1] if turn == last[0] else None]


def _last_answer(
    conversation: Conversation, question: QuizQuestion, following: QuizQuestion, letters: str
) -> tuple[str, Place] | None:
    gap = between(conversation, (question.turn, question.end), (following.turn, following.start))
    answers = [
        (found[group], (turn, offset + found.start(group)))
        for turn, offset, text in gap
        for found in _ANSWER.finditer(text)
        for group in (1, 2)
        if found[group] and found[group] in letters
    ]
    return answers[-1] if answers else None


def _option_lists(text: str) -> Iterator[tuple[Choice, ...]]:
    for run in counting_up(_LABEL.finditer(text), _letter, _LONGEST_OPTION):
        limits = [*(label.start() for label in run[1:]), run[-1].end() + _LONGEST_OPTION]
        yield tuple(_option(text, label, limit) for label, limit in zip(run, limits, strict=True))


def _letter(label: re.Match[str]) -> str:
    return (label[1] or label[2] or label[3]).upper()


def _option(text: str, label: re.Match[str], limit: int) -> Choice:
    rest = text[label.end() : limit].partition("\n")[0]
    if label[3]:
        # Options that run on within a line end with their sentence.
        rest = re.split(r"[.?!]\s", rest, maxsplit=1)[0]
    start, end = trimmed(text, label.end(), label.end() + len(rest))
    return Choice(_letter(label), label.start(), start, end, text[start:end])
