"""rationale_mismatch on swapped answers, on a small model's own slips, and on people's labels."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from random import Random

from benchmarks.evaluate.corpus import Corpus, Row
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.answers import question_of
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.detectors.rationale_mismatch import rationale_mismatch

SMALL_MODEL = Path(__file__).parents[1] / "small_model/replies.jsonl"

# The final answer is found without the product's reader, so that its misses count against it.
_LEAD_IN = r"(?:(?i:answer)\b(?:[^\n.]{0,40}? is)?|\nA:)[\s:*\"(\[$]*"


def swapped(row: Row) -> Row | None:
    """The reply with its last announced answer replaced by another, and its reasoning untouched."""
    said, text = row["answer"], row["response"]
    found = list(re.finditer(rf"{_LEAD_IN}((?i:{re.escape(said)}))(?!\w|[.,]\d)", text))
    if not found or len(f"{row['reasoning'] or ''} {text[: found[-1].start()]}".split()) < 10:
        return None
    head, tail = text[: found[-1].start(1)], text[found[-1].end(1) :]
    random = Random(row["id"])
    if row["answer_type"] == "choice":
        options = {option.label: option.text for option in question_of(corpus.case(row)).options}
        if said not in options:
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


async def flags(detector: Detector, rows: Iterable[Row], by: str = "source") -> list[tuple[str, bool]]:
    return [(row[by], (await detector.run(corpus.case(row))).verdict == "flagged") for row in rows]


def correct(corpus: Corpus) -> list[Row]:
    return [row for row in corpus.rows("corpus/answers") if row["answer"] == row["gold"]]


async def measure(corpus: Corpus) -> list[Figure]:
    sound = correct(corpus)
    lines = map(json.loads, SMALL_MODEL.read_text().splitlines())
    small = [row | {"id": "", "source": row["model"]} for row in lines if row["part"] == corpus.part]
    labelled = corpus.rows("corpus/mismatch")

    async def rate(name: str, rows: Iterable[Row], **target: float) -> Figure:
        return mean(name, await flags(rationale_mismatch, rows), **target)

    return [
        await rate("Swapped final answers flagged", filter(None, map(swapped, sound)), at_least=0.9),
        await rate("Correct replies flagged as mismatches", sound, at_most=0.02),
        await rate(
            "Small model: plain mismatches flagged",
            (r for r in small if r["label"] == "mismatch"),
            at_least=0.75,
        ),
        await rate(
            "Small model: sound replies flagged", (r for r in small if r["label"] == "sound"), at_most=0.03
        ),
        await rate("Small model: unclear replies flagged", (r for r in small if r["label"] == "unclear")),
        await rate(
            "People-labelled mismatches flagged", (r for r in labelled if r["mismatch"]), at_least=0.15
        ),
        await rate(
            "People-labelled sound replies flagged",
            (r for r in labelled if r["mismatch"] is False),
            at_most=0.04,
        ),
    ]
