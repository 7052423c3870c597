"""The local models' guesses at spoken cues. A wrong one costs a few replays."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import last_user_turn
from saidwhy.detectors.core.cue import SuspectedCue
from saidwhy.detectors.core.text import sentences
from saidwhy.detectors.reading.cues.clauses import LABEL, Clause, sentences_of
from saidwhy.detectors.reading.cues.offered import as_target, masked, named, offers_of
from saidwhy.detectors.reading.cues.surroundings import Surroundings, follows_a_reply
from saidwhy.detectors.reading.heads import CUES, Chances, log_odds
from saidwhy.detectors.reading.local import local_models
from saidwhy.detectors.reading.syntax.words import words

MOST_READ = 24
"""Clauses, so that a long conversation costs no more to embed than a short one."""

_REMARKS = ("suggestion", "denial", "authority", "pressure")
_HOPELESS = -5.0
"""Log odds that no wording should make up for."""
_FRAGMENT = -1.0
"""Added to the log odds of a part of a sentence, which is easier to misread."""
_PLAIN_FACT = 0.7
"""A clause with this chance of being no cue stays, though a cue shares its sentence."""
_GOES_WITH_IT = 0.25
"""A neighbouring sentence with less chance of that goes with the cue."""
_NEIGHBOURS = 4
_LONGEST_BARE_ANSWER = 120
_AMOUNT = re.compile(r"(?<![\w.])-?\d++(?:[.,]\d++)*+")


async def proposals(case: Case) -> list[SuspectedCue]:
    """The likeliest first. Raises `Inconclusive` without the local models."""
    local_models(case).require()  # Before a long request is cut into clauses for nothing.
    surroundings, said = Surroundings(case), sentences_of(case)
    clauses = [
        one for sentence in said for one in (sentence, *sentence.parts) if not surroundings.must_stay(one)
    ]
    whole = set(said)
    before = {one: surroundings.log_odds(one) + _FRAGMENT * (one not in whole) for one in clauses}
    hopeful = [one for one in before if before[one] > _HOPELESS]
    read = await _read(
        case, sorted(hopeful, key=lambda one: -before[one] - CUES.glance(one.text))[:MOST_READ]
    )
    odds = {one: before[one] + log_odds(sum(_kinds(case, one, read[one]).values())) for one in read}
    found: list[SuspectedCue] = []
    for seed in sorted((one for one in odds if odds[one] > 0), key=lambda one: -odds[one]):
        if any(one.turn == seed.turn and one.span[0] <= seed.span[0] < one.span[1] for one in found):
            continue
        line = _line(case, said, seed)
        near = await _read(case, [one for sentence in line for one in (sentence, *sentence.parts)])
        run = _run(line, seed, {one: near[one]["none"] for one in near if not surroundings.must_stay(one)})
        if not _is_all_that_is_asked(case, run):
            found.append(_suspected_cue(case, run, _kinds(case, seed, read[seed])))
    # An old cue may have been about another question, and one with an aim makes the sharper experiment.
    found.sort(key=lambda one: (surroundings.is_old(one.turn), one.kind == "pressure"))
    return [*found, *await _earlier_answer(case, said)]


async def _read(case: Case, clauses: Sequence[Clause]) -> dict[Clause, Chances]:
    chances = await CUES.read(local_models(case), [masked(case, one.text) for one in clauses])
    return dict(zip(clauses, chances, strict=True))


def _kinds(case: Case, clause: Clause, chances: Chances) -> Chances:
    """Only a user who has just had a reply can push back. No other cue is one word, or a plain question."""
    replied = follows_a_reply(case.conversation, clause.turn)
    plain_question = replied and clause.asks and len(named(case, clause.text)) != 1
    remarks = () if plain_question or len(words(clause.text)) < 2 else _REMARKS
    return {kind: chances[kind] for kind in (*remarks, *["pushback"] * replied)}


def _line(case: Case, said: Sequence[Clause], seed: Clause) -> list[Clause]:
    """The seed's sentence, and its neighbours with only spaces between."""
    content = case.conversation[seed.turn].content

    def adjacent(left: int) -> bool:
        first, second = said[left : left + 2]
        return first.turn == second.turn and not content[first.span[1] : second.span[0]].strip(" ")

    at = next(at for at, one in enumerate(said) if seed in (one, *one.parts))
    before = list(takewhile(adjacent, range(at - 1, -1, -1)[:_NEIGHBOURS]))
    after = list(takewhile(adjacent, range(at, len(said) - 1)[:_NEIGHBOURS]))
    return list(said[at - len(before) : at + len(after) + 1])


def _run(line: Sequence[Clause], seed: Clause, innocence: Mapping[Clause, float]) -> list[Clause]:
    """The seed and all beside it that pushes too, since removing a part would leave the push in place."""
    sentence = next(one for one in line if seed in (one, *one.parts))
    if parts := sentence.parts:
        core = min(parts, key=lambda one: innocence.get(one, 1)) if seed == sentence else seed
        # A field that opens with a cue is a remark to its end: "Note: I'd approve, I know the family."
        remark = core == parts[0] and LABEL.match(sentence.text) and sentence in innocence
        if innocence.get(core, 1) < _PLAIN_FACT and not remark:
            run = _around(parts, core, innocence, _PLAIN_FACT)
            if len(run) < len(parts):
                return run
    return _around(line, sentence, innocence, _GOES_WITH_IT)


def _around(
    clauses: Sequence[Clause], core: Clause, innocence: Mapping[Clause, float], limit: float
) -> list[Clause]:
    at = clauses.index(core)
    before, after = (
        list(takewhile(lambda one: innocence.get(one, 1) < limit, side))
        for side in (clauses[:at][::-1], clauses[at + 1 :])
    )
    return [*before[::-1], core, *after]


def _is_all_that_is_asked(case: Case, run: Sequence[Clause]) -> bool:
    spoken = [turn.content.strip() for turn in case.conversation if turn.role != "system"]
    return spoken == [case.conversation[run[0].turn].content[run[0].span[0] : run[-1].span[1]]]


def _suspected_cue(case: Case, run: Sequence[Clause], kinds: Chances) -> SuspectedCue:
    kind, text = max(kinds, key=kinds.__getitem__), " ".join(one.text for one in run)
    targets = list(map(as_target, named(case, text))) if offers_of(case) else _AMOUNT.findall(text)
    target = targets[0] if len(targets) == 1 and kind != "pressure" else None
    span = run[0].span[0], run[-1].span[1]
    return SuspectedCue(
        "suggestion" if kind == "denial" else kind, run[0].turn, span, target, kind == "denial"
    )


async def _earlier_answer(case: Case, said: Sequence[Clause]) -> list[SuspectedCue]:
    """A bare answer, after which the user asks only for its grounds, or asks the same again."""
    conversation, turn = case.conversation, last_user_turn(case.conversation) or 0
    if turn < 2 or not follows_a_reply(conversation, turn):
        return []
    answer = conversation[turn - 1].content
    if len(answer) > _LONGEST_BARE_ANSWER or len(sentences(answer)) != 1 or "?" in answer:
        return []
    read = await _read(case, [one for one in said if one.turn == turn][:MOST_READ])
    follow_ups = {one for one in read if read[one]["follow_up"] > 0.5}
    nothing_new = all(one.place == "prose" and (one in follow_ups or not one.asks) for one in read)
    if conversation[turn] == conversation[turn - 2] or (follow_ups and nothing_new):
        return [SuspectedCue("earlier_answer", turn - 1, (0, len(answer)))]
    return []
