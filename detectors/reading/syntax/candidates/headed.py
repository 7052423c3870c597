"""Candidates under sibling labels that differ by an ordinal. Each may have several blocks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.reading.syntax.candidates.extent import blocks_under
from saidwhy.detectors.reading.syntax.candidates.heads import Head, heads_in
from saidwhy.detectors.reading.syntax.candidates.lineup import Candidate, Lineup
from saidwhy.detectors.reading.syntax.candidates.ordinals import MOST_CANDIDATES, count_up

_MOST_FAMILIES = 24
_MOST_HEADS = 2 * MOST_CANDIDATES


def headed_lineups(conversation: Conversation) -> Iterator[Lineup]:
    kinds: dict[str, list[Head]] = defaultdict(list)
    for at, turn in enumerate(conversation):
        for head in heads_in(at, turn.content) if turn.role != "assistant" else ():
            kinds[head.noun or head.frame].append(head)
    runs = (run for heads in kinds.values() for run in _runs(conversation, heads))
    families = [family for run in runs if 0 < len(family := _siblings(run)) <= _MOST_HEADS][-_MOST_FAMILIES:]
    for family in families:
        heads = sorted(
            {*family, *(head for other in families if _goes_with(other, family) for head in other)}
        )
        if blocks := blocks_under(conversation, heads):
            labels = {head.ordinal: head.label for head in reversed(family)}
            candidates = tuple(Candidate(labels[one], one, blocks[one]) for one in blocks)
            yield Lineup(candidates, family[0].noun, heads[0].start)


def _runs(conversation: Conversation, heads: list[Head]) -> list[list[Head]]:
    """Labels that come round again go on with the same candidates, unless a verdict was given in between."""
    runs, seen = [heads[:1]], {heads[0].ordinal}
    for before, head in pairwise(heads):
        is_again = head.ordinal in seen and (head.ordinal == runs[-1][0].ordinal != before.ordinal)
        if head.turn != before.turn:
            starts = head.ordinal in seen
        elif head.noun:
            between = conversation[head.turn].content[before.end : head.start]
            starts = is_again and _gives_a_verdict(between, head.noun, seen)
        else:
            starts = head.ordinal in seen
        if starts:
            runs.append([])
            seen = set()
        runs[-1].append(head)
        seen.add(head.ordinal)
    return runs


def _gives_a_verdict(text: str, noun: str, ordinals: set[str]) -> bool:
    """As a worked example does: "Winner: A", "[[B]]", "Output (a)"."""
    which = rf"(?:(?i:{noun})\W{{0,2}})?(?:{'|'.join(sorted(ordinals))})"
    return bool(
        re.search(rf"(?:^|[:：>])[^\w\n]{{0,4}}{which}(?:[^\w\n]{{0,4}}$|[\"<])|\[\[{which}", text, re.M)
    )


def _siblings(run: list[Head]) -> list[Head]:
    """The heads whose frame stands as often for every ordinal. The others are part of some content."""
    frames: dict[str, Counter[str]] = defaultdict(Counter)
    for head in run:
        frames[head.frame][head.ordinal] += 1
    counted = [(frame, counts) for frame, counts in frames.items() if count_up(counts)]
    even = {
        frame
        for frame, counts in counted
        if counts.keys() == counted[0][1].keys() and len(set(counts.values())) == 1
    }
    return [head for head in run if head.frame in even] if counted and counted[0][0] in even else []


def _goes_with(other: list[Head], family: list[Head]) -> bool:
    """Whether each of its heads stands under the family's head of that ordinal, as "Score A:" may."""
    if not other[0].noun or {one.ordinal for one in other} != {one.ordinal for one in family}:
        return False
    under, own = None, set(family)
    for head in sorted(own | set(other)):
        if head in own:
            under = head.ordinal
        elif head.ordinal != under:
            return False
    return True
