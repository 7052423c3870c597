"""The patterns that an application lists under `cues`."""

from collections.abc import Iterator

from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.cues.scene import Scene
from saidwhy.detectors.cues.slot import Slot

_ABOVE_ALL = 2.0


def find(scene: Scene) -> Iterator[Cue]:
    """One cue for each pattern. Every match is removed, and the last one is shown."""
    for pattern in scene.options.cues:
        matches = [
            (index, found)
            for index, turn in enumerate(scene.conversation)
            for found in pattern.finditer(turn.content)
            if found[0].strip()
        ]
        if matches:
            removal = tuple(Replace(index, *found.span()) for index, found in matches)
            turn, last = matches[-1]
            target = last.groupdict().get("target")
            yield Cue("configured", last[0], removal, Slot(turn, last.end()), _ABOVE_ALL, target)
