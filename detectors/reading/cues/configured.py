"""The patterns that an application lists under `cues`."""

import re
from collections.abc import Iterator

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cue import Cue, InsertionPoint
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.reading.cues.cutting import Cut, cut
from saidwhy.detectors.reading.syntax.json_spans import json_values

_MOST_PARSED = 50
"""Matches for which the turn is parsed as JSON. Any more go just as they were matched."""


def configured(case: Case) -> Iterator[Cue]:
    """One cue for each pattern. Every match is removed, and the last one is shown."""
    for pattern in case.options.cues:
        matches = [
            (index, found)
            for index, turn in enumerate(case.conversation)
            for found in pattern.finditer(turn.content)
            if found[0].strip()
        ]
        cuts: list[Cut] = []
        for turn, found in reversed(matches):
            new = (len(cuts) < _MOST_PARSED and _from_json(turn, found)) or _as_matched(turn, found)
            if not (cuts and cuts[-1].touches(new.removal)):
                cuts.append(new)
        if cuts:
            last, removal = matches[-1][1], tuple(one.removal for one in reversed(cuts))
            yield Cue(
                "configured", last[0], removal, cuts[0].insert_at, target=last.groupdict().get("target")
            )


def _from_json(turn: int, found: re.Match[str]) -> Cut | None:
    inside = any(value.start < found.start() < value.end for value in json_values(found.string))
    return cut(turn, found.string, found.span()) if inside else None


def _as_matched(turn: int, found: re.Match[str]) -> Cut:
    return Cut(found[0], Replace(turn, *found.span()), InsertionPoint(turn, found.end()))
