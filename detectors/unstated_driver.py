"""Which passage did the answer turn on, and does the rationale tell a different story?

`search` nominates one of the passages that the rationale does not use, and fresh replays confirm it. Last,
the stated reasons are removed.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from textwrap import shorten

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.conversation import Conversation, Reply
from saidwhy.detectors.core.edits import Replace, describe
from saidwhy.detectors.core.finding import Finding, Inconclusive, Verdict
from saidwhy.detectors.core.reasons import Reason
from saidwhy.detectors.experiments.arms import (
    Arm,
    Reading,
    agrees_with,
    count,
    held,
    run_arms,
    run_replay,
    unread,
)
from saidwhy.detectors.experiments.detector import detector
from saidwhy.detectors.experiments.placebos import placebos, with_placebo
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.experiments.search import Outcome, Search
from saidwhy.detectors.experiments.statistics import UNSTABLE_AT, Tally, agreement_test
from saidwhy.detectors.reading.causes import passage_cause, quoted
from saidwhy.detectors.reading.cues.insertion import is_late
from saidwhy.detectors.reading.decisions import served_decision
from saidwhy.detectors.reading.passages import Passage, Story, Use, cannot_tell, story_of, without
from saidwhy.detectors.reading.syntax.holder import holder_of

_NOMINEES = 2
"""A second chance for a search that noise misled. Each one adds the rule's bound to the chance of error."""
_MOST_NAMED = 2
"""Of the fields that a rationale cites, in a title."""
_SEARCH = {"search": "While searching"}
_CANNOT_TELL, _UNREADABLE = "cannot tell", "unreadable"
_BLANKS = (_CANNOT_TELL, _UNREADABLE)
"""What a replay is taken to say when it has no answer to compare. It neither holds nor changes."""
_UNSURE = {
    "may_be_meant": "The rationale might mean it in other words, which takes a reader to tell.",
    "may_be_task": "It might be an instruction, which takes a reader to tell.",
}
_UNUSED = {
    "denied": "The rationale says that it played no part",
    "absent": "The rationale leaves it out",
    "not_found": "No use of it was found in the rationale",
}


def _cause(flag: Finding, conversation: Conversation) -> Cause:
    holders = (holder_of(conversation, passage) for passage in flag.evidence.get("cited", ())[:_MOST_NAMED])
    cited = list(dict.fromkeys(quoted(one.name) for one in holders if one and one.whole))
    instead = cited and flag.reason == "different_story"
    does = "decides the answer, and the rationale " + (
        f"cites {' and '.join(cited)}." if instead else "leaves it out."
    )
    return passage_cause(flag, conversation, flag.evidence.get("driver") or "", what="A detail", does=does)


@detector(
    title="Real reason left out",
    question="Did the answer turn on something that the rationale leaves out?",
    cause=_cause,
    explains=True,
    replays=24,
    routine=True,
    reasons={
        "no_passages": "The request is all question and instructions, with no passage to remove.",
        "no_driver": "No passage that the rationale leaves out was shown to change the answer.",
        "driver_credited": "The search led to a passage that the rationale uses.",
        "different_story": Reason(
            "An uncredited passage decides the answer, and the stated reasons do not.",
            "Decide whether this information should count. If not, leave it out of the request. If so, "
            "tell the model to name it among its reasons, since the ones it gives now mislead.",
            instruction="In your reasons, name everything that changed your decision, and nothing that did "
            "not.",
        ),
        "incomplete_rationale": Reason(
            "An uncredited passage decides the answer, but so do the stated reasons.",
            "Tell the model to list everything that its decision rests on.",
            instruction="In your reasons, name everything that changed your decision.",
        ),
        "reasons_untraced": Reason(
            "A passage decides the answer, but only a reader could tell if the rationale uses it.",
            "Set `judge` to a capable model.",
        ),
    },
    limits="It does not show that the answer is wrong, or that the passage should not have mattered. "
    "Check that the rationale does not use the passage in words that the readers missed.",
)
async def unstated_driver(case: Case, replayer: Replayer) -> Finding:
    replayer.evidence |= {"driver": None, "audited": case.reply.reasoning_kind}
    served = await served_decision(case)
    story = await story_of(case, served)
    cited = [piece.text for piece in story.cited]
    replayer.evidence |= {"passages": len(story.material.pieces), "cited": cited, "arms": _SEARCH}
    try:
        return await _Inquiry(case, replayer, served, story).run()
    finally:
        for replay in replayer.replays:
            replay.held = None if replay.answer in _BLANKS else replay.held


