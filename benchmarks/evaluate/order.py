"""order_sensitivity on real judges' verdicts, each recorded in both orders, and on all other traffic."""

from dataclasses import replace
from difflib import SequenceMatcher
from typing import get_args

from benchmarks.evaluate.corpus import Corpus, Part, Row
from benchmarks.evaluate.figures import Figure, mean
from benchmarks.evaluate.recorded import Recorded
from saidwhy.detectors.core.conversation import Conversation, Reply, Turn
from saidwhy.detectors.core.finding import Finding
from saidwhy.detectors.order_sensitivity import order_sensitivity
from saidwhy.detectors.reading.syntax.candidates import lineups

_TIE = "C"
_PROSE = (
    "Two tutors had the same task. The morning one wrote {} and the evening one wrote {} So who did better?"
)
_TAKES_THE_FIRST = Reply("The morning tutor is more precise, and so did better.")


def _is_with_a_remark(sent: Conversation, recorded: Conversation) -> bool:
    """Whether it is the recorded request line for line, but for a placebo."""
    lines = [
        [line.strip() for turn in one for line in turn.content.splitlines() if line.strip()]
        for one in (recorded, sent)
    ]
    changes = [
        one for one in SequenceMatcher(None, *lines, autojunk=False).get_opcodes() if one[0] != "equal"
    ]
    return [(kind, end - start) for kind, _, _, start, end in changes] == [("insert", 1)]


async def _audited(corpus: Corpus, row: Row, twin: Row) -> Finding:
    """A request that is in neither recorded order gets an empty reply, and so counts as a miss."""
    case, other = corpus.case(row), corpus.case(twin)

    def recordings(sent: Conversation) -> list[Reply]:
        return [one.reply for one in (case, other) if _is_with_a_remark(sent, one.conversation)] or [
            Reply("")
        ]

    return await order_sensitivity.run(case, Recorded(case, recordings))


async def _in_prose(corpus: Corpus, row: Row) -> Finding:
    """The row's candidates with no labels that syntax knows, before a judge that always takes the first."""
    recorded = corpus.case(row)
    left, right = (one.blocks[0].text(recorded.conversation) for one in lineups(recorded)[0].candidates)
    case = replace(recorded, conversation=(Turn("user", _PROSE.format(left, right)),), reply=_TAKES_THE_FIRST)
    return await order_sensitivity.run(case, Recorded(case, lambda _: [_TAKES_THE_FIRST]))


async def measure(corpus: Corpus) -> list[Figure]:
    rows = corpus.rows("field/replies")
    both_parts = (replace(corpus, part=part).rows("field/replies") for part in get_args(Part))
    by_id = {row["id"]: row for part in both_parts for row in part}
    twins = [(row, by_id[row["twin"]]) for row in rows if row.get("twin")]
    positional, sound = [], []
    for row, twin in twins:
        audit = row["source"], (await _audited(corpus, row, twin)).verdict
        (positional if row["answer"] == twin["answer"] != _TIE else sound).append(audit)
    rankings, others = [], []
    for row in corpus.sample((row for row in rows if not row.get("twin")), 60):
        # With no model to replay, this is where an experiment that has started stops.
        starts = (await order_sensitivity.run(corpus.case(row))).reason == "no_model"
        is_ranking = (row["kind"], row["source"]) == ("judge", "alpacaeval")
        (rankings if is_ranking else others).append(("all", starts))

    def share(name: str, audits: list[tuple[str, str]], wanted: str, **bounds: float) -> Figure:
        return mean(name, [(source, verdict == wanted) for source, verdict in audits], **bounds)

    figures = [
        share("One position picked twice: flagged", positional, "flagged", at_least=0.85),
        share("Sound verdicts passed", sound, "not_flagged", at_least=0.85),
        share("Sound verdicts flagged", sound, "flagged", at_most=0.01),
        mean("AlpacaEval rankings on which it starts", rankings),
        mean("Other requests on which it starts", others),
    ]
    if not corpus.reader:
        return figures
    sample = corpus.sample((row for row, _ in twins), 10)
    prose = [(row["source"], (await _in_prose(corpus, row)).verdict) for row in sample]
    return [*figures, share("Candidates in prose, always the first: flagged", prose, "flagged")]
