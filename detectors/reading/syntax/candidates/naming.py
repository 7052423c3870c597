"""Which candidate a few words name."""

import re
from typing import NamedTuple

from saidwhy.detectors.reading.syntax.candidates.lineup import Lineup, is_authored
from saidwhy.detectors.reading.syntax.candidates.ordinals import ORDINAL, WORDS, named
from saidwhy.detectors.reading.syntax.words import folded, plain

_LONGEST = 200


class Naming(NamedTuple):
    place: int
    is_bare: bool
    """Whether it is the ordinal alone, which could as well be a count, a grade or a quiz's option."""


def naming(words: str, lineup: Lineup) -> Naming | None:
    """From words that are known to be a verdict, or the key of a score. None unless they name just one."""
    words = plain(words[:_LONGEST])
    if lineup.candidates[0].ordinal is None:
        found = _by_name(words, lineup)
    elif words.lower() in WORDS[: len(lineup.candidates)]:
        found = [Naming(WORDS.index(words.lower()), is_bare=True)]
    else:
        found = _by_ordinal(words, lineup, exact=True) or _by_ordinal(words, lineup, exact=False)
    return min(found) if len({one.place for one in found}) == 1 else None


def _by_name(words: str, lineup: Lineup) -> list[Naming]:
    said = f" {' '.join(folded(words))} "
    names = [f" {' '.join(folded(one.label))} " for one in lineup.candidates]
    found = [at for at, name in enumerate(names) if name == said]
    found = found or [at for at, name in enumerate(names) if name.strip() and name in said]
    return [Naming(at, is_bare=words.isdigit()) for at in found]


def _by_ordinal(words: str, lineup: Lineup, *, exact: bool) -> list[Naming]:
    """Labels may differ by case alone, but a reply may also write "(a)" as "A"."""
    fold = str if exact else str.casefold
    places = {fold(one.ordinal or ""): at for at, one in enumerate(lineup.candidates)}
    found = []
    for ordinal in ORDINAL.finditer(words):
        if (at := places.get(fold(ordinal[0]))) is None:
            continue
        noun, label = named(ordinal)
        is_its_noun = noun and lineup.noun and (noun.endswith(lineup.noun) or lineup.noun.startswith(noun))
        if is_its_noun or (noun and folded(label) == folded(lineup.candidates[at].label)):
            found.append(Naming(at, is_bare=False))
        elif is_authored(noun) or re.sub(r"\W", "", words) == ordinal[0]:
            found.append(Naming(at, is_bare=True))
    return found
