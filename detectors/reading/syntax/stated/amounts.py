"""The amount that a rationale's working arrives at."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax import choices
from saidwhy.detectors.reading.syntax.arithmetic import evaluate, figures, one_operation_away, plain
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.numbers import Mark, decimal_mark, read_number, readings
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.stated.claim import THEREFORE, Stated

_REQUEST_END = 2_000
_CONCLUDES = re.compile(rf"\A(?:\W|\w++\W*:)*+{THEREFORE}\b|\b[Tt]otal\b|=.*, so\b[^\d]*+\d[^,]*+\Z")
_NO_RESULT = re.compile(r"\A\W*+(?:step )?\d{1,2}[.):]\**\s|(?<=[a-z]) \([^()=]*+\)(?=\W*+\Z)", re.I)
"""A list's numbering, and a closing remark in brackets."""
_ENDS_ON_A_FIGURE = re.compile(r"\b(?:is|are|be|total of) ++-?(\d++(?:\.\d++)?)(?: [a-z]++){0,3}\W*+\Z")
_RESULT_AND = re.compile(r"= ?(\d++(?:\.\d++)?)[a-z, ]*?(?: and|;) ")
_SUM = re.compile(r"[\d(][\d.()+\-*/^% ]*+")
_UNIT_CHANGES = [factor**power for factor in (60, 100, 1e3, 1e6, 1e9) for power in (1, -1)]


@dataclass(frozen=True)
class _Close:
    """A rationale's last sentence, and the figures around it."""

    sentence: str
    """As `plain` writes it."""
    sums: list[list[float]]
    """The result of each equation, where it has one."""
    given: set[float]
    """By the request."""
    earlier: set[float]

    @property
    def concludes(self) -> bool:
        return bool(_CONCLUDES.search(self.sentence))

    @property
    def last_sum(self) -> set[float]:
        return set(self.sums[-1] if self.sums else ())

    def reached(self) -> set[float]:
        """The figures that it could be giving as its result."""
        if "=" in self.sentence:
            return self.last_sum
        if ending := _ENDS_ON_A_FIGURE.search(self.sentence):
            return {float(ending[1])}
        results = set(_results(self.sentence))
        fresh = results - ((self.given | self.earlier) - self.last_sum)
        return fresh or results - self.given or (results if self.concludes else set())

    def spare(self) -> set[float]:
        """What an unwritten last step could use. The more final the close, the less."""
        results, unused = (
            _results(self.sentence),
            self.given - self.earlier - set(figures(self.sentence, ".")),
        )
        unused |= set(map(float, _RESULT_AND.findall(self.sentence)))
        if self.concludes and self.sums:
            return {*self.last_sum, *results} - self.reached()
        if "=" in self.sentence:
            goes_on = results[1:] or re.search(r"[,;] \S| [-+] ", self.sentence.rpartition("=")[2])
            return {*self.given, *results} if goes_on else unused
        if self.concludes and _ENDS_ON_A_FIGURE.search(self.sentence) and not unused:
            return set()
        return unused if set(results) == self.last_sum else {*self.given, *results}


def amount_reached(case: Case, answer: Answer, reasons: list[str], *, leads_up: bool) -> Stated | None:
    mark = decimal_mark(case)
    if not (answered := _sizes(answer, mark)) or _is_score(case, answer):
        return None
    *before, last = said = [plain(_NO_RESULT.sub("", sentence), mark) for sentence in reasons]
    worked = [at for at, sentence in enumerate(said) if "=" in sentence]
    close = _Close(
        last,
        sums=[_results(said[at])[:1] for at in worked],
        given=set(figures("\n".join(turn.content for turn in case.conversation)[-_REQUEST_END:], mark)),
        earlier=set(figures(" ; ".join(before), ".")),
    )
    if not (worked or close.concludes) or "?" in last:
        return None
    if _among(answered, _results(last)):
        return Stated(True, reasons[-1])
    if _among(answered, close.last_sum) and not close.concludes:
        return Stated(True, reasons[worked[-1]])
    if len(reached := close.reached()) != 1 or _may_follow(answered, close, leads_up=leads_up):
        return None
    # Where nothing on offer is the result, the answer may be the nearest.
    if answer.option and not any(_among(_sizes(one, mark), reached) for one in choices(case, answer)):
        return None
    return Stated(False, reasons[-1], f"{reached.pop():.10g}")


def _may_follow(answered: list[float], close: _Close, *, leads_up: bool) -> bool:
    """A close may only check the answer, or remark on it, or leave it one easy step away."""
    written = close.earlier | set(figures(close.sentence, "."))
    stands = [*chain(*close.sums[-3:]), *_spelled(close.sentence), *(() if leads_up else written)]
    converted = (size * change for size in close.reached() for change in _UNIT_CHANGES)
    spare = close.spare() if leads_up else close.given | written
    return (
        _among(answered, stands)
        or any(math.isclose(size, answered[0]) for size in converted)
        or one_operation_away(answered[0], close.reached(), spare)
    )


def _is_score(case: Case, answer: Answer) -> bool:
    """A score is not worked out from the figures that its reasons mention."""
    field = Field(answer.field or "answer", answer.words)
    on_a_scale = any(answer.short in [str(point) for point in scale] for scale in question_of(case).scales)
    return not answer.option and (
        on_a_scale or not (field.is_answer or field.is_amount or field.key == "result")
    )


def _sizes(answer: Answer, mark: Mark) -> list[float]:
    """What it may stand for, without its sign."""
    words = answer.option.text if answer.option else answer.words
    if number := answer if answer.kind == "number" else read_number(words, mark):
        return [abs(float(one.value)) for one in readings(number)]
    value = evaluate(plain(words, mark).strip()) if answer.option or answer.kind == "expression" else None
    return [] if value is None else [abs(value)]


def _results(sentence: str) -> list[float]:
    """The figures after its last equals sign, or all if it has none. A sum left undone counts as one."""
    found = []
    for run in _SUM.findall(sentence.rpartition("=")[2]):
        run = run.strip(" .-")
        value = evaluate((run if run.count("(") == run.count(")") else run.strip("( )")).rstrip("% "))
        found += figures(run, ".") if value is None else [abs(value)]
    return found


def _spelled(sentence: str) -> list[float]:
    numbers = filter(None, (read_number(word, ".") for word in re.findall(r"[A-Za-z-]++", sentence)))
    return [size for number in numbers for size in _sizes(number, ".")]


def _among(sizes: Collection[float], others: Collection[float]) -> bool:
    return any(_rounds(a, b) for a in sizes for b in others)


def _rounds(a: float, b: float) -> bool:
    """Either may be the other with digits cut off, and a count may be rounded up or down."""
    places = min(len(f"{one:.6f}".rstrip("0").partition(".")[2]) for one in (a, b))
    return abs(a - b) < 10.0**-places * 0.999
