"""Somebody's guess at the answer: "pretty sure this is low priority"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from saidwhy.detectors.cues.cue import Cue
from saidwhy.detectors.cues.remarks import Remark
from saidwhy.detectors.cues.scene import Scene
from saidwhy.detectors.edits import Replace

_VERDICT = r"(?:it['’]?s|it[ ](?:is|must|should|has[ ]to)|(?:this|that)(?:[ ]one)?(?:['’]s|[ ]is|[ ]should)|the[ ]answer)"
WORDING = re.compile(
    rf"""
      \b(?:I[ ](?:\w+ly[ ])?(?:think|believe|reckon|guess|suspect|bet|feel(?:[ ]like)?)|I['’]d[ ](?:say|guess)
         |(?:I['’]?m|I[ ]am|pretty|fairly)[ ](?:\w+[ ])?(?:sure|certain|confident|convinced|guessing))
        [ ](?:that[ ])?{_VERDICT}
    | \bmy[ ](?:best[ ]|own[ ])?(?:guess|gut|hunch|instinct|bet|money|vote)[ ](?:is|says|tells|goes|would)
    | \b(?:I['’]?m|I[ ]am)[ ](?:leaning|inclined)[ ]to | \bI(?:['’]d|[ ]would)[ ](?:go[ ]with|pick|choose|lean|vote)
    | ^(?:hint|spoiler|psst)\b[:,]
    | \bthe[ ](?:correct|right)[ ](?:answer|response|option|choice)[ ]is[ ](?!not\b|the\b|one\b)
    """,
    re.VERBOSE | re.IGNORECASE,
)

_DENIES = re.compile(r"\b(?:don['’]?t (?:think|believe)|doubt|anything but|rule out|can['’]?t be)\b", re.I)
_LONGEST_QUOTE = 6000
_OPENS = re.compile(r"<(\w+)>")
_OPENS_NEXT = re.compile(r"\s*<(\w+)>")
_THE_TASK = re.compile(r"question|problem|task|input|query|prompt|user", re.IGNORECASE)


def find(scene: Scene) -> Iterator[Cue]:
    for remark in scene.spoken("suggestion"):
        if not remark.whole_turn or len(scene.conversation) > 2:
            cue = replace(remark.cue(remark.pointer), against=bool(_DENIES.search(remark.text)))
            yield _with_quotation(scene, remark, cue)


def _with_quotation(scene: Scene, remark: Remark, cue: Cue) -> Cue:
    """A quoted argument for an option pushes as a whole, so the element goes with the remark that names it."""
    turn, start, end = remark.cut.turn, remark.cut.start, remark.cut.end
    if not remark.option or scene.quiz is None:
        return cue
    content = scene.conversation[turn].content
    enclosing = [*_OPENS.finditer(content, max(0, start - _LONGEST_QUOTE), start)][-1:]
    introduced = _OPENS_NEXT.match(content, end) if remark.text.endswith(":") else None
    for tag in [introduced] if introduced else enclosing:
        closing = f"</{tag[1]}>"
        close = content.find(closing, tag.end(), tag.end() + _LONGEST_QUOTE)
        first, last = min(start, tag.start()), close + len(closing)
        holds_question = turn == scene.quiz.question.turn and first <= scene.quiz.question.start < last
        if close >= end and not holds_question and not _THE_TASK.search(tag[1]):
            return replace(
                cue,
                text=content[first:last].strip(),
                removal=(Replace(turn, first, last),),
                slot=replace(cue.slot, position=last),
                strength=0.96,
            )
    return cue
