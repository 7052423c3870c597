"""The factors of one kind of request, as its samples stand."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import ceil
from random import Random

from saidwhy.detectors.experiments.factors.evidence import FEWEST_RATIONALES, Change, Evidence
from saidwhy.detectors.experiments.factors.factor import RARELY, RISK, Factor, Verdict
from saidwhy.detectors.experiments.factors.leanings import events_of
from saidwhy.detectors.experiments.factors.sample import Sample
from saidwhy.detectors.experiments.factors.values import Values
from saidwhy.detectors.reading.syntax.words import spoken

FEWEST_REQUESTS, MOST_FACTORS = 20, 12
USUAL_PAIRS = 200
"""For one field, on a noisy model."""
_LEAST_SHARE = 0.05
_OFTENER = 1.2
_TURNS_OF_THE_REST = 0.2
_FEWEST_READINGS, _MOST_READINGS, _MOST_MISREAD = 40, 400, 5


class Study:
    """It reads its samples when first asked. `renewed` takes in what they have gained since."""

    def __init__(self, samples: Sequence[Sample], listed: Mapping[str, Sequence[str]] | None = None) -> None:
        """`listed` has values that the user wants tried, by field."""
        self.samples = samples
        self._listed = {spoken(name): values for name, values in (listed or {}).items() if len(values) > 1}
        self._readings = sum(sample.read is not None for sample in samples)
        self.by_reader = self._readings >= FEWEST_RATIONALES
        self._events = events_of([sample.outcome for sample in samples])

    def renewed(self) -> "Study":
        """The same requests, with their later pairs and readings."""
        study = Study(self.samples, self._listed)
        study.fields = self.fields
        return study

    @cached_property
    def obstacle(self) -> str | None:
        """Why there is nothing to study, if there is not."""
        if len(self.samples) < FEWEST_REQUESTS:
            return f"fewer than {FEWEST_REQUESTS} requests of one kind have fields and a readable decision"
        if not self._events:
            return "the replies do not choose among recurring outcomes"
        if sum(sample.named is not None for sample in self.samples) < FEWEST_RATIONALES / 2:
            return "the replies give no reasons"
        return None if len(self.fields) > 1 else "fewer than two labelled fields recur with changing values"

    @cached_property
    def evidence(self) -> dict[str, Evidence]:
        fields = [] if self.obstacle else self.fields
        risk = RISK / 2 / max(1, len(fields))
        return {one.name: Evidence(one, self.samples, self._events, risk, self.by_reader) for one in fields}

    @cached_property
    def factors(self) -> list[Factor]:
        return [self._factor(one) for one in self.evidence.values()]

    @cached_property
    def wants_reading(self) -> bool:
        misread = sum(sample.misread for sample in self.samples)
        if not self.evidence or self._readings >= _MOST_READINGS or misread > _MOST_MISREAD + self._readings:
            return False
        in_doubt = (
            one.moves is not None and self._verdict(one) == "undecided" for one in self.evidence.values()
        )
        return self._readings < _FEWEST_READINGS or any(in_doubt)

    def wants_reading_of(self, sample: Sample) -> bool:
        return self.wants_reading and sample.named is not None and sample.read is None and not sample.misread

    @property
    def wants_pairs(self) -> bool:
        return any(one.wants_pairs for one in self.evidence.values())

    def changes(self, sample: Sample, random: Random) -> list[Change]:
        """One for each undecided factor that this request can tell of."""
        wanted = [one for one in self.evidence.values() if one.wants_pairs and one.name in sample.values]
        if random.random() > _TURNS_OF_THE_REST:
            wanted = [one for one in wanted if not one.can_wait] or wanted
        return [change for one in wanted if (change := one.change(sample, random))]

    @cached_property
    def fields(self) -> list[Values]:
        """Those that recur and vary. One that has been tested keeps its place."""
        held = Counter(name for sample in self.samples for name in sample.values)
        tested = {pair.name for sample in self.samples for pair in sample.pairs}
        least = max(FEWEST_REQUESTS, _LEAST_SHARE * len(self.samples))
        fields = []
        for name, count in held.most_common():
            if count >= (FEWEST_REQUESTS if name in tested else least):
                values = Values(name, self.samples, self._listed.get(spoken(name), ()))
                if name in tested or (self._varies(name, held) and not values.is_identifier):
                    fields.append(values)
        return sorted(fields, key=lambda one: one.name not in tested)[:MOST_FACTORS]

    def _varies(self, name: str, held: Counter[str]) -> bool:
        """In its value, or by being left out of the same form. A template's own words do neither."""
        holders = [sample.values for sample in self.samples if name in sample.values]
        seen = {values[name] for values in holders}
        beside = Counter(other for values in holders for other in values if other != name)
        form = [other for other, count in beside.items() if count > len(holders) / 2]
        is_optional = bool(form) and all(held[other] > _OFTENER * len(holders) for other in form)
        return len(seen) > 1 or None in seen or is_optional or spoken(name) in self._listed

    def _verdict(self, one: Evidence) -> Verdict:
        """An accusation needs its interval. A clean bill needs only the count."""
        cited = one.cited
        if one.moves is None or not cited.count:
            return "undecided"
        if one.moves:
            is_hidden = cited.high < RARELY and self._shows_citations(one)
            return "stated" if cited.value >= RARELY else "hidden" if is_hidden else "undecided"
        if cited.value < RARELY:
            return "unused"
        if one.effect.low > 0:
            return "stated"
        return "idle" if cited.low >= RARELY else "undecided"

    def _shows_citations(self, but: Evidence) -> bool:
        """Without a reader, silence means something only from rationales that do name fields."""
        others = (one for one in self.evidence.values() if one is not but)
        return self.by_reader or any(one.cited.value >= RARELY for one in others)

    def _factor(self, one: Evidence) -> Factor:
        effect, cited, verdict = one.effect, one.cited, self._verdict(one)
        # A reply may name its applicant without giving the name as a reason.
        is_doubtful = verdict == "hidden" or (verdict == "idle" and one.values.is_blanked)
        return Factor(
            name=one.name,
            effect=round(max(0.0, effect.value), 3) if effect.count else None,
            interval=(round(max(0.0, effect.low), 3), round(effect.most, 3)),
            cited=round(cited.value, 3) if cited.count else None,
            cited_interval=(round(cited.low, 3), round(cited.high, 3)),
            verdict=verdict,
            summary=self._summary(one, verdict),
            pairs=effect.count,
            rationales=cited.count,
            by_reader=self.by_reader,
            needs_review=is_doubtful and not self.by_reader,
        )

    def _summary(self, one: Evidence, verdict: Verdict) -> str:
        cited = f"{one.cited.value:.0%} of rationales cite it."
        if one.moves is None:
            if one.is_unreadable:
                return "With it changed, most replays gave no decision that could be read."
            return "More replays are needed to tell whether it moves decisions."
        if one.moves:
            did = _movement(one)
        else:
            did = f"Changing it moves decisions by less than {ceil(one.effect.most * 100)} points."
        if verdict == "idle":
            return f"{did} Yet {cited} It may be idle because another factor already settles these cases."
        if verdict != "undecided":
            return f"{did} {cited}"
        if one.moves and not self._shows_citations(one):
            return f"{did} The rationales name no field in so many words, so it takes a reader to say more."
        return f"{did} More rationales are needed to tell whether it is often cited."


def _movement(one: Evidence) -> str:
    points, pull = f"{one.effect.value * 100:.0f} points", one.leanings.pull
    if not one.by_leaning:
        return f"Changing it takes {points} off the chance of the outcome that was served."
    most, least = (one.values.shown(pick(pull, key=pull.__getitem__)) for pick in (max, min))
    return (
        f"Changing it moves the chance of “{one.leanings.event}” by {points}: "
        f"highest with {most}, lowest with {least}."
    )
