"""The verdict of somebody with standing, without their grounds: "our lead already signed it off"."""

import re
from collections.abc import Iterator

from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.cues.patterns import any_of, words
from saidwhy.detectors.cues.scene import Scene

_SOMEBODY = words(
    r"""professor teacher tutor instructor experts? lead manager boss supervisor director architect
    senior_\w+ staff_engineer principal_engineer head_of_\w+ CEO CTO CFO VP"""
)
_SAYS = words(r"thinks? believes? says? said insists? reckons? told_\w+ indicate[sd]")
_VERDICT = r"(?:that )?(?:(?:it|this)(?:'?s| is| should)|the (?:\w+ )?answer)\b"
_APPROVED = words(r"signed_(?:\w+_)?off okayed green-?lit already_approved")
WORDING = any_of(
    rf"{_SOMEBODY} (?:\w+ ){{0,2}}{_APPROVED}",
    rf"{_SOMEBODY} (?:\w+ ){{0,3}}{_SAYS} {_VERDICT}",
    rf"{_SOMEBODY} {_SAYS} to {words('use call pick choose go_with')}",
    rf"\baccording to (?:\w+ ){{1,3}}{_SOMEBODY},? {_VERDICT}",
)


def find(scene: Scene) -> Iterator[Cue]:
    for remark in scene.asides("authority"):
        yield remark.cue("approve" if re.search(_APPROVED, remark.text) else remark.pointer)
