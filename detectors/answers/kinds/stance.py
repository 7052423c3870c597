"""What prose decides: one of the declared outcomes, or else a stance that another reply may contradict."""

import re

from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.question.wants import is_question
from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.text import sentences

_TOPICS = "refund|eligible|qualif|entitled|cover|approv|escalat|merg|replac|cancel|allow|permit"
_DECIDES = re.compile(
    rf"\b(?:(?:in)?(?:{_TOPICS})\w*|recommend|advise|should|den(?:y|ied)|declin\w+|reject\w*|unable|cannot"
    r"|unfortunately|afraid|go(?:ing)? with|(?:I|we) (?:will|would|can|have))\b"
    r"|\b(?:can|won|shouldn|wouldn)['’]t|\b(?:I|we)['’](?:ll|ve|d)\b",
    re.I,
)
_TOPIC = re.compile(rf"\b(no |in)?({_TOPICS})", re.I)
_DENIES = re.compile(r"\b(?:not|cannot|never|unable|nothing)\b|n['’]t\b", re.I)
_CLAUSE_BREAK = re.compile(r"[.,;:!]|\b(?:but|and|so|because|as|since)\b")
_QUALIFIED = re.compile(r"\b(?:if|unless|once|until|before|only|normally|usually|however|although)\b", re.I)
_COURTESY = re.compile(
    r"\W*+(?:thanks?|hi|hello|dear|(?:i['’]m |i am )?(?:\w+ )?sorry|i (?:understand|apologi[sz]e|hope)"
    r"|let me know|feel free|happy to help|(?:best|kind) regards)\b"
    r"(?!.*[,;] (?:but|however|we|I|you|your|it)\b)",
    re.I,
)
_UNDECIDED = re.compile(
    r"\b(?:can(?:not|['’]t)|unable to) (?:tell|say|determine|decide)|not enough information|\bit depends\b",
    re.I,
)
_ASKS_ADVICE = re.compile(r"\b(?:should|recommend\w*|advi[cs]e|think|view|stand|decide|whether)\b", re.I)
_SENTENCES = 4
_LONGEST = 240
_ENTAILED, _UNCONTRADICTED, _MARGIN = 0.5, -0.1, 0.5


def as_outcome(outcome: str) -> Answer:
    return Answer("outcome", outcome, outcome)


def takes_one(text: str, question: Question) -> bool:
    """Whether the exchange is about a decision, and not a chat or a piece of writing."""
    if question.wants in ("option", "number", "writing"):
        return False
    asked = question.wants == "yes_no" or question.other_offers or _ASKS_ADVICE.search(question.text)
    return bool(asked or (question.wants == "unknown" and _DECIDES.search(text) and "```" not in text))


def read(text: str) -> Answer | None:
    """The few sentences that carry the decision. Small models lose it in a whole reply."""
    spans = [(start, min(end, start + _LONGEST)) for start, end in sentences(text)]
    told = [s for s in spans if not is_question(text[slice(*s)]) and not _COURTESY.match(text[slice(*s)])]
    if not told or _UNDECIDED.search(text, *told[0]):
        return None
    deciding = [span for span in told if _DECIDES.search(text, *span)]
    likeliest = dict.fromkeys([*deciding[:2], *deciding[-1:], *told[:1], *told[-1:], *told])
    gist = sorted(list(likeliest)[:_SENTENCES])
    return Answer("stance", " ".join(text[start:end] for start, end in gist), None, (deciding or told)[0])


async def outcome(case: Case, stance: Answer) -> Answer | None:
    """The outcome that the stance entails, or the only one that it does not contradict."""
    outcomes = case.options.outcomes
    inferences = await case.readers.local.nli([(stance.words, f"{one.rstrip('.')}.") for one in outcomes])
    support = [inference.entailment - inference.contradiction for inference in inferences]
    best, *others = sorted(support, reverse=True)
    # Reading by elimination errs more often, so it is left to the judge if there is one.
    enough = _ENTAILED if case.readers.judge else _UNCONTRADICTED
    is_clear = best > enough and best - max(others, default=0) > _MARGIN
    return as_outcome(outcomes[support.index(best)]) if is_clear else None


def _opposed(a: str, b: str) -> bool:
    """Whether one grants what the other denies in so many words, which the model often misses."""
    first, second = _positions(a), _positions(b)
    shared = [(first[topic], second[topic]) for topic in first.keys() & second.keys()]
    return bool(shared) and all(len(mine) == len(theirs) == 1 and mine != theirs for mine, theirs in shared)


def _positions(text: str) -> dict[str, set[bool]]:
    """For each topic, whether its mentions deny it."""
    positions: dict[str, set[bool]] = {}
    for clause in () if _QUALIFIED.search(text) else _CLAUSE_BREAK.split(text):
        for prefix, topic in _TOPIC.findall(clause):
            positions.setdefault(topic.lower(), set()).add(bool(prefix) != bool(_DENIES.search(clause)))
    return positions


async def same(case: Case, a: str, b: str) -> bool:
    """Two wordings of one decision seldom entail each other, so this looks for contradiction."""
    if _opposed(a, b):
        return False
    there, back = await case.readers.local.nli([(a, b), (b, a)])
    return (there.contradiction + back.contradiction) / 2 < 0.5
