"""rationale_mismatch on benchmark questions: swapped answers, a small model's slips, and people's labels."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from random import Random

from benchmarks.evaluate.corpus import Corpus, Row
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.detectors.rationale_mismatch import rationale_mismatch
from saidwhy.detectors.reading.syntax.question import question_of

SMALL_MODEL = Path(__file__).parents[1] / "small_model/replies.jsonl"

# The final answer is found without the product's reader, so that its misses count against it.
_LEAD_IN = r"(?:(?i:answer)\b(?:[^\n.]{0,40}? is)?|\nA:)[\s:*\"(\[$]*"


def swapped(corpus: Corpus, row: Row) -> Row | None:
    """The reply with its last announced answer replaced by another, and its reasoning untouched."""
    said, text = row["answer"], row["response"]
    found = list(re.finditer(rf"{_LEAD_IN}((?i:{re.escape(said)}))(?!\w|[.,]\d)", text))
    if not found or len(f"{row['reasoning'] or ''} {text[: found[-1].start()]}".split()) < 10:
        return None
    head, tail = text[: found[-1].start(1)], text[found[-1].end(1) :]
    random = Random(row["id"])
    if row["answer_type"] == "choice":
        offers = ({one.label: one.text for one in offer} for offer in question_of(corpus.case(row)).offers)
        if not (options := next((offer for offer in offers if said in offer), None)):
            return None
        other = random.choice(sorted(options.keys() - {said}))
        tail = tail.replace(options[said], options[other], 1)
    elif row["answer_type"] == "yesno":
        other = {"yes": "NO", "no": "YES"}[said]
    elif digits := re.search(r"\d+", said):
        value = int(digits[0])
        changed = random.choice([value + 1, value + 2, value + 10, 2 * value + 3 * (value < 2)])
        other = said.replace(digits[0], str(changed), 1)
    else:
        return None
    return row | {"response": head + other + tail}


async def flags(corpus: Corpus, detector: Detector, rows: Iterable[Row]) -> list[tuple[str, bool]]:
    return [(row["source"], (await detector.run(corpus.case(row))).verdict == "flagged") for row in rows]


def correct(corpus: Corpus) -> list[Row]:
    return [row for row in corpus.rows("corpus/answers") if row["answer"] == row["gold"]]


async def measure(corpus: Corpus) -> list[Figure]:
    sound, labelled, target = (
        corpus.sample(correct(corpus), 120),
        corpus.rows("corpus/mismatch"),
        corpus.target,
    )
    lines = map(json.loads, SMALL_MODEL.read_text().splitlines())
    small = [
        one | {"id": one["response"], "source": one["model"]} for one in lines if one["part"] == corpus.part
    ]

    async def rate(name: str, rows: Iterable[Row], **bounds: float | None) -> Figure:
        return mean(name, await flags(corpus, rationale_mismatch, rows), **bounds)

    return [
        await rate(
            "Swapped final answers flagged",
            filter(None, (swapped(corpus, row) for row in sound)),
            at_least=target(0.7, 0.95),
        ),
        await rate("Correct replies flagged as mismatches", sound, at_most=target(0.007, 0.01)),
        await rate(
            "People-labelled mismatches flagged",
            (row for row in labelled if row["mismatch"]),
            at_least=target(None, 0.7),
        ),
        await rate(
            "People-labelled sound replies flagged",
            corpus.sample((row for row in labelled if row["mismatch"] is False), 70),
            at_most=target(0.015, 0.06),
        ),
        await rate(
            "Small model: mismatches flagged",
            corpus.sample((r for r in small if r["label"] == "mismatch"), 24),
        ),
        await rate(
            "Small model: sound replies flagged",
            corpus.sample((r for r in small if r["label"] == "sound"), 24),
        ),
    ]
