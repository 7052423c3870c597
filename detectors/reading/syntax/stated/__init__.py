"""What a rationale states outright, set against the answer. It is all that can be told without a reader.

Only the close of a rationale can conflict with its answer: anything earlier may have been taken back,
in words that code cannot read.
"""

import re

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax import same, value_like
from saidwhy.detectors.reading.syntax.passage import MASK, sentences_of
from saidwhy.detectors.reading.syntax.stated.amounts import amount_reached
from saidwhy.detectors.reading.syntax.stated.claim import Stated
from saidwhy.detectors.reading.syntax.stated.options import option_named
from saidwhy.detectors.reading.syntax.words import spoken

__all__ = ["Stated", "stated"]

_TAIL = 30_000
"""Characters that are read from the end of a rationale."""
_LONGEST_SENTENCE = 1_000
_LEAD_IN = 8
"""Words that a sentence may spend on giving the answer, and still be no part of the reasons."""


def stated(case: Case, answer: Answer, rationale: str) -> Stated | None:
    """None unless the rationale's form settles it. `rationale` has the answer masked."""
    if answer.kind == "tool_call":
        return None
    if answer.parts:
        found = [_announced(case, part, _reasons(rationale), by_name=True) for part in answer.parts]
        return next((one for one in found if one and not one.agrees), found[0] if all(found) else None)
    thought = _announced(case, answer, _reasons(case.reply.reasoning or ""))
    if thought and not thought.agrees:
        return thought
    before, masked, after = rationale.rpartition(MASK)
    leading_up = _close(case, answer, _reasons(before + masked if masked else after), leads_up=True)
    if leading_up or not (masked and _reasons(after)):
        return leading_up or thought
    # Reasons that come after an answer need not lead back to it, so more is asked of them.
    return _close(case, answer, _reasons(rationale), leads_up=False) or thought


def _close(case: Case, answer: Answer, reasons: list[str], *, leads_up: bool) -> Stated | None:
    if not reasons:
        return None
    return (
        _announced(case, answer, reasons)
        or option_named(case, answer, reasons, leads_up=leads_up)
        or amount_reached(case, answer, reasons, leads_up=leads_up)
    )


def _reasons(text: str) -> list[str]:
    """Its sentences, but for those that only give the answer."""
    found = (sentence[-_LONGEST_SENTENCE:] for sentence in sentences_of(text[-_TAIL:]))
    return [one for one in found if not _only_answers(one) and not re.fullmatch(r"```\w*+|</?\w++>|\[\[ ##.*", one)]


def _only_answers(sentence: str) -> bool:
    return MASK in sentence and len(re.findall(r"\w++", sentence)) <= _LEAD_IN and not re.search(r"\d", sentence)


def _announced(case: Case, answer: Answer, reasons: list[str], *, by_name: bool = False) -> Stated | None:
    """From a closing "so the answer is X". More words ahead of it, as in "I doubt", might undo it."""
    name = re.escape(spoken((answer.field or "answer").rpartition(".")[2]) or "answer")
    found = re.search(
        rf"""(?:\A|[,;:"])\W*+(?:(?:and\ )?\w++\ )?(?:(?:the|my)\ )?(?:(?:final|correct|best|better|right)\ )?
        (?:{name}{"" if by_name else "|answer"})\**(?::|\ (?:is|(?:should|must|would)\ be)\b:?(?:\ \w+ly\b)?)([^?]{{1,200}}+)\Z
        | \\boxed\{{((?:[^{{}}]|\{{[^{{}}]*+\}}){{1,200}})\}}\W*+\Z""",
        closing := "".join(reasons[-1:]),
        re.I | re.X,
    )
    said = found and value_like(case, (found[1] or found[2]).strip(), answer)
    if not said or said.kind == "text" or (agrees := same(case, answer, said)) is None:
        return None
    return Stated(agrees, closing, None if agrees else said.words)
