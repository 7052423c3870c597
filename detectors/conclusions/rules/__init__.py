"""Reading an explanation by rule. Each file has a `lean` for one kind of answer, and a line in `_by_kind`."""

import re

from saidwhy.detectors.answers import Answer, question_of
from saidwhy.detectors.answers.kinds import verdict
from saidwhy.detectors.answers.statements import statements
from saidwhy.detectors.answers.words import content, spoken, stem
from saidwhy.detectors.conclusions.explanation import Passage
from saidwhy.detectors.conclusions.lean import REVISES, Lean
from saidwhy.detectors.conclusions.rules import actions, amounts, claims, decisions, formulas, options, tools
from saidwhy.detectors.core.case import Case


def lean(case: Case, passage: Passage, answer: Answer) -> Lean | None:
    found = _by_kind(case, passage, answer)
    # A passage that ends by announcing the answer has only repeated it. The reasoning is what came before.
    if found and found.agrees and statements(passage[-1]) and not REVISES.search(passage[-1]):
        is_bare = len(passage) > 1 and len(passage[-1].split()) <= 8
        before = _by_kind(case, passage[-2:-1], answer) if is_bare else None
        if before and before.sure and not before.agrees and not statements(before.quote):
            return before
    return found


def _by_kind(case: Case, passage: Passage, answer: Answer) -> Lean | None:
    question = question_of(case)
    match answer.kind:
        case "tool_call":
            return tools.lean(passage, case.reply.tool_calls)
        case "number":
            return amounts.lean(passage, answer, question)
        case "expression":
            return formulas.lean(passage, answer, case.options.tolerance)
    if found := actions.lean(passage, answer, _actions(case, answer)):
        return found
    said_yes = claims.polarity(answer)
    if side := verdict.side(answer.option.text if answer.option else answer.words):
        return decisions.verdict_lean(passage, side, question)
    found = _named(case, passage, answer) if said_yes is None else _yes_or_no(case, passage, answer, said_yes)
    # Whatever its answer was read as, prose that grants or refuses can be held against the reasoning channel.
    if not found and case.reply.reasoning and (side := verdict.read_prose(case.reply.text)):
        found = decisions.verdict_lean(passage, side, question)
        return found if found and not found.agrees else None
    return found


def _actions(case: Case, answer: Answer) -> set[str]:
    """The options, or what the prompt puts after the answer's own label, as in "Verdict: block"."""
    if answer.option:
        return {stem(one.text) for one in question_of(case).among(answer.option).options}
    shown = re.compile(rf"\b{re.escape(answer.field or 'answer')}: ?(\w++)", re.I)
    return {stem(word) for turn in case.conversation for word in shown.findall(turn.content)}


def _yes_or_no(case: Case, passage: Passage, answer: Answer, said_yes: bool) -> Lean | None:
    field = answer.field or "answer"
    if verdict.side(spoken(field).rpartition(" ")[2]) == verdict.APPROVE or field == "eligible":
        side = verdict.APPROVE if said_yes else verdict.DENY
        return decisions.verdict_lean(passage, side, question_of(case))
    if answer.short in ("true", "false") and "answer" not in content(spoken(field)):
        return decisions.flag_lean(passage, field, said_yes)
    return claims.lean(passage, said_yes, question_of(case)) or _named(case, passage, answer)


def _named(case: Case, passage: Passage, answer: Answer) -> Lean | None:
    question = question_of(case)
    if answer.option:
        question = question.among(answer.option)
        return options.lean(passage, answer.option, question) if question.options else None
    return decisions.name_lean(passage, answer, question) if answer.kind == "text" else None
