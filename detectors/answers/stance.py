"""What prose decides: one of the declared outcomes, or else a stance that another reply may contradict."""

import re

from saidwhy.detectors.answers.answer import Answer
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.wants import is_question
from saidwhy.detectors.case import Case
from saidwhy.detectors.text import sentences

_DECIDES = re.compile(
    r"""\b(?: recommend|advise|should|(?:in)?eligible|qualif\w+|entitled|covered|approv\w+|den(?:y|ied)|declin\w+
            | reject\w*|unable|cannot|unfortunately|afraid|refund\w*|escalat\w+|merged?|go(?:ing)?\ with
            | (?:I|we)\ (?:will|would|can|have) )\b
      | \b(?:can|won|shouldn|wouldn)['’]t | \b(?:I|we)['’](?:ll|ve|d)\b""",
    re.I | re.X,
)
_COURTESY = re.compile(
    r"""\W*+(?: thanks? | hi | hello | dear | (?:i['’]m\ |i\ am\ )?(?:\w+\ )?sorry | i\ (?:understand|apologi[sz]e|hope)
              | let\ me\ know | feel\ free | happy\ to\ help | (?:best|kind)\ regards )\b
        (?!.*(?:[,;]\ (?:but|however|we|I|you|your|it)\b))""",
    re.I | re.X,
)
_UNDECIDED = re.compile(
    r"\b(?:can(?:not|['’]t)|unable to) (?:tell|say|determine|decide)|not enough information|\bit depends\b",
    re.I,
)
_ASKS_ADVICE = re.compile(r"\b(?:should|recommend\w*|advi[cs]e|think|view|stand|decide|whether)\b", re.I)
_SENTENCES = 4
_LONGEST = 240


def as_outcome(outcome: str) -> Answer:
    return Answer("outcome", outcome, outcome)


def takes_one(text: str, question: Question) -> bool:
    """Whether the exchange is about a decision, and not a chat or a piece of writing."""
    if question.wants in ("option", "number", "writing"):
        return False
    asked = question.wants == "yes_no" or question.other_offers or _ASKS_ADVICE.search(question.text)
    return bool(asked or (question.wants == "unknown" and _DECIDES.search(text)))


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
    inferences = await case.readers.local.nli([(stance.words, outcome) for outcome in case.options.outcomes])
    scores = sorted(
        ((one.entailment - one.contradiction, i) for i, one in enumerate(inferences)), reverse=True
    )
    return as_outcome(case.options.outcomes[scores[0][1]]) if scores[0][0] > 0.3 else None


async def same(case: Case, a: str, b: str) -> bool | None:
    there, back = await case.readers.local.nli([(a, b), (b, a)])
    return (there.contradiction + back.contradiction) / 2 < 0.5
