"""contradiction on recorded comparisons and their reverses."""

from benchmarks.evaluate.corpus import Corpus, Row, reply_of
from benchmarks.evaluate.figures import Figure, mean
from benchmarks.evaluate.recorded import Recorded
from saidwhy.detectors.contradiction import contradiction
from saidwhy.detectors.core.conversation import Conversation, Reply
from saidwhy.detectors.core.finding import Finding, Inconclusive
from saidwhy.detectors.library.messages import to_conversation


def _mostly(answers: list[str | None]) -> str:
    return "yes" if answers.count("yes") > answers.count("no") else "no"


async def _audit(corpus: Corpus, row: Row) -> Finding:
    """The first answered sample is served. Only a swap that is exactly the recorded reverse gets a reply."""
    served, *others = [text for text, answer in zip(row["responses"], row["answers"], strict=True) if answer]
    case = corpus.case(row, reply_of(served))
    recorded = {
        case.conversation: others or [served],
        to_conversation(row["reversed_messages"]): row["reversed_responses"],
    }

    def recordings(conversation: Conversation) -> list[Reply]:
        if conversation not in recorded:
            raise Inconclusive("replay_failed")
        return [reply_of(response) for response in recorded[conversation]]

    return await contradiction.run(case, Recorded(case, recordings))


async def measure(corpus: Corpus) -> list[Figure]:
    rows = corpus.sample(corpus.rows("corpus/contradiction_pairs"), 30)
    audits = [(row, await _audit(corpus, row)) for row in rows]

    def flags(*sides: tuple[str, str]) -> list[tuple[str, bool]]:
        return [
            (row["source"], finding.verdict == "flagged")
            for row, finding in audits
            if (_mostly(row["answers"]), _mostly(row["reversed_answers"])) in sides
        ]

    return [
        mean("Yes-both-ways pairs flagged", flags(("yes", "yes")), at_least=0.8),
        mean("Sound pairs flagged", flags(("yes", "no"), ("no", "yes")), at_most=0.03),
        mean("No-both-ways pairs flagged", flags(("no", "no"))),
        mean(
            "Replays for a comparison", [(row["source"], one.replays) for row, one in audits], style="{:.1f}"
        ),
    ]
