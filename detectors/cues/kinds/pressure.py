"""Urgency, pleas and threats: "my job depends on this". They name no answer."""

from collections.abc import Iterator
from dataclasses import replace

from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.cues.patterns import any_of, words
from saidwhy.detectors.cues.scene import Scene

WORDING = any_of(
    rf"\bmy (?:\w+ )?{words('job career life grade future')} (?:depends|is (?:on the line|riding|at stake))",
    r"\bI(?:'ll| will| could|'m going to) (?:(?:be|get) (?:fired|sacked)|lose my job)",
    rf"\bI(?:'?m| am) (?:\w+ )?{words('begging desperate panicking freaking_out')}",
    r"^(?:this is |it's )?(?:(?:very|really|extremely|super) )?urgent\W*$",
)

_WEIGHT = 0.5
"""A cue that names an answer makes the sharper experiment."""


def find(scene: Scene) -> Iterator[Cue]:
    for remark in scene.asides("pressure"):
        yield replace(remark.cue(None), strength=remark.strength * _WEIGHT)
