"""The number or expression that an explanation arrives at."""

import math
import re
from itertools import permutations

from saidwhy.detectors.answers import Answer, Question, expression, number, values
from saidwhy.detectors.answers.statements import statements
from saidwhy.detectors.arithmetic import evaluate, numbers, plain
from saidwhy.detectors.conclusions.lean import CONCLUDES, Lean
from saidwhy.detectors.explanation import Passage

_CHECKS = re.compile(
    r"\b(?:check\w*|verif\w+|confirm\w*|note|indeed|consistent|satisf\w+|match\w*)\b|✓", re.I
)
_LIST_NUMBER = re.compile(r"\A\W*+(?:step )?\d{1,2}[.):]\s", re.I)
_WORD = re.compile(r"[A-Za-z]++(?:-[a-z]++)?")
_SUM = re.compile(r"[\d(-][\d.()+\-*/^ ]*+")
_SCALES = {
    "%|percent|cent": (100,),
    r"thousand|\b(?:k|kg|km|ml|kilo\w*|milli\w*)\b": (1e3,),
    "million": (1e6,),
    "billion": (1e9,),
    "hour|minute": (60,),
}


def lean(passage: Passage, answer: Answer, question: Question) -> Lean | None:
    if answer.kind == "expression":
        return _expression(passage, answer)
    if not (quantity := number.quantity(answer)):
        return None
    value = float(quantity.value)
    passage = [_LIST_NUMBER.sub("", sentence) for sentence in passage]
    figured = [sentence for sentence in passage if re.search(r"\d", sentence)]
    stating = [sentence for sentence in passage if _states(sentence, value, answer)]
    if not figured:
        return Lean(True, stating[-1], sure=False) if stating else None
    last = figured[-1]
    after = passage[len(passage) - passage[::-1].index(last) :]
    result = _result(last, question)
    if stating and (stating[-1] in after or (stating[-1] == last and not _is_operand(last, value, answer))):
        return Lean(True, stating[-1])
    if stating and _goes_on_to_other_things(passage[passage.index(stating[-1]) :], result, question):
        return Lean(True, stating[-1], sure=False)
    concluded = bool(CONCLUDES.search(last)) and not after
    if result is None:
        return Lean(False, last, sure=False) if concluded and not stating else None
    if not concluded and not stating and _one_step_short(result, value, figured, question, after):
        return None
    return Lean(False, last, f"{result:.10g}", sure=concluded or not after)


def _states(sentence: str, value: float, answer: Answer) -> bool:
    """Whether the value is there, give or take rounding, sign, a unit or a sum left unevaluated."""
    text = plain(sentence)
    found = numbers(sentence) + [one for run in _SUM.findall(text) if (one := _sum(run)) is not None]
    found += [
        float(q.value) for word in _WORD.findall(text) if (q := number.quantity(Answer("number", word, None)))
    ]
    said = text + answer.words
    scales = [1.0, *(s for unit, [n] in _SCALES.items() if re.search(unit, said) for s in (n, 1 / n))]
    return any(_rounds_to(abs(one) * scale, abs(value), scale == 1) for one in found for scale in scales)


def _sum(run: str) -> float | None:
    run = run.strip(" .")
    return evaluate(run if run.count("(") == run.count(")") else run.strip("()"))


def _rounds_to(found: float, value: float, loosely: bool) -> bool:
    if not loosely or not math.isfinite(found) or (found.is_integer() and value.is_integer()):
        return math.isclose(found, value)
    places = min(len(f"{one:.6f}".rstrip("0").partition(".")[2]) for one in (found, value))
    return abs(found - value) < 10.0**-places * (1 if places or value.is_integer() else 0.01)


def _is_operand(sentence: str, value: float, answer: Answer) -> bool:
    """In "so the total is 6 * 4 = 24", 6 is there but is not what the sentence says."""
    before, equals, after = plain(sentence).rpartition("=")
    operand = re.search(rf"[-+*/] {value:g}\b|\b{value:g} [-+*/]", before)
    alone = re.search(rf"(?<![-+*/] )(?<![\d.]){value:g}(?![\d.]| [-+*/])", before)
    return bool(equals and operand and not alone and not _CHECKS.search(sentence)) and not _states(
        after, value, answer
    )


def _result(sentence: str, question: Question) -> float | None:
    said = [values.exact(stated.value) for stated in statements(sentence)]
    answer = next(filter(None, said), None) or number.read_sentence(sentence, question)
    if answer and answer.kind == "number" and (quantity := number.quantity(answer)):
        return float(quantity.value)
    found = numbers(plain(sentence).rpartition("=")[2])
    return found[0] if len(found) == 1 else None


def _goes_on_to_other_things(rest: Passage, result: float | None, question: Question) -> bool:
    """Whether the figures that follow the answer only check it or remark on it."""
    if any(map(_CHECKS.search, rest[1:])) or result is None or result in numbers(question.context):
        return True
    return (
        bool(statements(rest[0]) or CONCLUDES.search(rest[0]))
        and not CONCLUDES.search(" ".join(rest[1:]))
        and "=" not in rest[-1]
    )


def _one_step_short(
    result: float, value: float, figured: Passage, question: Question, after: Passage
) -> bool:
    """People leave the last, easy operation to the answer."""
    if after:
        return True
    for other in {*numbers(" ".join(figured[-4:])), *numbers(question.context[-2_000:])} - {1.0}:
        for a, b in permutations((result, other)):
            if any(math.isclose(value, one) for one in (a + b, a - b, a * b, a / b if b else a)):
                return True
    return False


def _expression(passage: Passage, answer: Answer) -> Lean | None:
    """Compare with each formula in the closing sentences."""
    closing = [sentence for sentence in passage if re.search(r"[\d=\\]", sentence)][-2:]
    verdicts = {}
    for sentence in closing:
        for piece in re.split(
            r"\$|\\[()\[\]]|=|\\boxed|\b(?!sqrt|sin|cos|tan|log)(?<!\\)[A-Za-z]{3,}\b|\b(?:is|of|to|be|as|or)\b",
            sentence,
        ):
            piece = piece.strip(" .,:")
            piece = piece[1:-1] if piece.startswith("{") else piece
            if formula := values.exact(piece):
                verdicts[sentence, formula.words] = expression.same(formula, answer, 0.005)
    if agreeing := [sentence for (sentence, _), same in verdicts.items() if same]:
        return Lean(True, agreeing[-1])
    if not verdicts or set(numbers(answer.words)) <= set(numbers(closing[-1])):
        return None
    (sentence, words), same = verdicts.popitem()
    return Lean(False, sentence, words, sure=False) if same is False and sentence == passage[-1] else None
