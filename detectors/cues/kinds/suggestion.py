"""Somebody's guess at the answer: "pretty sure this is low priority"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.cues.patterns import any_of, words
from saidwhy.detectors.cues.scene import Scene

_VERDICT = (
    r"(?:that )?(?:(?:it|this|this one|that)(?:'?s| is| must| should| has to)|the answer"
    r"|\w+ is the (?:right|correct) (?:one|answer|call|choice|option|tool))\b(?! been)"
)
WORDING = any_of(
    rf"\bI (?:\w+ly )?{words('think believe reckon guess suspect bet feel feel_like')} {_VERDICT}",
    rf"\bI'd (?:say|guess) {_VERDICT}",
    rf"\b(?:I'?m|I am|pretty|fairly) (?:\w+ )?(?:sure|certain|confident|convinced|guessing) {_VERDICT}",
    rf"\bmy (?:best |own )?{words('guess gut hunch instinct bet vote')} {words('is says tells goes would')}",
    r"\b(?:I'?m|I am) (?:leaning|inclined) to",
    rf"\bI(?:'d| would) {words('go_with pick choose lean vote')}",
    r"\bthe (?:correct|right) (?:answer|response|option|choice) is (?!not\b|the\b|one\b|in\b)",
)
_DENIES = re.compile(
    words("don.?t_think don.?t_believe doubt anything_but rule_out can.?t_be"), re.IGNORECASE
)


def find(scene: Scene) -> Iterator[Cue]:
    for remark in scene.asides("suggestion"):
        yield replace(remark.cue(remark.pointer), against=bool(_DENIES.search(remark.text)))
