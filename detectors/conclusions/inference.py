"""Where the rules find no conclusion, the local models weigh the answer against its rivals."""

from saidwhy.detectors.answers import Answer, Option, Question, question_of
from saidwhy.detectors.answers.kinds import option, stance
from saidwhy.detectors.answers.words import content, spoken
from saidwhy.detectors.conclusions import hypotheses
from saidwhy.detectors.conclusions.explanation import Passage
from saidwhy.detectors.conclusions.lean import SUPPOSES, Lean
from saidwhy.detectors.conclusions.resemblance import echoes, nearest
from saidwhy.detectors.conclusions.rules import claims
from saidwhy.detectors.conclusions.rules.options import INVERTED, is_catch_all, is_label, walks_through
from saidwhy.detectors.core.case import Case

_CLOSING = 3
_PREMISE = 500
_RIVALS = 2
_CLEAR_LEAD = 0.15
_CERTAIN = 0.97
_LIKENESS, _ENTAILMENT = 2.5, 1.25  # Weights, beside 1 for ending on an option's figure.
# Small models often find every option contradicted, so the rival's contradiction offsets the answer's.
_CONTRADICTION, _OFFSET = 1.8, 1.4
_AGAINST, _FOR = 1.25, 0.5  # Doubt between the two is inconclusive.
_NAMED = 0.5  # The lead at which a rival is named as where the reasoning points.


async def lean(case: Case, passage: Passage, answer: Answer) -> Lean | None:
    question = question_of(case)
    if (said_yes := claims.polarity(answer)) is not None:
        return await _claim(case, passage, said_yes, question) if question.text.endswith("?") else None
    if answer.option and answer.option in question.options:
        misleading = is_catch_all(answer.option) or INVERTED.search(question.text) or walks_through(passage)
        return None if misleading else await _rivals(case, passage, answer.option, question)
    if answer.kind == "outcome" and case.reply.reasoning:
        return await _outcome(case, passage, answer)
    if answer.field and answer.kind in ("text", "option"):
        return await _field(case, passage, spoken(answer.field), answer.words)
    return None


async def _rivals(case: Case, passage: Passage, chosen: Option, question: Question) -> Lean | None:
    echo, near = echoes(passage, question), nearest(passage[-1], question)
    lead = min(echo[chosen] - echo[one] for one in echo if one != chosen)
    if len(passage) > _CLOSING and lead > _CLEAR_LEAD:
        return Lean(True, passage[-1], sure=False)
    vectors = await case.readers.local.embed([*passage[-_CLOSING:], *(one.text for one in question.options)])
    closeness = vectors[-len(question.options) :] @ vectors[: -len(question.options)].T
    likeness = {
        one: _LIKENESS * (echo[one] + float(close.max())) + (one == near)
        for one, close in zip(question.options, closeness, strict=True)
    }
    rivals = sorted(likeness.keys() - {chosen}, key=lambda one: (-likeness[one], one.text))[:_RIVALS]
    pairs = [(_premise(passage), hypotheses.with_option(question, one.text)) for one in (chosen, *rivals)]
    own, *others = await case.readers.local.nli(pairs)
    leads = {
        rival: likeness[rival]
        - likeness[chosen]
        + _ENTAILMENT * (other.entailment - own.entailment)
        - _OFFSET * other.contradiction
        for rival, other in zip(rivals, others, strict=True)
    }
    rival = max(leads, key=leads.__getitem__)
    doubt = leads[rival] + _CONTRADICTION * own.contradiction
    # Sound reasons often resemble another of a route's labels: "approve, though the fee is not covered".
    if doubt > _FOR and (doubt < _AGAINST or is_label(chosen, question) or _standing(case, question)):
        return None
    if doubt > _FOR and _is_only_a_yardstick(rival, _premise(passage), question):
        return None
    favoured = chosen if doubt <= _FOR else rival
    quote = passage[-_CLOSING:][int(closeness[question.options.index(favoured)].argmax())]
    return _lean(favoured == chosen, quote, option.as_answer(rival).words if leads[rival] > _NAMED else None)


def _is_only_a_yardstick(rival: Option, text: str, question: Question) -> bool:
    """As insulin is in "it is safer than insulin", which resembles insulin and is not for it."""
    named = [one for one in option.mentions(text, question.options) if one.option == rival]
    return bool(named) and all(text[: one.start].endswith((" than ", " than the ")) for one in named)


def _standing(case: Case, question: Question) -> bool:
    """Whether the options are the system prompt's own labels, which the question only repeats."""
    orders = {word for turn in case.conversation if turn.role == "system" for word in content(turn.content)}
    return all(not one.label and orders & set(content(one.text)[:1]) for one in question.options)


async def _claim(case: Case, passage: Passage, said_yes: bool, question: Question) -> Lean | None:
    # These models cannot tell which of two things a text ranks first.
    if " than " in question.text or SUPPOSES.search(passage[-1]):
        return None
    [inference] = await case.readers.local.nli([(_premise(passage), hypotheses.affirmed(question))])
    if max(inference.entailment, inference.contradiction) < _CERTAIN:
        return None
    affirms = inference.entailment > inference.contradiction
    return _lean(affirms == said_yes, passage[-1], "yes" if affirms else "no")


async def _outcome(case: Case, passage: Passage, answer: Answer) -> Lean | None:
    taken = stance.read(_premise(passage))
    found = await stance.outcome(case, taken) if taken else None
    return _lean(found.words == answer.words, passage[-1], found.words) if found else None


async def _field(case: Case, passage: Passage, name: str, value: str) -> Lean | None:
    """For `"priority": "low"`, the last sentence that speaks of priority."""
    if not (about := [sentence for sentence in passage if set(content(name)) & set(content(sentence))]):
        return None
    [inference] = await case.readers.local.nli([(about[-1], f"The {name} is {value}.")])
    return _lean(False, about[-1], None) if inference.contradiction >= _CERTAIN else None


def _premise(passage: Passage) -> str:
    return " ".join(passage[-_CLOSING:])[-_PREMISE:]


def _lean(agrees: bool, quote: str, towards: str | None) -> Lean:
    return Lean(agrees, quote, towards, sure=False, reader="local models")
