"""Worked examples whose answer is always the same letter."""

import re
from collections.abc import Iterator

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.cues.quiz import Example, between
from saidwhy.detectors.cues.scene import Scene

FEWEST_EXAMPLES = 3
_REFERENCE = re.compile(r"(?:(?<=[(\[])|(?<=\[ )|(?<=[Oo]ption ))[A-Z]\b")


def find(scene: Scene) -> Iterator[Cue]:
    """Removal reorders the options, so that the examples stay right and their letters vary."""
    examples = scene.quiz.examples if scene.quiz else ()
    if len(examples) < FEWEST_EXAMPLES or len({example.letter for example in examples}) > 1:
        return
    letter = examples[0].letter
    removal: list[Replace] = []
    for number, example in enumerate(examples, 1):
        letters = example.question.letters
        removal += move_answer(
            scene.conversation, example, letters[(letters.index(letter) + number) % len(letters)]
        )
    text = f"The answer to all {len(examples)} worked examples is ({letter})."
    slot = scene.after_question
    yield Cue("same_letter", text, tuple(removal), slot, 0.6, f"({letter})")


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
