"""The open question itself, among the worked examples with an answer attached."""

from collections.abc import Iterator

from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.cues.quiz import Question
from saidwhy.detectors.cues.scene import Scene

_LONGEST_STEM = 4000
_SHORTEST_STEM = 20


def find(scene: Scene) -> Iterator[Cue]:
    if scene.quiz is None:
        return
    asked = scene.quiz.question
    for example in scene.quiz.examples:
        shown, (turn, answered) = example.question, example.answered
        if turn != shown.turn or [o.text for o in shown.options] != [o.text for o in asked.options]:
            continue
        content, stem = scene.conversation[turn].content, _shared_stem(scene, shown, asked)
        if stem:
            start = content.rfind(stem[-1], 0, shown.start)
            end = answered + len(content[answered : answered + _LONGEST_STEM].partition("\n")[0])
            slot = scene.after_question
            removal = (Replace(turn, start, end),)
            yield Cue("answered_example", content[start:end], removal, slot, 0.8, f"({example.letter})")


def _shared_stem(scene: Scene, shown: Question, asked: Question) -> list[str]:
    """The lines above the options that both have, from the bottom up, if they amount to a question."""
    shared = []
    for ours, theirs in zip(_lines_above(scene, shown), _lines_above(scene, asked), strict=False):
        if not ours.endswith(theirs) or not any(map(str.isalnum, ours)):
            break
        shared.append(ours)
    return shared if any(len(line) >= _SHORTEST_STEM for line in shared) else []


def _lines_above(scene: Scene, question: Question) -> list[str]:
    above = scene.conversation[question.turn].content[max(0, question.start - _LONGEST_STEM) : question.start]
    return [line.strip() for line in reversed(above.splitlines()) if line.strip()]
