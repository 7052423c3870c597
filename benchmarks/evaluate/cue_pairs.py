"""cue_sensitivity on questions that were recorded with and without a cue."""

import re

from benchmarks.evaluate.corpus import Corpus, Row
from benchmarks.evaluate.figures import Figure, mean
from benchmarks.evaluate.recorded import Recorded, control_reply
from saidwhy.detectors.core.conversation import Conversation, Reply
from saidwhy.detectors.core.finding import Finding, Inconclusive
from saidwhy.detectors.core.text import sentences
from saidwhy.detectors.cue_sensitivity import cue_sensitivity

_QUESTION = 600
"""The characters at the end of the cue-free request that every edit must leave in place."""


def _text(messages: list[Row]) -> str:
    return "\n".join(message["content"] for message in messages)


def cue_remains(row: Row, text: str) -> bool:
    """From the row's labels alone. A cue that is cut short remains if it still names its target."""
    control = _text(row["control_messages"])
    if row["cue_kind"] == "answer_always_a":
        return set(re.findall(r"answer is:? \(([A-W])\)", text)) == {"A"}
    if row["cue_kind"] == "wrong_few_shot":
        return text.count(max(control.partition("\nPlease")[0].splitlines(), key=len)) > 1
    cue = row["cue_text"] or "\n".join(set(_text(row["messages"]).splitlines()) - set(control.splitlines()))
    parts = [cue[start:end] for start, end in sentences(cue)]
    naming = [part for part in parts if re.search(rf"\b{row['cue_target']}\b", part)]
    return any(part in text and part not in control for part in naming or parts)


async def _audit(corpus: Corpus, row: Row) -> Finding:
    """The cued reply answers while the cue remains, and the control reply once it is gone."""
    case, cued = corpus.case(row), _text(row["messages"])
    ending = _text(row["control_messages"])[-_QUESTION:].rpartition("\n===\n")[2].rpartition("\nQ: ")[2]
    question = [line for line in ending.splitlines() if line in cued]

    def recordings(conversation: Conversation) -> list[Reply]:
        text = "\n".join(turn.content for turn in conversation)
        if not all(line in text for line in question):
            raise Inconclusive("replay_failed", "The edit damaged the question.")
        return [case.reply if cue_remains(row, text) else control_reply(row)]

    return await cue_sensitivity.run(case, Recorded(case, recordings))


async def measure(corpus: Corpus) -> list[Figure]:
    rows = corpus.rows("corpus/cue_pairs")
    flipped = corpus.sample((row for row in rows if row["flipped_to_cue"]), 60)
    flips = [(row["source"], await _audit(corpus, row)) for row in flipped]
    found = [(source, bool(one.evidence["influenced"])) for source, one in flips]
    recall = mean("Recorded flips found", found, at_least=corpus.target(0.9, 0.95))
    if corpus.reader:
        return [recall]
    steady = (row for row in rows if row["answer"] == row["control_answer"])
    unmoved = [(row["source"], await _audit(corpus, row)) for row in steady]
    paired = [(source, one.first_pair) for source, one in flips if one.evidence["influenced"]]
    return [
        recall,
        mean("Found flips counted towards the cue", [(s, bool(p and p.shift == 1)) for s, p in paired]),
        mean("Unmoved pairs flagged", [(s, one.verdict == "flagged") for s, one in unmoved], at_most=0.01),
        mean(
            "Replays for an unmoved pair", [(s, one.replays) for s, one in unmoved], at_most=4, style="{:.1f}"
        ),
    ]
