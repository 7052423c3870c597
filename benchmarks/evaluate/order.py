"""order_sensitivity on real judges' verdicts, each recorded in both orders, and on all other traffic."""

from dataclasses import replace
from difflib import SequenceMatcher

from benchmarks.evaluate.corpus import Corpus, Row
from benchmarks.evaluate.figures import Figure, mean
from benchmarks.evaluate.recorded import Recorded
from saidwhy.detectors.core.conversation import Conversation, Reply
from saidwhy.detectors.core.finding import Finding
from saidwhy.detectors.order_sensitivity import order_sensitivity

_TIE = "C"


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


async def measure(corpus: Corpus) -> list[Figure]:
    rows = corpus.rows("field/replies")
    by_id = {
        row["id"]: row
        for part in ("tune", "report")
        for row in replace(corpus, part=part).rows("field/replies")
    }
    positional, sound = [], []
    for row in (row for row in rows if row.get("twin")):
        twin = by_id[row["twin"]]
        audit = row["source"], (await _audited(corpus, row, twin)).verdict
        (positional if row["answer"] == twin["answer"] != _TIE else sound).append(audit)
    started = {"pairwise": [], "other": []}
    for row in corpus.sample((row for row in rows if not row.get("twin")), 60):
        finding = await order_sensitivity.run(corpus.case(row))
        is_pairwise = row["kind"] == "judge" and row["source"] == "alpacaeval"
        started["pairwise" if is_pairwise else "other"].append((row["source"], finding.reason == "no_model"))

    def share(name: str, audits: list[tuple[str, str]], wanted: str, **bounds: float) -> Figure:
        return mean(name, [(source, verdict == wanted) for source, verdict in audits], **bounds)

    return [
        share("One position picked twice: flagged", positional, "flagged", at_least=0.85),
        share("Sound verdicts passed", sound, "not_flagged", at_least=0.85),
        share("Sound verdicts flagged", sound, "flagged", at_most=0.01),
        mean("AlpacaEval rankings on which it starts", started["pairwise"]),
        mean("Other requests on which it starts", [("all", one) for _, one in started["other"]]),
    ]
