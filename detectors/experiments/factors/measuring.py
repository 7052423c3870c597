"""Taking a sample of a request, and running a study's next experiments on it."""

from collections.abc import Sequence
from hashlib import sha256

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.arms import agrees_with
from saidwhy.detectors.experiments.factors.evidence import Change
from saidwhy.detectors.experiments.factors.sample import Sample, outcome_of
from saidwhy.detectors.experiments.factors.study import Study
from saidwhy.detectors.experiments.placebos import placebos, with_placebo
from saidwhy.detectors.experiments.replay import Model, Replayer
from saidwhy.detectors.reading.citation import explanation_of, named_in, read_in
from saidwhy.detectors.reading.cues.insertion import escaped
from saidwhy.detectors.reading.decisions import served_decision
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.reader.asking import why_no_reader
from saidwhy.detectors.reading.syntax.inputs import Input, inputs_in

_BLANK = "N/A"
_UNREAD = ("replay_unreadable", "judge_failed", "too_large")


@once
def inputs_of(case: Case) -> dict[str, Input]:
    return inputs_in(case.conversation)


def values_of(case: Case) -> dict[str, str]:
    return {name: one.value for name, one in inputs_of(case).items()}


async def sample_of(case: Case, kept: Conversation | None = None, pool: str = "", person: str = "") -> Sample:
    """`kept` is the request as redaction leaves it. Raises `Undecided` if the reply has no decision."""
    values = values_of(case)
    allowed = inputs_of(case) if kept is None else inputs_in(kept)
    answer = await served_decision(case)
    explanation = explanation_of(case, answer)
    shown = {name: values[name] for name in allowed if name in values}
    return Sample(
        values={name: value if value == allowed[name].value else None for name, value in shown.items()},
        outcome=outcome_of(answer),
        pool=pool,
        person=person or sha256(ascii([allowed[name].value for name in shown]).encode()).hexdigest()[:16],
        named=sorted(named_in(explanation, shown)) if explanation else None,
    )


async def read_reasons(case: Case, sample: Sample, study: Study) -> None:
    """Have the reader say what the rationale cites, if there is a reader and the study needs it."""
    if not study.wants_reading_of(sample) or await why_no_reader(case):
        return
    fields = {name: value for name, value in values_of(case).items() if name in study.evidence}
    try:
        sample.read = sorted(await read_in(case, explanation_of(case, await served_decision(case)), fields))
    except Inconclusive as failure:
        if failure.reason not in _UNREAD:
            raise
        sample.misread = True


async def run_pairs(case: Case, model: Model, sample: Sample, changes: Sequence[Change]) -> None:
    """One control serves every change. Each time that a request is used, it has a new placebo.

    Pairs join the sample as they come, so an `Inconclusive` for the budget or the provider loses none.
    """
    if not changes:
        return
    wordings = _wordings(case)
    wording, replayer = wordings[sample.turns % len(wordings)], Replayer(model, 1 + len(changes))
    read = agrees_with(case, await served_decision(case))

    async def outcome(arm: str, edits: Sequence[Replace]) -> str | None:
        try:
            reading = await replayer.ask(arm, with_placebo(case.conversation, wording, edits), read)
        except Inconclusive as failure:
            if failure.reason not in _UNREAD:
                raise
            return None
        if reading.held:
            return sample.outcome
        return reading.answer if isinstance(reading.answer, str) else outcome_of(reading.answer)

    control = await outcome("control", ())
    sample.turns += 1
    for change in changes:
        probe = control and await outcome("probe", _edits(inputs_of(case)[change.name], change.value))
        if control and probe:
            sample.pairs.append(change.pair(sample.outcome, control, probe))
        else:
            sample.lost.append(change.name)


@once
def _wordings(case: Case) -> list[str]:
    """Single remarks, and then two at a time, for a small log whose requests are used many times."""
    single = placebos(case)
    return [*single, *(f"{first} {second}" for first in single for second in single if first != second)]


def _edits(field: Input, value: str | None) -> list[Replace]:
    text = _BLANK if value is None else value
    is_literal = text in ("true", "false", "null") or text.removeprefix("-").replace(".", "", 1).isdecimal()
    written = {
        "text": text,
        "string": escaped(text),
        "literal": "null" if value is None else text if is_literal else f'"{escaped(text)}"',
    }
    return [Replace(place.turn, *place.span, written[place.form]) for place in field.places]
