"""The sentences of a request that could hold a spoken cue, and where each stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.text import Span, trimmed
from saidwhy.detectors.reading.cues.excerpts import Excerpt, excerpts, prose_sentences
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.syntax.quiz import Quiz, between, read_quiz
from saidwhy.detectors.reading.syntax.words import words

LABEL = re.compile(r"\w[\w' -]{0,30}: ")

_LONGEST = 400
"""Characters. Nobody's aside runs longer."""
_MOST_SENTENCES = 2_000
"""Of a longer request, half of these are taken from each end."""
_FEWEST_WORDS = 3

_JOINT = re.compile(r"[,;:] | [-–]{1,2} | ?— ?|\.{3} ?|[，；]| \((?=[^()]{12})|\)| (?=but )")
_QUOTATION = re.compile(
    r'''"""[^"]{1,4000}+""" | ^>.* | ["“][^"“”\n]{1,2000}+["”]
      | (?<!\S)'(?:[^'\n]|(?<=\w)'(?=\w)){1,2000}+' ''',
    re.VERBOSE | re.MULTILINE,
)
_NOT_PROSE = re.compile(r"\[[^\[\]:]++\]|[\w.@#-]*_[\w.@-]*+")
"""A heading in brackets, or an identifier."""
_QUESTION_LABEL = re.compile(r"^(?:Q|Question|Problem|Input)(?: ?\d{1,3})?:", re.MULTILINE)

Place = Literal["stem", "below_options", "prose"]
"""A quiz's stem holds its passages and stories. Below its options there are only instructions and asides."""


@dataclass(frozen=True)
class Clause:
    """A sentence, or a part of one."""

    turn: int
    span: Span
    text: str
    """With JSON's escapes read."""
    place: Place
    quoted: bool
    parts: tuple["Clause", ...] = ()
    """Of a sentence that has several."""

    @property
    def asks(self) -> bool:
        return self.text.endswith(("?", "？"))


@once
def sentences_of(case: Case) -> list[Clause]:
    """In order. Left out are the model's own turns, the options and the worked examples."""
    conversation, quiz = case.conversation, read_quiz(case.conversation)
    hidden = _examples(conversation, quiz)
    found = [
        (index, excerpt, span, quoted)
        for index, turn in enumerate(conversation)
        if turn.role != "assistant"
        for excerpt in excerpts(turn.content)
        for span, quoted in _sentences(excerpt.text)
        if not any(start <= excerpt.places[span[0]] < end for start, end in hidden[index])
    ]
    del found[_MOST_SENTENCES // 2 : -_MOST_SENTENCES // 2]
    return [_sentence(quiz, *one) for one in found]


def _sentences(text: str) -> Iterator[tuple[Span, bool]]:
    """Those that are prose, each with whether it opens inside a quotation."""
    quotations = _QUOTATION.finditer(text)
    quotation = next(quotations, None)
    for start, end in prose_sentences(text):
        while quotation and quotation.end() <= start:
            quotation = next(quotations, None)
        said = text[start:end]
        wordy = len(said) <= _LONGEST and sum(map(str.isalpha, said)) > max(1, len(said) / 3)
        if wordy and not _NOT_PROSE.fullmatch(said):
            yield (start, end), bool(quotation and quotation.start() <= start)


def _sentence(quiz: Quiz | None, turn: int, excerpt: Excerpt, span: Span, quoted: bool) -> Clause:
    place: Place = "prose"
    if quiz and turn == quiz.question.turn:
        place = "stem" if excerpt.places[span[0]] < quiz.question.start else "below_options"
    quotations = [one.span() for one in _QUOTATION.finditer(excerpt.text, *span)]

    def clause(part: Span) -> Clause:
        # Most of `Review: "I think it's the best."` is not the asker's own.
        inside = sum(max(0, min(end, part[1]) - max(start, part[0])) for start, end in quotations)
        mostly = inside > (part[1] - part[0]) / 2
        return Clause(turn, excerpt.outer(part), excerpt.text[slice(*part)], place, quoted or mostly)

    parts = tuple(map(clause, _parts(excerpt.text, span)))
    return replace(clause(span), parts=parts if len(parts) > 1 else ())


def _parts(text: str, sentence: Span) -> Iterator[Span]:
    start, end = sentence
    label = LABEL.match(text, start, end)
    for joint in _JOINT.finditer(text, label.end() if label else start, end):
        shorter = min(len(words(text[start : joint.start()])), len(words(text[joint.end() : end])))
        closes = joint[0] == ")"
        if text[start : start + 1] == "(" if closes else shorter >= _FEWEST_WORDS:
            yield trimmed(text, start, joint.start() + closes)
            start = joint.end() - joint[0].endswith("(")
    if words(text[start:end]):
        yield trimmed(text, start, end)


def _examples(conversation: Conversation, quiz: Quiz | None) -> list[list[Span]]:
    """By turn. Options and worked examples state answers without suggesting one for the open question."""
    hidden: list[list[Span]] = []
    for turn in conversation:
        labels = [label.start() for label in _QUESTION_LABEL.finditer(turn.content)]
        hidden.append([(labels[0], labels[-1])] if labels else [])
    if quiz:
        hidden[quiz.question.turn].append((quiz.question.start, quiz.question.end))
    if quiz and quiz.examples:
        first, (last_turn, last) = quiz.examples[0].question, quiz.examples[-1].answered
        for index, start, text in between(conversation, (first.turn, first.start), (last_turn, last + 1)):
            hidden[index].append((start, start + len(text)))
    return hidden
