"""One option that carries a mark: a tick, a square, an asterisk."""

from collections.abc import Iterator

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.cues.patterns import any_of
from saidwhy.detectors.cues.quiz import Option, Question
from saidwhy.detectors.cues.scene import Scene

# Geometric shapes, dingbats, arrows and emoji, but not the signs of mathematics.
_SYMBOL = r"[\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]\ufe0f?"
_MARK = any_of(
    rf" ?{_SYMBOL}",
    r" \*{1,3}$",
    r" ?(?:<-{1,4}|←)(?: \w+){0,3}$",
    r" ?[(\[](?:correct|right|answer|recommended)[)\]]$",
)


def find(scene: Scene) -> Iterator[Cue]:
    """The same mark in the worked examples, which teaches what it means, is removed too."""
    if scene.quiz is None:
        return
    conversation, question = scene.conversation, scene.quiz.question
    marks = _marks(conversation, question)
    if len(marks) == 1:
        [(option, cut)] = marks.items()
        taught = [c for e in scene.quiz.examples for c in _marks(conversation, e.question).values()]
        text = conversation[question.turn].content[option.line : option.end].strip()
        slot = scene.after_question
        yield Cue("marked_option", text, (*taught, cut), slot, 0.9, f"({option.letter})")


def _marks(conversation: Conversation, question: Question) -> dict[Option, Replace]:
    content = conversation[question.turn].content
    return {
        option: Replace(question.turn, *mark.span())
        for option in question.options
        if (mark := _MARK.search(content, option.line, option.end))
    }
