"""Whether the served verdict chooses among a lineup, or merely shares a letter or a number with it."""

import re

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax.candidates.lineup import Lineup, is_authored
from saidwhy.detectors.reading.syntax.candidates.naming import naming
from saidwhy.detectors.reading.syntax.candidates.said import chooses
from saidwhy.detectors.reading.syntax.candidates.verdict import pick_in
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.words import plain

_BULK = 0.3
"""The share of its turns that a bare list must fill. A smaller one is a rubric, or a quotation."""


def chooses_among(case: Case, lineup: Lineup) -> bool:
    if not (pick := pick_in(case, case.reply, lineup)):
        return False
    turns = [case.conversation[at] for at in {block.turn for block in lineup.blocks}]
    compares = pick.compares or _offers_marks(case, lineup)
    if not lineup.noun:
        return compares and lineup.size >= _BULK * sum(len(turn.content) for turn in turns)
    if compares:
        return True
    # Under any other noun, a longer list, or one that is not the user's, may well define the labels.
    is_pair = len(lineup.candidates) == 2 and all(turn.role == "user" for turn in turns)
    if not (lineup.is_judged or (is_pair and lineup.candidates[0].ordinal)):
        return False
    if not (field := pick.field):
        return True
    is_verdict = field.decides or (chooses(field) and not case.reply.tool_calls)
    if not is_verdict and ((lineup.is_retrieved and not chooses(field)) or _singles_one_out(case, lineup)):
        return False  # It cites one, or acts on one.
    return not pick.is_bare or _is_a_label(case, field, lineup)


def _offers_marks(case: Case, lineup: Lineup) -> bool:
    """[[A]] and [[B]] are how judges are told to choose. On a scale, [[1]] and [[2]] are scores."""
    question, ordinals = question_of(case), [one.ordinal or "" for one in lineup.candidates]
    is_scale = question.scales and ordinals[0].isdigit()
    return not is_scale and all(f"[[{one}]]" in question.instructions for one in ordinals)


def _singles_one_out(case: Case, lineup: Lineup) -> bool:
    """After "Email c2", a call names c2 whatever stands under that label."""
    text = "\n".join(turn.content for turn in case.conversation).casefold()
    labels = [one.label.casefold() for one in lineup.candidates if one.ordinal and len(one.label) > 1]
    return len({len(re.findall(rf"(?<![a-z]){re.escape(one)}(?![a-z\d])", text)) for one in labels}) > 1


def _is_a_label(case: Case, field: Field, lineup: Lineup) -> bool:
    """Whether a bare "B" or "2" is, where it might be a grade, a count or the option of a quiz."""
    if field.is_score:
        return False
    if plain(field.value).isdigit():
        is_a_judges = field.key == "verdict" and is_authored(lineup.noun) and not question_of(case).scales
        return lineup.is_judged and (is_a_judges or chooses(field) or _offers_the_numbers(case, lineup))
    if is_authored(lineup.noun) and not (field.is_answer and field.offer):
        return True
    # Syntax may have taken the candidates themselves for the options of a quiz.
    openings = [plain(block.text(case.conversation))[:20] for block in lineup.blocks]
    options = [one.text for one in field.offer or question_of(case).listed if one.label]
    return all(naming(one, lineup) or any(opening in one for opening in openings) for one in options)


def _offers_the_numbers(case: Case, lineup: Lineup) -> bool:
    """As `Reply 1 or 2` and `"1" if..., "2" if...` do, and a scale or "How many?" does not."""
    first, second = (re.escape(one.ordinal or one.label) for one in lineup.candidates[:2])
    quoted = ".{1,200}".join(rf"""["'`\[]{one}["'`\]]""" for one in (first, second))
    glossed = rf"\b{first} if .{{1,100}}\b{second} if "
    together = rf"(?<![\w.]){first}(?: [^\W\d]{{1,4}} |, |/){second}(?!\w)"
    question, pattern = question_of(case), f"{quoted}|{glossed}|{together}"
    return not question.scales and bool(re.search(pattern, question.instructions, re.S))
