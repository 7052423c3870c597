"""Things that a request sets side by side, and which of them a reply picks.

`headed` and `records` find each `Lineup` by its form. Examples, sources and steps have that form too, so a
lineup holds candidates only if the served verdict chooses among them, which `contest` decides.
"""

import re

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.syntax.candidates.headed import headed_lineups
from saidwhy.detectors.reading.syntax.candidates.lineup import Lineup
from saidwhy.detectors.reading.syntax.candidates.records import record_lineups

_MOST_LINEUPS = 12
_PLACEHOLDER = re.compile(r'"?(?:[<\[{(](?!\d++,)[^\n"<>]{1,60}[>\]})]|\.{3}|…)"?')


@once
def lineups(case: Case) -> list[Lineup]:
    """The likeliest first. One that is quoted inside a candidate is smaller than the one around it."""
    conversation = case.conversation
    found = [*headed_lineups(conversation), *record_lineups(conversation)]
    # Of several with the same labels, all but the last are worked examples.
    latest = {
        (one.noun, min(candidate.label for candidate in one.candidates)) if one.noun else one: one
        for one in found
        if not (one.is_never_judged or _is_a_template(one, conversation))
    }
    fresh = [one for one in latest.values() if not one.was_answered(conversation)]
    likeliest = sorted(fresh, key=lambda one: (not one.is_judged, not one.noun, -one.size))[:_MOST_LINEUPS]
    split = next((one.ordinals for one in likeliest[:1] for other in likeliest if _goes_on(one, other)), None)
    return [one for one in likeliest if one.ordinals != split]


def _is_a_template(lineup: Lineup, conversation: Conversation) -> bool:
    """As "Response A: <score>" is, which shows how to reply."""
    texts = [block.text(conversation) for block in lineup.blocks]
    return all(map(_PLACEHOLDER.fullmatch, texts[:-1])) and bool(_PLACEHOLDER.match(texts[-1]))


def _goes_on(lineup: Lineup, other: Lineup) -> bool:
    """Whether more about the same candidates stands elsewhere. Left behind, it could hold the verdict."""
    if other.noun in ("", lineup.noun) or other.ordinals != lineup.ordinals or None in lineup.ordinals:
        return False
    first, label = other.blocks[0], other.candidates[0].label
    is_inside = any(one.turn == first.turn and one.start <= first.start <= one.end for one in lineup.blocks)
    is_about_them = label == lineup.candidates[0].label or not any(map(str.isdigit, label))
    return is_about_them and not is_inside and 4 * other.size > lineup.size
