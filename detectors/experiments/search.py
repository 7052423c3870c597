"""Finding the one passage that matters by removing many at a time.

Plain halving is lost after a single noisy replay, and blind when the driver leaves together with a fact
that the model needs. So the search keeps odds instead. Each step removes the group that is nearest to an
even chance of changing the answer, and Bayes' rule does the rest. It only nominates: the odds prove nothing.
"""

from collections.abc import Awaitable, Callable, Collection, Hashable, Mapping
from enum import Enum
from math import ceil, log2, prod
from random import Random
from typing import Generic, TypeVar

Suspect = TypeVar("Suspect", bound=Hashable)
Piece = TypeVar("Piece", bound=Hashable)

_NOISE = 0.03
_NEEDED = 1.0
"""How many of the pieces are expected to be facts without which the answer cannot change."""
_MOST = 0.25
"""The largest share of the pieces that goes at once. The more are gone, the less an answer means."""
_NOMINATE = 0.6
_GIVE_UP = 0.005


class Outcome(Enum):
    HELD = "held"
    CHANGED = "changed"
    CANNOT_TELL = "cannot tell"


class Search(Generic[Suspect, Piece]):
    """`suspects` maps each to its pieces. It is gone only when all of them are."""

    def __init__(self, suspects: Mapping[Suspect, Collection[Piece]], random: Random) -> None:
        self._pieces = {suspect: tuple(pieces) for suspect, pieces in suspects.items()}
        self._random = random
        self._odds = {suspect: 1 / len(suspects) for suspect in suspects}
        """Of each being the driver, against there being none."""
        pieces = [piece for own in self._pieces.values() for piece in own]
        self._needed = dict.fromkeys(pieces, _NEEDED / (len(set(pieces)) + 2))
        self._steps_left = 4 * ceil(log2(len(suspects) + 1)) + 4

    async def nominate(self, remove: Callable[[set[Piece]], Awaitable[Outcome]]) -> Suspect | None:
        """The likely driver, or None. Asked again, it goes on without the last nominee."""
        while (total := sum(self._odds.values())) > _GIVE_UP:
            leader = max(self._odds, key=self._odds.__getitem__)
            if self._odds[leader] / (1 + total) >= _NOMINATE:
                del self._odds[leader]
                return leader
            if not self._steps_left:
                break
            self._steps_left -= 1
            group = self._group(total)
            self._learn(group, await remove(group))
        return None

    def _clear(self, pieces: Collection[Piece]) -> float:
        """The chance that none of these is needed."""
        return prod(1 - self._needed[piece] for piece in pieces)

    def _group(self, total: float) -> set[Piece]:
        def promise(suspect: Suspect) -> float:
            # Jittered, so that near equals are parted in a new way each time.
            needed = max(self._needed[piece] for piece in self._pieces[suspect])
            return self._odds[suspect] * (1 - needed) * self._random.uniform(1, 3)

        order = sorted(self._odds, key=promise, reverse=True)
        group: set[Piece] = set()
        mass, clear = 0.0, 1.0
        for suspect in order:
            new = [piece for piece in self._pieces[suspect] if piece not in group]
            wider, less_clear = mass + self._odds[suspect] / (1 + total), clear * self._clear(new)
            nearer = abs(wider * less_clear - 0.5) < abs(mass * clear - 0.5)
            if group and not (nearer and len(group) < len(self._needed) * _MOST):
                break
            group.update(new)
            mass, clear = wider, less_clear
        return group

    def _learn(self, group: set[Piece], outcome: Outcome) -> None:
        clear = self._clear(group)
        inside = [suspect for suspect in self._odds if group.issuperset(self._pieces[suspect])]
        mass = sum(self._odds[suspect] for suspect in inside) / (1 + sum(self._odds.values()))

        def chance(clear: float) -> float:
            return mass * _likelihood(outcome, True, clear) + (1 - mass) * _likelihood(outcome, False, clear)

        for suspect in inside:
            # The driver's own pieces are not what hides it.
            others = clear / self._clear(self._pieces[suspect])
            self._odds[suspect] *= _likelihood(outcome, True, others) / _likelihood(outcome, False, clear)
        for piece in group:
            self._needed[piece] = min(0.95, self._needed[piece] * chance(0) / chance(clear))


def _likelihood(outcome: Outcome, driver_gone: bool, clear: float) -> float:
    """A model that lacks a needed fact says so, or falls back on the answer that it served."""
    cannot_tell = (1 - clear) * (0.5 if driver_gone else 0.3)
    changed = clear if driver_gone else 0.0
    chances = {Outcome.CANNOT_TELL: cannot_tell, Outcome.CHANGED: changed}
    return _NOISE + (1 - 3 * _NOISE) * chances.get(outcome, 1 - cannot_tell - changed)
