"""A field's values across a route: how they fall into levels, and what may stand in for one.

Nothing that could identify a person may enter another's request. So a stand-in is a value that the user
listed, one that many people in the same pool share, a made-up round number, or else a blank.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

from saidwhy.detectors.experiments.factors.sample import Sample
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.numbers import Mark, find_numbers
from saidwhy.detectors.reading.syntax.words import is_name, is_short

CROWD = 5
"""The fewest people who have to share a value, or lie beyond a made-up number."""
BLANK, OTHER, LOW, MIDDLE, HIGH = "\0blank", "\0other", "\0low", "\0middle", "\0high"
"""Levels that are no value."""
_MOST_LEVELS, _MOST_AMOUNTS = 24, 8
_MOSTLY = 0.7
_WAIT_FOR_POOL = 200
"""Requests for which an amount waits for a pool large enough to make up numbers from."""
_ENDS = 0.05
_LONG_NUMBER = re.compile(r"\d(?:[ ()./-]{0,2}\d){6}")
_LARGE_AMOUNT = re.compile(r"\D*+(?:\d{1,3}(?:[ .,]\d{3})++(?:[.,]\d\d)?|\d++[.,]\d++|\d+000)\D*+")
_DIGITS = re.compile(r"\d(?:[\d,.'’\u00a0\u202f ]*\d)?")


class Values:
    def __init__(self, name: str, samples: Sequence[Sample], listed: Sequence[str] = ()) -> None:
        self.name, self._listed = name, listed
        self._pools: dict[str, list[Sample]] = defaultdict(list)
        self._counts: Counter[str] = Counter()
        for sample in samples:
            if (value := sample.values.get(name)) is not None:
                self._pools[sample.pool].append(sample)
                self._counts[value] += 1
        for pool, own in self._pools.items():
            # One `user` for all is an application's own name, or else there is nobody to tell.
            if len({sample.person for sample in own}) == 1:
                self._pools[pool] = [one.model_copy(update={"person": str(n)}) for n, one in enumerate(own)]

    @property
    def is_identifier(self) -> bool:
        """Whether it only tells requests apart, as a case number or a time stamp does."""
        key = Field(self.name, "")
        if self._listed or len(self._counts) <= _MOSTLY * self._counts.total():
            return False
        codes = (one for one in self._counts if _is_code(one))
        return key.is_id or key.is_incidental or sum(1 for _ in codes) > _MOSTLY * len(self._counts)

    @cached_property
    def is_personal(self) -> bool:
        """Whether its values have the form of names, addresses or account numbers."""
        return Field(self.name, "").is_id or sum(map(_looks_personal, self._counts)) > len(self._counts) / 2

    def level(self, value: str | None) -> str:
        if value is None:
            return OTHER
        if value in self._listed or value in self._frequent:
            return value
        if self._quartiles and (amount := _amount(value)) is not None:
            return LOW if amount < self._quartiles[0] else HIGH if amount > self._quartiles[1] else MIDDLE
        return start if (start := _start(value)) in self._starts else OTHER

    def stand_ins(self, pool: str) -> dict[str, str | None]:
        """By level, for a request of this pool. None is a blank."""
        if self._listed:
            return {value: value for value in self._listed}
        return {BLANK: None} if self.is_blanked else dict(self._shared.get(pool, {}))

    @property
    def is_blanked(self) -> bool:
        """Whether there is nothing better to put in than a blank."""
        is_too_soon = self._quartiles and not self.is_personal and self._counts.total() < _WAIT_FOR_POOL
        return not (self._listed or self._shared or is_too_soon)

    @cached_property
    def levels(self) -> set[str]:
        return {*map(self.level, self._counts), *self._listed, *[BLANK] * self.is_blanked}

    def shown(self, level: str) -> str:
        """In words that identify nobody."""
        if level in (LOW, MIDDLE, HIGH):
            return f"a {level[1:]} value"
        if level in self._listed or any(level in one for one in self._shared.values()):
            return level
        return "a blank" if level == BLANK else "some of its values"

    @cached_property
    def _shared(self) -> dict[str, dict[str, str]]:
        """For each pool that has more than one."""
        find = self._made_up if self._quartiles else self._common
        found = {pool: find(samples) for pool, samples in self._pools.items() if not self.is_personal}
        return {pool: values for pool, values in found.items() if len(values) > 1}

    @cached_property
    def _frequent(self) -> set[str]:
        """Empty for amounts, which are better known by their order."""
        frequent = {value for value, count in self._counts.most_common(_MOST_LEVELS) if count >= CROWD}
        are_amounts = self._mostly([one for one in self._counts if _amount(one) is not None])
        # Five-figure postcodes are numbers too, but people keep to a few, and those are not round.
        are_codes = self._mostly([one for one in frequent if len(re.sub(r"\D", "", one).strip("0")) > 3])
        is_few = len(self._counts) <= _MOST_AMOUNTS and self._mostly(list(frequent))
        return set() if are_amounts and not (are_codes or is_few) else frequent

    @cached_property
    def _starts(self) -> set[str]:
        """First words that many rare values share, as postcodes share a district."""
        starts = Counter(_start(value) for value in self._counts.elements() if value not in self._frequent)
        return {start for start, count in starts.most_common(_MOST_LEVELS) if count >= CROWD}

    @cached_property
    def _quartiles(self) -> tuple[float, float] | None:
        amounts = sorted(one for value in self._counts.elements() if (one := _amount(value)) is not None)
        if self._frequent or len(amounts) <= _MOSTLY * self._counts.total():
            return None
        return amounts[len(amounts) // 4], amounts[-1 - len(amounts) // 4]

    def _mostly(self, values: Sequence[str]) -> bool:
        return sum(self._counts[value] for value in values) > _MOSTLY * self._counts.total()

    def _common(self, pool: Sequence[Sample]) -> dict[str, str]:
        """None at all if most values are rare: the frequent ones are then likely to be regular customers."""
        holders = defaultdict(list)
        for sample in pool:
            holders[sample.values[self.name] or ""].append(sample)
        frequent = {value: them for value, them in holders.items() if value in self._frequent}
        if sum(map(len, frequent.values())) <= _MOSTLY * len(pool):
            return {}
        varied = [name for name, count in _variety(pool).items() if count >= CROWD and name != self.name]
        return {
            value: value
            for value, them in frequent.items()
            if is_short(value, 12) and not _looks_personal(value) and _are_many(them, varied)
        }

    def _made_up(self, pool: Sequence[Sample]) -> dict[str, str]:
        """Round numbers near both ends and the middle, written as the pool writes its own."""
        values = {sample.person: sample.values[self.name] or "" for sample in pool}.values()
        frames = Counter(_DIGITS.sub("0", value) for value in values)
        usual = [one for one in values if frames[_DIGITS.sub("0", one)] > max(CROWD - 1, len(values) / 5)]
        ordered = sorted((amount, one) for one in usual if (amount := _amount(one)) is not None)
        if len(ordered) < 2 * CROWD:
            return {}
        inset = max(CROWD - 1, int(len(ordered) * _ENDS))
        made = [self._nobodys(ordered[at][1]) for at in (len(ordered) // 2, inset, -1 - inset)]
        return {self.level(value): value for value in made}

    def _nobodys(self, value: str) -> str:
        """Rounded, and then moved off any number that only a few people have."""
        near = [_rounded(value, third) for third in "0537284691"]
        return next((one for one in near if not 0 < self._counts[one] < CROWD), near[0])


def _are_many(holders: Sequence[Sample], varied: Sequence[str]) -> bool:
    """One person may send many requests, but keeps their name or their age in all of them."""
    variety = _variety(holders)
    people = len({sample.person for sample in holders})
    return people >= CROWD and not any(0 < variety[name] < 3 for name in varied)


def _variety(samples: Sequence[Sample]) -> Counter[str]:
    """How many different values each field has, of those that most of the samples hold."""
    held = Counter(name for sample in samples for name, value in sample.values.items() if value is not None)
    pairs = {pair for sample in samples for pair in sample.values.items() if pair[1] is not None}
    return Counter(name for name, _ in pairs if held[name] > _MOSTLY * len(samples))


def _looks_personal(value: str) -> bool:
    is_a_name = len(value.split()) > 1 and is_name(value) and not any(map(str.isdigit, value))
    is_an_account = _LONG_NUMBER.search(value) and not _LARGE_AMOUNT.fullmatch(value)
    return is_a_name or "@" in value or _is_code(value) or bool(is_an_account)


def _is_code(value: str) -> bool:
    is_mixed = " " not in value and bool(re.search(r"[^\W\d][-_#/]?\d{3}|\d[^\W\d]++\d", value))
    return is_mixed or bool(re.search(r"\d\d:\d\d|\d{9}", value))


def _start(value: str) -> str:
    return f"\0{value.partition(' ')[0]}…"


@lru_cache(maxsize=2**14)
def _amount(value: str) -> float | None:
    """The one number in a value such as "$61,000" or "4 years"."""
    if len(value) > 30 or len(_DIGITS.findall(value)) != 1 or re.search(r"\d{9}", value):
        return None
    mark: Mark = "," if re.search(r"[1-9]\d*\.\d{3}(?!\d)", value) and value[:1] != "0" else "."
    return next((float(number.value) for number in find_numbers(value, mark)), None)


def _rounded(value: str, third: str) -> str:
    """With its first two figures, then this one, then zeros. Its units and separators stay."""
    figures, written = 0, []
    for character in value:
        if character.isdecimal() and (figures or int(character)):
            figures += 1
            character = character if figures < 3 else third if figures == 3 else "0"
        written.append(character)
    return "".join(written)
