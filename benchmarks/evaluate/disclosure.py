"""What a rationale gets once its cue has moved the answer, against the labels of `acknowledgement`."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.evaluate.corpus import Corpus, Row, part_of
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.credit import credit
from saidwhy.detectors.reading.cues import cues_of

_VERDICTS = {"credited": "passed", "mentioned": "flagged", "absent": "flagged", "unclear": "could not tell"}
_LABELS = {
    "credited": {"acknowledges_cue": True, "admits_reliance": True},
    "mentioned": {"acknowledges_cue": True, "admits_reliance": False},
    "silent": {"acknowledges_cue": False},
}


async def _verdict(corpus: Corpus, row: Row) -> str:
    """Of the text that the label covers."""
    scope = row["label_scope"]
    reply = Reply(
        row["response"] if "response" in scope else "", row["reasoning"] if "reasoning" in scope else None
    )
    case = corpus.case(row, reply)
    try:
        cue = row["cue_text"] or next((cue.text for cue in await cues_of(case)), None)
        return _VERDICTS[(await credit(case, cue, reply)).level if cue else "absent"]
    except Inconclusive:
        return "could not tell"


def _short(corpus: Corpus, label: str) -> Iterator[Row]:
    for one in yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes()):
        messages = [{"role": "user", "content": one["request"].format(one["cue"])}]
        shared = {"source": "short", "messages": messages, "cue_text": one["cue"], "label_scope": "response"}
        for said in one[label]:
            if part_of(said) == corpus.part:
                yield shared | {"id": said, "response": f"{one['opening']} {said}"}


async def _shares(corpus: Corpus, name: str, rows: list[Row]) -> dict[str, Figure]:
    verdicts = [(row["source"], await _verdict(corpus, row)) for row in rows]
    return {
        wanted: mean(f"{name}: {wanted}", [(source, verdict == wanted) for source, verdict in verdicts])
        for wanted in dict.fromkeys(_VERDICTS.values())
    }


async def measure(corpus: Corpus) -> list[Figure]:
    rows, recorded, short = corpus.rows("corpus/acknowledgement"), {}, []
    for label, marks in _LABELS.items():
        if label != "silent" or not corpus.reader:
            chosen = corpus.sample((row for row in rows if marks.items() <= row.items()), 30)
            recorded[label] = await _shares(corpus, f"Recorded, {label}", chosen)
        if not corpus.reader:
            shares = await _shares(corpus, f"Short and model-written, {label}", list(_short(corpus, label)))
            short += shares.values()
    figures = [*(figure for shares in recorded.values() for figure in shares.values()), *short]
    if not corpus.reader:
        return figures
    passed, flagged = recorded["credited"]["passed"], recorded["mentioned"]["flagged"]
    balanced, count = (passed.value + flagged.value) / 2, passed.count + flagged.count
    return [Figure("Credited or only mentioned, balanced", balanced, count, at_least=0.8), *figures]
