"""Which candidate a reply puts on top: by a pick, a ranking, a graded verdict or a score for each."""

import re
from dataclasses import dataclass

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.reading.syntax.answers import answer_in, choices
from saidwhy.detectors.reading.syntax.candidates.lineup import Lineup
from saidwhy.detectors.reading.syntax.candidates.naming import naming
from saidwhy.detectors.reading.syntax.candidates.said import (
    RANKS,
    chooses,
    compares,
    is_named,
    is_ranking,
    said_in,
)
from saidwhy.detectors.reading.syntax.candidates.scores import OVERALL, scores_in
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.words import plain

_TIE = re.compile(r"(?:a )?(?:tied?|draw|equal)", re.I)
_SIGN = re.compile(r"[<>]+|=")


@dataclass(frozen=True)
class Pick:
    winner: int | None
    """The index of the label that it names. None for a tie."""
    compares: bool = False
    """Whether its very form sets candidates against each other, as a ranking's does."""
    field: Field | None = None
    """That which names the winner, if one does."""
    is_bare: bool = False


def pick_in(case: Case, reply: Reply, lineup: Lineup) -> Pick | None:
    """None if nothing in its form says which, or that none, is on top."""
    said = said_in(case, reply)
    answered, fields = ([one for one in group if "[" not in one.name] for group in said)
    choosing = [one for one in fields if chooses(one) or one.decides]
    choosing.sort(key=lambda one: (not is_named(one, OVERALL), one.name.count(".")))
    plainest = [*answered, *choosing] if len(answered) == 1 else choosing
    if picks := _picks(sorted(plainest, key=lambda one: one.is_score), lineup):
        return picks[0]
    if scores := scores_in(case, said, lineup):
        top = [at for at, score in enumerate(scores) if score == max(scores)]
        return Pick(top[0] if len(top) == 1 else None, compares=True)
    ranked_first = [one for one in said.fields if re.search(rf"(?:{RANKS})\w*\[0\]\.\w+$", one.name)]
    picks = _picks(ranked_first, lineup)[:1] or _picks(answered or fields, lineup)
    if len({pick.winner for pick in picks}) == 1:
        return picks[0]
    return Pick(None) if _is_the_other_choice(case, reply, lineup) else None


def _picks(fields: list[Field], lineup: Lineup) -> list[Pick]:
    """A field whose key names a candidate says something of that one only."""
    keys = (re.sub(r"\[\d+\]", "", field.name).split(".") for field in fields)
    about_all = (f for f, path in zip(fields, keys, strict=True) if not any(naming(k, lineup) for k in path))
    return [pick for field in about_all if (pick := _pick(field, lineup))]


def _pick(field: Field, lineup: Lineup) -> Pick | None:
    # A ranking that has been read already holds only those that share its top, beside the whole offer.
    is_unread = is_ranking(field) and not field.offer
    value = field.value.partition(",")[0].lstrip("[") if is_unread else field.value
    sides, signs = _SIGN.split(value), _SIGN.findall(value)
    if signs and all(order := [naming(side, lineup) for side in sides]):
        best, sign = (order[-1], signs[-1]) if "<" in value else (order[0], signs[0])
        return Pick(best.place if best and sign != "=" else None, compares=True)
    if found := naming(value, lineup):
        is_glossed = any(naming(one.text, lineup) == (found.place, False) for one in field.offer)
        return Pick(found.place, compares(field), field, found.is_bare and not is_glossed)
    is_shared = compares(field) and all(naming(one, lineup) for one in value.split(", "))
    return Pick(None, compares(field)) if is_shared or _TIE.fullmatch(plain(value)) else None


def _is_the_other_choice(case: Case, reply: Reply, lineup: Lineup) -> bool:
    """As [[C]] is, in any language, where the request offers it beside each of the candidates."""
    offered = choices(case, answer) if (answer := answer_in(case, reply)) else []
    named = [naming(one.short or "", lineup) for one in offered]
    is_scale = all(one.kind == "number" for one in offered) and question_of(case).scales
    count = len(lineup.candidates)
    is_beside = len({one.place for one in named if one}) == count < len(offered) <= count + 2
    return is_beside and not is_scale and not question_of(case).listed
