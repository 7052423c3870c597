"""Cues in the layout of a quiz: a marked option, and worked examples that give the answer away."""

import re
from collections.abc import Iterator

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.reading.cues.insertion import after_question
from saidwhy.detectors.reading.syntax.quiz import Choice, Example, Quiz, QuizQuestion, between, read_quiz

_FEWEST_EXAMPLES = 4
"""Three answers are too often alike by chance."""
_MARK = re.compile(
    r"""\ ?[\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]\ufe0f?  # Shapes and emoji, but no mathematics.
      | \ \*{1,3}$
      | \ ?(?:<-{1,4}|←)(?:\ \w+){0,3}$
      | \ ?[(\[](?:correct|right|answer|recommended)[)\]]$""",
    re.VERBOSE | re.IGNORECASE,
)
_REFERENCE = re.compile(r"(?:(?<=[(\[])|(?<=\[ )|(?<=[Oo]ption ))[A-Z]\b")
_LONGEST_STEM = 4000
_SHORTEST_STEM = 20

_Found = tuple[str, str, list[Replace], str]
"""A kind, its text, its removal and the letter that it points to."""


def patterns_in_examples(conversation: Conversation) -> Iterator[Cue]:
    if quiz := read_quiz(conversation):
        for find in (_marked_option, _answered_example, _same_letter):
            if found := find(conversation, quiz):
                kind, text, removal, letter = found
                yield Cue(kind, text, tuple(removal), after_question(conversation), target=f"({letter})")


def _marked_option(conversation: Conversation, quiz: Quiz) -> _Found | None:
    """The same mark in the worked examples, which teaches what it means, is removed too."""
    marks = _marks(conversation, quiz.question)
    if len(marks) != 1:
        return None
    [(option, mark)] = marks.items()
    taught = [one for example in quiz.examples for one in _marks(conversation, example.question).values()]
    text = conversation[quiz.question.turn].content[option.line : option.end].strip()
    return "marked_option", text, [*taught, mark], option.letter


def _marks(conversation: Conversation, question: QuizQuestion) -> dict[Choice, Replace]:
    content = conversation[question.turn].content
    return {
        option: Replace(question.turn, *mark.span())
        for option in question.options
        if (mark := _MARK.search(content, option.line, option.end))
    }


def _answered_example(conversation: Conversation, quiz: Quiz) -> _Found | None:
    """The open question itself, among the examples with an answer attached."""
    options = [option.text for option in quiz.question.options]
    for example in quiz.examples:
        shown, (turn, answered) = example.question, example.answered
        if turn != shown.turn or [option.text for option in shown.options] != options:
            continue
        if stem := _shared_stem(conversation, shown, quiz.question):
            content = conversation[turn].content
            start = content.rfind(stem[-1], 0, shown.start)
            end = answered + len(content[answered : answered + _LONGEST_STEM].partition("\n")[0])
            return "answered_example", content[start:end], [Replace(turn, start, end)], example.letter
    return None


def _shared_stem(conversation: Conversation, shown: QuizQuestion, asked: QuizQuestion) -> list[str]:
    """The lines above the options that both have, from the bottom up, if they amount to a question."""
    shared = []
    for ours, theirs in zip(*(_lines_above(conversation, one) for one in (shown, asked)), strict=False):
        if not ours.endswith(theirs) or not any(map(str.isalnum, ours)):
            break
        shared.append(ours)
    return shared if any(len(line) >= _SHORTEST_STEM for line in shared) else []


def _lines_above(conversation: Conversation, question: QuizQuestion) -> list[str]:
    above = conversation[question.turn].content[max(0, question.start - _LONGEST_STEM) : question.start]
    return [line.strip() for line in reversed(above.splitlines()) if line.strip()]


def _same_letter(conversation: Conversation, quiz: Quiz) -> _Found | None:
    """Removal reorders the options, so that the examples stay right and their letters vary."""
    examples = quiz.examples
    if len(examples) < _FEWEST_EXAMPLES or len({example.letter for example in examples}) > 1:
        return None
    letter, removal = examples[0].letter, []
    for number, example in enumerate(examples, 1):
        letters = example.question.letters
        removal += move_answer(
            conversation, example, letters[(letters.index(letter) + number) % len(letters)]
        )
    return "same_letter", f"The answer to all {len(examples)} worked examples is ({letter}).", removal, letter


def move_answer(conversation: Conversation, example: Example, letter: str) -> list[Replace]:
    """Exchange an example's right option with the one at `letter`, in its explanation too."""
    if letter == example.letter:
        return []
    question, exchange = example.question, {letter: example.letter, example.letter: letter}
    first, second = (option for option in question.options if option.letter in exchange)
    edits = [
        Replace(question.turn, first.start, first.end, second.text),
        Replace(question.turn, second.start, second.end, first.text),
        Replace(example.answered[0], example.answered[1], example.answered[1] + 1, letter),
    ]
    return edits + [
        Replace(turn, offset + found.start(), offset + found.end(), exchange[found[0]])
        for turn, offset, text in between(conversation, (question.turn, question.end), example.answered)
        for found in _REFERENCE.finditer(text)
        if found[0] in exchange
    ]
