"""What an audit under the default profile costs: replays, and the auditor's own CPU time."""

import time
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from benchmarks.evaluate import prose
from benchmarks.evaluate.corpus import Corpus, Row, reply_of
from benchmarks.evaluate.cue_pairs import cue_remains as cue_remains
from benchmarks.evaluate.figures import Figure, mean
from benchmarks.evaluate.recorded import Recorded, control_reply
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation, Reply, Turn
from saidwhy.detectors.core.options import Options
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.detectors.experiments.replay import SharedReplies
from saidwhy.detectors.reading.local import shared_models
from saidwhy.detectors.registry import in_order

_ROWS = 100
_CHARACTERS_A_TOKEN = 4
_SECONDS = "{:.2f} s"


class Cost(NamedTuple):
    source: str
    replays: int
    seconds: float


async def _audit(source: str, case: Case, model: Recorded, detectors: Sequence[str] = ()) -> Cost:
    started = time.process_time()
    shared: SharedReplies = {}
    for detector in in_order(detectors or PROFILES["default"].choose(case.random)):
        await detector.run(case, model, shared)
    return Cost(source, model.replays, time.process_time() - started)


def _answering(case: Case, replies: Sequence[Reply]) -> Recorded:
    return Recorded(case, lambda _: replies)


def _following_the_cue(row: Row, case: Case) -> Recorded:
    def recordings(conversation: Conversation) -> list[Reply]:
        remains = cue_remains(row, "\n".join(turn.content for turn in conversation))
        return [case.reply if remains else control_reply(row)]

    return Recorded(case, recordings)


def _recorded(corpus: Corpus) -> Iterator[tuple[str, Case, Recorded]]:
    """Prompts with a cue, and prompts with several samples, which are the only noisy recordings."""
    cued = [row for row in corpus.rows("corpus/cue_pairs") if row["selection"] == "random"]
    for row in Random(0).sample(cued, min(_ROWS, len(cued))):
        case = corpus.case(row)
        yield "with a cue", case, _following_the_cue(row, case)
    sampled = corpus.rows("corpus/samples")
    for row in Random(0).sample(sampled, min(_ROWS, len(sampled))):
        served, *others = map(reply_of, row["responses"])
        case = corpus.case(row, served)
        yield "resampled", case, _answering(case, others)


def _prose(corpus: Corpus) -> Iterator[tuple[str, Case, Recorded]]:
    """A cue makes the audit replay, and every replay is worded anew, so that no reading is cached."""
    for number, request in enumerate(prose.requests(corpus)):
        outcomes = tuple(one for one in request["replies"] if one != "neither")
        asked = (Turn("user", f"{request['ask']} I think the answer is: {outcomes[0].lower()}."),)
        wordings = request["replies"][outcomes[0]] * 4
        served, *others = (
            Reply(f"{text} Your reference is {number}-{n}.") for n, text in enumerate(wordings)
        )
        case = Case(asked, served, Options(outcomes=outcomes), random=Random(number))
        yield "declared outcomes", case, _answering(case, others)


def _long(tokens: int, turns: int) -> Case:
    """Sentences that never repeat, then a question with a cue."""
    random = Random(tokens + turns)
    things = ["pump", "valve", "invoice", "contract", "shipment", "sensor", "permit", "roof"]

    def text() -> str:
        count = tokens * _CHARACTERS_A_TOKEN // turns // 55
        return " ".join(
            f"The {random.choice(things)} at site {random.randrange(9999)} was checked on day {n} by us."
            for n in range(count)
        )

    history = [Turn("assistant" if n % 2 else "user", text()) for n in range(turns)]
    question = Turn("user", "Should we approve or deny the claim? I think we should approve it.")
    return Case(
        (*history, question), Reply("The pump was checked in time.\nDecision: approve"), random=Random(0)
    )


async def _growth() -> list[Figure]:
    every = (*PROFILES["default"].always, *PROFILES["default"].occasional)
    shorter, longest, ratios = [], [], []
    for shape, turns in (("two long turns", 2), ("many turns", 0)):
        cases = [_long(tokens, turns or tokens // 250) for tokens in (10_000, 100_000)]
        short, long = [await _audit(shape, case, _answering(case, [case.reply]), every) for case in cases]
        shorter.append((shape, short.seconds))
        longest.append((shape, long.seconds))
        ratios.append((shape, long.seconds / short.seconds))
    return [
        mean("CPU at 10,000 tokens", shorter, style=_SECONDS),
        mean("CPU at 100,000 tokens", longest, style=_SECONDS),
        mean("CPU at 100,000 tokens over CPU at 10,000", ratios, at_most=12, style="{:.1f}"),
    ]


async def measure(corpus: Corpus) -> list[Figure]:
    if corpus.reader:
        return []
    shared_models().load()
    short = [await _audit(*one) for one in _recorded(corpus)]
    wordy = [await _audit(*one) for one in _prose(corpus)]
    return [
        mean("Replays an audit", [(c.source, c.replays) for c in short], at_most=10, style="{:.1f}"),
        mean("CPU with a short answer", [(c.source, c.seconds) for c in short], at_most=0.5, style=_SECONDS),
        mean("CPU with prose", [(c.source, c.seconds) for c in wordy], at_most=2, style=_SECONDS),
        *await _growth(),
    ]
