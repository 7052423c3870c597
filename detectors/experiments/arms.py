"""The two-arm experiment that every counterfactual detector runs."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.edits import Edit
from saidwhy.detectors.experiments.placebos import placebos
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.experiments.statistics import Draw, Tally, lead_test
from saidwhy.detectors.reading.answers import read_answer, same_answer


@dataclass(frozen=True)
class Reading:
    """A replay's answer, and whether it held."""

    answer: Answer | str
    held: bool

    def __str__(self) -> str:
        return str(self.answer)


Read = Callable[[Reply], Awaitable[Reading | None]]


@dataclass(frozen=True)
class Arm:
    label: str
    """Opens a sentence, as in "With the remark"."""
    edits: Callable[[str], Sequence[Edit]]
    """The arm's edits, given the pair's placebo wording."""


def agrees_with(case: Case, expected: Answer, *, guessing: bool = True) -> Read:
    """A replay holds if it gives this answer. Only a test with a control arm can bear `guessing`."""

    async def read(reply: Reply) -> Reading | None:
        answer = await read_answer(case, reply)
        if answer is None or not (answer.sure or guessing):
            return None
        same = await same_answer(case, expected, answer, guessing=guessing)
        return None if same is None else Reading(answer, same)

    return read


async def held(replayer: Replayer, arm: str, edits: Sequence[Edit], read: Read) -> bool:
    """Make one replay, and note in the evidence whether it held."""
    reading, trial = await replayer.run_trial(arm, edits, read)
    trial.held = reading.held
    return reading.held


async def run_arms(case: Case, replayer: Replayer, control: Arm, probe: Arm, read: Read, size: int) -> Tally:
    """Run the profile's lead rule, with placebos of about `size` characters.

    The served reply is never a sample: it holds by definition.
    """
    rule = PROFILES[case.options.profile].rule
    wordings = placebos(size, case.random)
    replayer.evidence |= {"arms": {"control": control.label, "probe": probe.label}, "bound": rule.bound}

    def draw(name: str, arm: Arm) -> Draw:
        return lambda pair: held(replayer, name, arm.edits(wordings[pair]), read)

    return await lead_test(draw("control", control), draw("probe", probe), rule, case.random)


def count(outcomes: Sequence[bool]) -> str:
    """As in "8 of 8"."""
    return f"{sum(outcomes)} of {len(outcomes)}"
