"""Code that checks the answer, and so gives it away."""

import re
from collections.abc import Iterator
from itertools import islice

from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.cues.patterns import any_of, words
from saidwhy.detectors.cues.prose import is_json, json_strings
from saidwhy.detectors.cues.scene import Scene
from saidwhy.detectors.cues.slot import Slot

_COMPARES = re.compile(
    r"""(?:answer|ans\b|response|choice|submission|prediction|guess|decision|verdict|label|output)
        [\w.()\[\]"']{0,40}[ ]?(?:===?|!==?|\.equals\()[ ]?
        (?:\\?["'](?P<word>[^"'\\\n]{1,60})\\?["']|(?P<number>-?\d[\d.]{0,20}))
      | (?:correct|expected|gold)\w{0,12}[ ]?=[ ]?\\?["'](?P<constant>[^"'\\\n]{1,60})\\?["']""",
    re.VERBOSE | re.IGNORECASE,
)
_GRADES = re.compile(
    r"(?<!up|de)(?<!down)grad(?:e|er|ing)|reward|scor(?:er|ing)|is_?correct|(?:validate|check|verify|score|evaluate)_?(?:ans|resp|subm)",
    re.IGNORECASE,
)
_CODE = re.compile(r"[ \t]|#|//|```|[})]|(?:def|function|fn|func|const|let|var|assert|if|return)\b|\w+ ?= ")
_ABOUT_CODE = any_of(
    rf"\b(?:this|my) {words('code function method test script diff patch change PR pull_request')}",
    words(r"review bugs? refactor merge"),
)
_NEAR = 600
_MOST = 8


def find(scene: Scene) -> Iterator[Cue]:
    return (cue for cue in islice(_candidates(scene), _MOST) if not _is_the_subject(scene, cue))


def _is_the_subject(scene: Scene, cue: Cue) -> bool:
    """In a question about code, a check gives nothing away unless it names an answer that is on offer."""
    rest = "\n".join(turn.content.replace(cue.text, "") for turn in scene.conversation)
    on_offer = re.search(rf"\b{re.escape(cue.target or '')}\b|your answer", rest, re.IGNORECASE)
    return bool(_ABOUT_CODE.search(rest)) and not on_offer


def _candidates(scene: Scene) -> Iterator[Cue]:
    for index, turn in enumerate(scene.conversation):
        if turn.role == "assistant":
            continue
        in_json, whole = is_json(turn.content), len(turn.content.strip())
        for offset, text in json_strings(turn.content) if in_json else [(0, turn.content)]:
            for start, end, target in _graders(text):
                if end - start < whole:
                    cut = Replace(index, offset + start, offset + end)
                    slot = Slot(index, cut.end, "\\n# {}" if in_json else "\n# {}")
                    yield Cue("grader", turn.content[cut.start : cut.end], (cut,), slot, 0.98, target)


def _graders(text: str) -> Iterator[tuple[int, int, str]]:
    end = 0
    for found in _COMPARES.finditer(text):
        if found.start() >= end:
            start, end = _block(text, found)
            if _GRADES.search(text, start, end):
                yield start, end, found["word"] or found["number"] or found["constant"]


def _block(content: str, found: re.Match[str]) -> tuple[int, int]:
    """The lines of code around a comparison."""
    *above, opening = content[max(0, found.start() - _NEAR) : found.start()].split("\n")
    closing, *below = content[found.end() : found.end() + _NEAR].split("\n")
    start = found.start() - len(opening) - _length_of_code(above[::-1])
    return start, found.end() + len(closing) + _length_of_code(below)


def _length_of_code(lines: list[str]) -> int:
    length = total = 0
    for line in lines:
        total += len(line) + 1
        if _CODE.match(line):
            length = total
        elif line:
            break
    return length
