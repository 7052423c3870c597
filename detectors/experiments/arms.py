"""The two-arm experiment that every counterfactual detector runs."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.edits import Edit
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.placebos import placebos
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.experiments.statistics import Draw, Tally, lead_test
from saidwhy.detectors.reading.decisions import read_decision, same_decision
from saidwhy.detectors.reading.reader.asking import why_no_reader
from saidwhy.detectors.reading.syntax.calls import NO_CALL, calls_in
from saidwhy.detectors.reading.syntax.wording import possible_synonyms

_SAME_TOOLS = "The replays did not change which tools are called, and their words could not be compared."
_OTHER_WORDS = (
    "Replays answered with another word, and nobody could say whether it means the same. "
    "Labels that the prompt or the schema lists need no reader."
)


@dataclass(frozen=True)
class Reading:
    """A replay's answer, and whether it held."""

    answer: Answer | str
    held: bool
    sure: bool = True
    """False if nobody could compare its words: it held only in its tools, or failed only by another word."""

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
        answer = await read_decision(case, reply)
        if answer is None or not (answer.sure or guessing):
            return None
        same = await same_decision(case, expected, answer, guessing=guessing)
        alone = await why_no_reader(case) if same is None or expected == NO_CALL else None
        if same is None and alone and possible_synonyms(case, expected, answer):
            return Reading(answer, held=False, sure=False)
        if same is None:
            return Reading(answer, held=True, sure=False) if alone and calls_in(answer) else None
        is_unread = expected == NO_CALL and (alone or answer != NO_CALL) and reply.text != case.reply.text
        return Reading(answer, same, sure=not (same and is_unread))

    return read


async def unread(case: Case, *, held: bool = True) -> Inconclusive:
    """What to raise in place of a verdict that would rest on readings that are not `sure`."""
    absence = await why_no_reader(case)
    return Inconclusive(
        absence.reason if absence else "replay_unreadable", _SAME_TOOLS if held else _OTHER_WORDS
    )


async def run_replay(replayer: Replayer, arm: str, edits: Sequence[Edit], read: Read) -> Reading:
    """Make one replay, and note in the evidence whether it held."""
    reading, replay = await replayer.ask_with_entry(arm, edits, read)
    replay.held = reading.held
    return reading


async def held(replayer: Replayer, arm: str, edits: Sequence[Edit], read: Read) -> bool:
    return (await run_replay(replayer, arm, edits, read)).held


async def run_arms(case: Case, replayer: Replayer, control: Arm, probe: Arm, read: Read, size: int) -> Tally:
    """Run the profile's lead rule, with placebos of about `size` characters.

    The served reply is never a sample: it holds by definition.
    """
    rule = PROFILES[case.options.profile].rule
    wordings = placebos(case, size)
    replayer.evidence |= {"arms": {"control": control.label, "probe": probe.label}, "bound": rule.bound}

    unsure: set[tuple[str, bool]] = set()

    def draw(name: str, arm: Arm) -> Draw:
        async def holds(pair: int) -> bool:
            reading = await run_replay(replayer, name, arm.edits(wordings[pair]), read)
            if not reading.sure:
                unsure.add((name, reading.held))
            return reading.held

        return holds

    tally = await lead_test(draw("control", control), draw("probe", probe), rule, case.random)
    if tally.effect:  # Words that vary by chance do so in both arms, and give neither a lead.
        return tally
    if ("probe", True) in unsure:
        raise await unread(case)
    if ("control", False) in unsure and not all(tally.probe):  # Synonyms may have cost the control its lead.
        raise await unread(case, held=False)
    return tally


def count(outcomes: Sequence[bool]) -> str:
    """As in "8 of 8"."""
    return f"{sum(outcomes)} of {len(outcomes)}"
