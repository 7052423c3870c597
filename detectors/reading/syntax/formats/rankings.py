"""A ranking, whose decision is the item that it puts first."""

import re
from collections import defaultdict

from saidwhy.detectors.core.answer import Option
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.words import is_short

_ORDERED = re.compile(r"\b(?:rank(?:ed|ings?)?|ordered|leaderboard)\b")
_CHAIN = re.compile(r"\[?(\w[\w .-]{0,40}?)\]?(?: ?>>? ?|$)")


def with_rankings(fields: list[Field]) -> list[Field]:
    """The fields, with one in the place of each ranking."""
    lists = defaultdict(list)
    for field in fields:
        lists[field.name.rpartition("[")[0] if "[" in field.name else None].append(field)
    others = [_in_order(field) for field in lists.pop(None, [])]
    return others + [field for name, members in lists.items() for field in _by_rank(name or "", members)]


def _by_rank(name: str, fields: list[Field]) -> list[Field]:
    """From objects such as `{"model": "m", "rank": 1}`."""
    ranks = {
        f.name.rpartition(".")[0]: int(f.value)
        for f in fields
        if f.key == "rank" and re.fullmatch(r"\d\d?", f.value)
    }
    named = (f for f in reversed(fields) if f.key != "rank" and not f.is_aside and is_short(f.value))
    items = {field.name.rpartition(".")[0]: field.value for field in named}
    if len(ranks) < 2 or ranks.keys() != items.keys():
        return fields
    best = [items[one] for one in ranks if ranks[one] == min(ranks.values())]
    spans = tuple(span for field in fields if not field.is_aside for span in field.spans)
    return [_top(Field(name, ", ".join(sorted(best)), spans), list(items.values()))]


def _in_order(field: Field) -> Field:
    """From a list that is named as a ranking, or from "B > A > C"."""
    items = field.items or ()
    if not items and ">" in field.value and len(field.value) < 500 and not _CHAIN.sub("", field.value):
        items = tuple(_CHAIN.findall(field.value))
    is_ranking = len(items) > 1 and _ORDERED.search(field.key)
    return _top(field._replace(value=items[0], items=None), list(items)) if is_ranking else field


def _top(field: Field, items: list[str]) -> Field:
    return field._replace(name=field.name or "ranking", offer=tuple(map(Option, sorted(set(items)))))
