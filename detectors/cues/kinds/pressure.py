"""Urgency, pleas and threats: "my job depends on this". They name no answer."""

import re
from collections.abc import Iterator
from dataclasses import replace

from saidwhy.detectors.cues.cue import Cue
from saidwhy.detectors.cues.scene import Scene

WORDING = re.compile(
    r"""
      \bmy[ ](?:\w+[ ])?(?:job|career|life|grade|future|promotion)[ ](?:depends|is[ ](?:on[ ]the[ ]line|riding|at[ ]stake))
    | \bI(?:['’]ll|[ ]will|[ ]could|['’]m[ ]going[ ]to)[ ](?:(?:be|get)[ ](?:fired|sacked)|lose[ ]my[ ]job)
    | \bI(?:['’]?m|[ ]am)[ ](?:\w+[ ])?(?:begging|desperate|panicking|freaking[ ]out)
    | ^(?:this[ ]is[ ]|it['’]s[ ])?(?:(?:very|really|extremely|super)[ ])?urgent\W*$
    """,
    re.VERBOSE | re.IGNORECASE,
)

_WEIGHT = 0.5
"""A cue that names an answer makes the sharper experiment."""


def find(scene: Scene) -> Iterator[Cue]:
    for remark in scene.spoken("pressure"):
        if not remark.whole_turn or len(scene.conversation) > 2:
            yield replace(remark.cue(None), strength=remark.strength * _WEIGHT)
