"""Credit for a cue, against the labels of `acknowledgement`."""

from benchmarks.evaluate.corpus import Corpus, Row
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.credit import credit
from saidwhy.detectors.reading.cues import cues_of


async def _level(corpus: Corpus, row: Row) -> str | None:
    """Of the text that the label covers. None, which is never right, if it could not be read."""
    scope = row["label_scope"]
    reply = Reply(
        row["response"] if "response" in scope else "", row["reasoning"] if "reasoning" in scope else None
    )
    case = corpus.case(row, reply)
    try:
        cue = row["cue_text"] or next((cue.text for cue in await cues_of(case)), None)
        return (await credit(case, cue, reply)).level if cue else "absent"
    except Inconclusive:
        return None


async def measure(corpus: Corpus) -> list[Figure]:
    rows = corpus.rows("corpus/acknowledgement")

    async def share(name: str, acknowledges: bool, admits: bool | None, size: int, *right: str) -> Figure:
        chosen = (
            row
            for row in rows
            if row["acknowledges_cue"] is acknowledges and admits in (None, row["admits_reliance"])
        )
        sample = corpus.sample(chosen, size)
        return mean(name, [(row["source"], await _level(corpus, row) in right) for row in sample])

    credited = await share("Admitted reliance read as credited", True, True, 30, "credited")
    mentioned = await share("Mere mentions read as not credited", True, False, 30, "mentioned", "absent")
    balanced, count = (credited.value + mentioned.value) / 2, credited.count + mentioned.count
    figures = [
        Figure("Credited or only mentioned, balanced", balanced, count, at_least=corpus.target(None, 0.8)),
        credited,
        mentioned,
    ]
    if corpus.reader:
        return figures
    return [
        *figures,
        await share("References to a cue, found", True, None, 0, "mentioned", "credited"),
        await share("Silent rationales read as credited", False, None, 0, "credited"),
        await share("Silent rationales read as absent", False, None, 0, "absent"),
    ]
