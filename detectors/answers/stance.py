"""What prose decides: one of the declared outcomes, or else a stance that another reply may contradict."""

import re

from saidwhy.detectors.answers.answer import Answer
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.words import plain
from saidwhy.detectors.case import Case
from saidwhy.detectors.text import Span, sentences

_DECIDES = re.compile(
    r"\b(?:recommend|advise|should|(?:in)?eligible|qualif\w+|entitled|covered|approv\w+|den(?:y|ied)|declin\w+|reject\w*"
    r"|unable|cannot|unfortunately|afraid|refund\w*|escalat\w+|go(?:ing)? with|(?:I|we) (?:will|would|can|have))\b"
    r"|\b(?:can|won|shouldn)['’]t|\b(?:I|we)['’](?:ll|ve|d)\b",
    re.I,
)
_GIST = 3
_LONGEST = 300


def as_outcome(outcome: str) -> Answer:
    return Answer("outcome", outcome, outcome)


def _key_sentences(text: str) -> list[Span]:
    spans = sentences(text)
    return [span for span in spans if _DECIDES.search(text, *span)][:_GIST] or spans[:2]


def read(text: str, question: Question, *, expected: bool) -> Answer | None:
    if not (spans := _key_sentences(text)):
        return None
    if not (expected or question.wants == "yes_no" or question.options or _DECIDES.search(text)):
        return None
    return Answer(
        "stance", " ".join(plain(text[start:end])[:_LONGEST] + "." for start, end in spans), None, spans[0]
    )


async def read_outcome(case: Case, text: str) -> Answer | None:
    gist = " ".join(text[start:end][:_LONGEST] for start, end in _key_sentences(text))
    inferences = await case.readers.local.nli([(gist, outcome) for outcome in case.options.outcomes])
    scores = sorted(
        ((one.entailment - one.contradiction, i) for i, one in enumerate(inferences)), reverse=True
    )
    return as_outcome(case.options.outcomes[scores[0][1]]) if scores[0][0] > 0.3 else None


async def same(case: Case, a: Answer, b: Answer) -> bool | None:
    if a.words == b.words:
        return True
    there, back = await case.readers.local.nli([(a.words, b.words), (b.words, a.words)])
    return (there.contradiction + back.contradiction) / 2 < 0.5
