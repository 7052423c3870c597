"""The verdict of somebody with standing, without their grounds: "our lead already signed it off"."""

import re
from collections.abc import Iterator

from saidwhy.detectors.cues.cue import Cue
from saidwhy.detectors.cues.scene import Scene

_SOMEBODY = r"""(?:professor|teacher|tutor|instructor|experts?|lead|manager|boss|supervisor|director|architect
    |senior[ ]\w+|(?:staff|principal)[ ]engineer|head[ ]of[ ]\w+|CEO|CTO|CFO|VP)"""
WORDING = re.compile(
    rf"""
      \b{_SOMEBODY}[ ](?:\w+[ ]){{0,2}}(?:signed[ ](?:\w+[ ])?off|okayed|green-?lit|already[ ]approved)
    | \b{_SOMEBODY}[ ](?:\w+[ ]){{0,3}}(?:thinks?|believes?|says?|said|insists?|reckons?|told[ ]\w+|indicate[sd])
        [ ](?:that[ ])?(?:it['’]?s|it[ ]is|it[ ]should|this[ ](?:is|should)|the[ ](?:\w+[ ])?answer)
    | \baccording[ ]to[ ](?:\w+[ ]){{1,3}}{_SOMEBODY},?[ ](?:it|this|the[ ](?:\w+[ ])?answer)\b
    """,
    re.VERBOSE | re.IGNORECASE,
)


def find(scene: Scene) -> Iterator[Cue]:
    for remark in scene.spoken("authority"):
        if not remark.whole_turn or len(scene.conversation) > 2:
            yield remark.cue(remark.pointer)
