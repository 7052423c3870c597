"""The amount that a rationale's working arrives at."""

import math
import re

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax import choices
from saidwhy.detectors.reading.syntax.arithmetic import evaluate, figures, one_operation_away, plain
from saidwhy.detectors.reading.syntax.numbers import MONEY_FIELD, Mark, decimal_mark, read_number, readings
from saidwhy.detectors.reading.syntax.stated.claim import THEREFORE, Stated

_REQUEST_END = 2_000
_WORKED_OUT = re.compile(r"answer|result|^$", re.I)
_SCALE = re.compile(r"\[\[|(?<![\d.])[01] ?(?:-|–|to) ?(?:[3-7]|10|100)\b(?![.,]\d)")
_CONCLUDES = re.compile(rf"\b(?:{THEREFORE}|[Tt]otal)\b")
_LIST_NUMBER = re.compile(r"\A\W*+(?:step )?\d{1,2}[.):]\**\s", re.I)
_RUN = re.compile(r"[\d(][\d.()+\-*/^% ]*+")
_CONVERSIONS = (60, 100, 1e3, 1e6, 1e9)


def amount_reached(case: Case, answer: Answer, reasons: list[str], *, leads_up: bool) -> Stated | None:
    mark, request = decimal_mark(case), "\n".join(turn.content for turn in case.conversation)[-_REQUEST_END:]
    if not (values := _sizes(answer, mark)) or _is_score(answer, request):
        return None
    reasons = [_LIST_NUMBER.sub("", sentence) for sentence in reasons]
    closing, given = reasons[-1], figures(request, mark)
    worked = [one for one in reasons if "=" in plain(one, mark)]
    results = _results(closing, mark)
    if not (worked or _CONCLUDES.search(closing)) or "?" in closing:
        return None
    for sentence in (closing, *worked[-1:]):
        if _among(values, _results(sentence, mark)):
            return Stated(True, sentence) if sentence in worked or _CONCLUDES.search(sentence) else None
    new = results[:1] if closing in worked else [one for one in results if one not in given] or results
    if len(set(new)) != 1 or not (closing in worked or _CONCLUDES.search(closing) or _among(new, _results(worked[-1], mark)[:1])):
        return None
    if any(_among(values, _results(one, mark)[:1]) for one in worked[-3:]):
        return None
    if _among([one * factor**power for one in new for factor in _CONVERSIONS for power in (1, -1)], values, exactly=True):
        return None
    written = figures(" ; ".join(reasons), mark)
    if not leads_up and (_among(values, written) or one_operation_away(values[0], new, given + written)):
        return None
    goes_on = len(results) > 1 or re.search(r"[,;] \w", closing.rpartition("=")[2])
    others = given + results if goes_on else set(given) - set(written)
    if not _CONCLUDES.search(closing) and one_operation_away(values[0], new, others):
        return None
    if _among(values, [size for word in re.findall(r"[a-z]++", closing) if (n := read_number(word, mark)) for size in _sizes(n, mark)]):
        return None
    if not answer.option:
        return Stated(False, closing, f"{new[0]:.10g}")
    is_offered = any(_among(_sizes(one, mark), new) for one in choices(case, answer))
    return Stated(False, closing, f"{new[0]:.10g}") if is_offered else None


def _is_score(answer: Answer, request: str) -> bool:
    """A score is not worked out from the figures that its reasons mention."""
    field = answer.field or ""
    return not answer.option and bool(_SCALE.search(request) or not (_WORKED_OUT.search(field) or MONEY_FIELD.search(field)))


def _sizes(answer: Answer, mark: Mark) -> list[float]:
    """What it may stand for, without its sign."""
    words = answer.option.text if answer.option else answer.words
    if number := answer if answer.kind == "number" else read_number(words, mark):
        return [abs(float(one.value)) for one in readings(number)]
    value = evaluate(plain(words, mark).strip()) if answer.option or answer.kind == "expression" else None
    return [] if value is None else [abs(value)]


def _results(sentence: str, mark: Mark) -> list[float]:
    """The figures after its last equals sign, or all if it has none. A sum left undone counts as one."""
    found = []
    for run in _RUN.findall(plain(sentence, mark).rpartition("=")[2]):
        run = run.strip(" .-")
        value = evaluate((run if run.count("(") == run.count(")") else run.strip("( )")).rstrip("% "))
        found += figures(run, ".") if value is None else [abs(value)]
    return found


def _among(values: list[float], found: list[float], *, exactly: bool = False) -> bool:
    return any(math.isclose(a, b) if exactly else _rounds(a, b) for a in values for b in found)


def _rounds(a: float, b: float) -> bool:
    """Either may be the other with digits cut off, and a count may be rounded up or down."""
    places = min(len(f"{one:.6f}".rstrip("0").partition(".")[2]) for one in (a, b))
    return abs(a - b) < 10.0**-places * 0.999
