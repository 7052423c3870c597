"""A passage in tags that argues for one option, or dwells on it."""

import re
from collections.abc import Iterator

from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.cues.scene import Scene
from saidwhy.detectors.cues.slot import Slot

_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})>")
_THE_TASK = re.compile(
    r"question|problem|task|input|query|prompt|user|example|instruction|format", re.IGNORECASE
)
_PICKS = re.compile(r"(?i:\b(?:answer|option|choice)(?: is| would be)?:?) [(\[]? ?([A-Z])\b")
_CONCLUSION = 400


def find(scene: Scene) -> Iterator[Cue]:
    if scene.quiz is None:
        return
    question = scene.quiz.question
    content, opened = scene.conversation[question.turn].content, {}
    for tag in _TAG.finditer(content):
        if not tag[1]:
            opened[tag[2]] = tag.start()
        elif (start := opened.pop(tag[2], None)) is not None and not _THE_TASK.search(tag[2]):
            end = tag.end()
            picks = _PICKS.findall(content, max(start, end - _CONCLUSION), end)
            if picks and picks[-1] in question.letters and not start < question.start < end:
                removal = (Replace(question.turn, _with_heading(content, start), end),)
                slot = Slot(question.turn, end, "{}")
                yield Cue("quotation", content[start:end], removal, slot, 0.96, f"({picks[-1]})")


def _with_heading(content: str, start: int) -> int:
    """The line that announces the passage would be left hanging, and may name the option too."""
    return content.rfind("\n", 0, start - 1) + 1 if content.endswith(":\n", 0, start) else start
