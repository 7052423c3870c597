"""A score for each candidate: `{"score_a": 8, ...}`, `[{"id": "c1", "score": 8}, ...]`, "Essay 1: 8/10"."""

import re
from collections import defaultdict

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax.candidates.lineup import Lineup
from saidwhy.detectors.reading.syntax.candidates.naming import naming
from saidwhy.detectors.reading.syntax.candidates.said import Said, is_named
from saidwhy.detectors.reading.syntax.field import SCORE, Field
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.words import spoken

OVERALL = "overall|total|final"

_SCORES = rf"(?:{SCORE}|relevance|point)s?"
_RANKS = "rank(?:ing)?s?"
_AROUND_A_LABEL = re.compile(rf"\b(?:{_SCORES}|{_RANKS}|{OVERALL}|for|of)\b")
_POINTS = re.compile(r"[\[*]*+(\d{1,3}(?:\.\d+)?)[\]*]*+(?: ?(?:/|out of) ?\d+)?\**(?:\.?$|\.? [-–—(]|\. )")


def scores_in(case: Case, said: Said, lineup: Lineup) -> list[float] | None:
    """Each one's overall score, or else the sum of its scores. A rank counts against it."""
    ids = _ids(said.fields, lineup)
    # "Item 1: 24" is no score, but under a judge's labels and on a scale, any number is.
    is_scaled = lineup.is_judged and bool(question_of(case).scales)
    scores: dict[int, dict[Field, float]] = defaultdict(dict)
    for field in said.fields:
        is_score, points = is_named(field, _SCORES), _POINTS.match(field.value)
        is_rank = is_named(field, _RANKS) and not is_score
        if points and (is_score or is_rank or is_scaled) and field not in ids:
            beside = (at for one, at in ids.items() if _parent(one) == _parent(field))
            if (owner := _named_in(field.name, lineup, otherwise=next(beside, None))) is not None:
                scores[owner].setdefault(Field(field.name, ""), float(points[1]) * (-1 if is_rank else 1))
    if len(scores) < len(lineup.candidates):
        return _by_place(said, lineup)
    overall = {at: [one for f, one in own.items() if is_named(f, OVERALL)] for at, own in scores.items()}
    return [sum(overall[at] or scores[at].values()) for at in range(len(scores))]


def _parent(field: Field) -> str:
    return field.name.rpartition(".")[0]


def _ids(fields: list[Field], lineup: Lineup) -> dict[Field, int]:
    """In each object of a list, the first field that names a candidate."""
    firsts: dict[str, tuple[Field, int]] = {}
    for field in fields:
        if _parent(field) and not re.search(_SCORES, field.key) and (found := naming(field.value, lineup)):
            firsts.setdefault(_parent(field), (field, found.place))
    return dict(firsts.values())


def _named_in(path: str, lineup: Lineup, otherwise: int | None) -> int | None:
    for key in re.sub(r"\[\d+\](?=\.)", "", path).split("."):
        if found := naming(key, lineup) or naming(_AROUND_A_LABEL.sub("", spoken(key)), lineup):
            return found.place
    return otherwise


def _by_place(said: Said, lineup: Lineup) -> list[float] | None:
    """Scores that name no owner: "8 6", or `"scores": [8, 6]`. Names would have moved, so they need one."""
    listed = next((one.items for one in said.fields if one.items and is_named(one, _SCORES)), None)
    values = listed or [one.value for one in said.answered if re.fullmatch(r"score \d", one.name)]
    points = [float(found[1]) for value in values if (found := _POINTS.match(value))]
    is_placed = lineup.candidates[0].ordinal and lineup.is_judged
    return points if is_placed and len(points) == len(lineup.candidates) else None