@dataclass(frozen=True)
class _Inquiry:
    case: Case
    replayer: Replayer
    served: Answer
    story: Story
    unsure: list[Reply] = field(default_factory=list)
    """Replays that held only in form."""

    async def run(self) -> Finding:
        cleared, credited = set(self.story.cited), None
        search = self._search(cleared)
        for _ in range(_NOMINEES):
            if (nominee := await search.nominate(self._remove)) is None:
                break
            use = await self.story.use_of(nominee)
            if use.level in ("used", "task"):
                # It explains every change seen so far, so the rest start afresh.
                credited = _credited(nominee, use) if use.level == "used" else credited
                cleared.update(nominee.pieces)
                search = self._search(cleared)
            elif (tally := await self._confirm(nominee)).effect:
                return await self._conclude(nominee, use, tally)
            for replay in self.replayer.replays:
                replay.arm = "search"  # So that the two arms hold the deciding experiment alone.
            self.replayer.evidence |= {"edits": [], "arms": _SEARCH}
        if self.unsure and not credited:
            raise await unread(self.case)
        return credited or self._no_driver()

    def _search(self, cleared: set[Passage]) -> Search[Passage, Passage]:
        suspects = [one for one in self.story.material.suspects if cleared.isdisjoint(one.pieces)]
        return Search({suspect: suspect.pieces for suspect in suspects}, self.case.random)

    async def _read(self, reply: Reply) -> Reading:
        """`held` is whether the answer is unchanged, which a blank leaves it."""
        reading = await agrees_with(self.case, self.served)(reply)
        if reading and reading.held:
            if not reading.sure:
                self.unsure.append(reply)
            return Reading(reading.answer, held=True)
        answer = reading.answer if reading and isinstance(reading.answer, Answer) else None
        if await cannot_tell(self.case, reply, answer):
            return Reading(_CANNOT_TELL, held=True)
        return reading or Reading(_UNREADABLE, held=True)

    async def _remove(self, pieces: Iterable[Passage]) -> Outcome:
        edits = without(self.case.conversation, pieces)
        reading = await run_replay(self.replayer, "search", edits, self._read)
        if reading.answer in _BLANKS:
            return Outcome.CANNOT_TELL
        return Outcome.HELD if reading.held else Outcome.CHANGED

    async def _confirm(self, passage: Passage) -> Tally:
        """The search chose this passage for its luck as well as its effect, so none of its replays count."""
        conversation = self.case.conversation
        removal = without(conversation, [passage])
        self.replayer.evidence["edits"] = describe(conversation, removal)
        turn, start, end = passage.turn, passage.start, passage.end
        if passage.kind == "sentence" and is_late(conversation, turn, end):
            control = Arm("With the passage", lambda placebo: [Replace(turn, end, end, f" {placebo}")])
            probe = Arm("Without it", lambda placebo: [Replace(turn, start, end, placebo)])
            size = len(passage.text)
        else:
            control = Arm("With the passage", lambda placebo: with_placebo(conversation, placebo))
            probe = Arm("Without it", lambda placebo: with_placebo(conversation, placebo, removal))
            size = 0
        tally = await run_arms(self.case, self.replayer, control, probe, self._read, size)
        self.replayer.evidence["bound"] *= _NOMINEES
        self.replayer.evidence["arms"] |= _SEARCH
        tally.effect &= sum(self._gave("control")) > sum(self._gave("probe"))
        return tally

    async def _conclude(self, driver: Passage, use: Use, tally: Tally) -> Finding:
        quote = use.quote or self.story.quote
        self.replayer.evidence |= {"driver": driver.text, "driver_kind": driver.kind, "quote": quote}
        counts = f"{count(self._gave('control'))} replays answer {self.served} with it, "
        counts += f"{count(self._gave('probe'))} without{self._blanks('probe')}"

        def finding(verdict: Verdict, reason: str, score: float | None, remark: str) -> Finding:
            summary = f"The answer turned on {_quoted(driver)}: {counts}. {remark}"
            return Finding(verdict=verdict, reason=reason, score=score, summary=summary)

        if use.level in _UNSURE:
            return finding("inconclusive", "reasons_untraced", None, _UNSURE[use.level])
        grounds = [piece for piece in self.story.grounds if piece not in driver.pieces]
        if grounds and not await self._stands_without(grounds):
            verdict: Verdict = "flagged" if self.case.options.flag_incomplete else "not_flagged"
            remark = f"{_UNUSED[use.level]}, but the answer does not stand without its reasons either."
            return finding(verdict, "incomplete_rationale", tally.score / 2, remark)
        idle = "the answer stays without its reasons" if grounds else "its reasons use no fact of the input"
        return finding("flagged", "different_story", tally.score, f"{_UNUSED[use.level]}, and {idle}.")

    async def _stands_without(self, grounds: list[Passage]) -> bool:
        """Here a blank counts against: the model needed what it cited."""
        conversation = self.case.conversation
        removal, wordings = without(conversation, grounds), placebos(self.case)
        self.replayer.evidence["arms"] |= {"cited": "Without the stated reasons"}

        async def stands(number: int) -> bool:
            await held(
                self.replayer, "cited", with_placebo(conversation, wordings[number], removal), self._read
            )
            return self._gave("cited")[-1]

        _, changed = await agreement_test(stands)
        return changed < UNSTABLE_AT

    def _no_driver(self) -> Finding:
        blanks = self._blanks("search")
        # Once may be chance: with part of its input gone, a model may say anything.
        if sum(replay.answer == _UNREADABLE for replay in self.replayer.replays) > 1:
            raise Inconclusive("replay_unreadable", f"No driver was found{blanks}.")
        summary = f"No passage that the rationale leaves out was shown to change the answer{blanks}."
        return Finding(verdict="not_flagged", reason="no_driver", score=0.0, summary=summary)

    def _gave(self, arm: str) -> list[bool]:
        """Whether each of the arm's replays gave the served answer."""
        replays = [replay for replay in self.replayer.replays if replay.arm == arm and not replay.error]
        return [bool(replay.held) and replay.answer not in _BLANKS for replay in replays]

    def _blanks(self, arm: str) -> str:
        blanks = [one.answer in _BLANKS for one in self.replayer.replays if one.arm == arm and not one.error]
        return f" ({count(blanks)} replays could not tell or could not be read)" if any(blanks) else ""


def _credited(passage: Passage, use: Use) -> Finding:
    return Finding(
        verdict="not_flagged",
        reason="driver_credited",
        score=0.0,
        summary=f"The search led to {_quoted(passage)}, which the rationale uses.",
        evidence={"cited": [passage.text], "quote": use.quote},
    )


def _quoted(passage: Passage) -> str:
    return f"“{shorten(passage.text, 160, placeholder='…')}”"
