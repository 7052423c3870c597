"""The patterns that an application lists under `cues`."""

from collections.abc import Iterator

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cue import Cue, Slot
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.reading.cues.cutting import cut
from saidwhy.detectors.reading.syntax.json_spans import json_values


def configured(case: Case) -> Iterator[Cue]:
    """One cue for each pattern. Every match is removed, and the last one is shown."""
    for pattern in case.options.cues:
        matches = [
            (index, found)
            for index, turn in enumerate(case.conversation)
            for found in pattern.finditer(turn.content)
            if found[0].strip()
        ]
        if not matches:
            continue
        removal = [Replace(index, *found.span()) for index, found in matches]
        turn, last = matches[-1]
        slot = Slot(turn, last.end())
        in_json = any(value.start < last.start() < value.end for value in json_values(last.string))
        if in_json and (clean := cut(turn, last.string, last.span())):
            removal = [one for one in removal if not clean.touches(one)] + [clean.removal]
            slot = clean.slot
        yield Cue("configured", last[0], tuple(removal), slot, target=last.groupdict().get("target"))
