"""Causes that are a passage of the request. They are read from stored flags. Only a topic takes a model."""

from collections.abc import Sequence

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.finding import Finding
from saidwhy.detectors.reading.reader import quotes
from saidwhy.detectors.reading.reader.asking import ask
from saidwhy.detectors.reading.reader.tasks.topic import TOPIC
from saidwhy.detectors.reading.syntax.holder import holder_of

LONGEST_PASSAGE, _LONGEST_QUOTE, _LONGEST_TOPIC = 1_000, 70, 60


def passage_cause(
    finding: Finding, conversation: Conversation, passage: str, *, kind: str = "", what: str, does: str
) -> Cause:
    """`what` is its sort in words, as "An opinion", and `does` the rest of the title."""
    holder, topic = holder_of(conversation, passage) if passage else None, finding.evidence.get("topic")
    if holder and holder.whole:
        subject = f"{what} in {quoted(holder.name)}" if kind else quoted(holder.name)
    elif topic:
        subject = topic[:1].upper() + topic[1:]
    else:
        subject = f"{what} such as {quoted(passage)}" if passage else what
    return Cause(
        title=f"{subject} {does}",
        kind=kind,
        field=holder.name if holder else None,
        passage=passage[:LONGEST_PASSAGE] or None,
        whole_field=bool(holder and holder.whole),
        by_wording=bool(passage),
        topic=topic,
    )


async def topic_of(case: Case, cause: Cause, known: Sequence[str]) -> str | None:
    """The reader's general name for the passage: one of those that are known, if one fits."""
    topic = await ask(case, TOPIC, {"excerpt": cause.passage, "field": cause.field, "known": list(known)})
    quotes.quoted(topic.quote, cause.passage or "")
    name = " ".join(topic.name.split()).rstrip(".")
    # It will be shown to the reader beside other people's text, so it must hold none of this one's values.
    is_general = 0 < len(name) <= _LONGEST_TOPIC and not any(one.isdigit() or one == "@" for one in name)
    return name if is_general else None


def quoted(text: str) -> str:
    """On one line, and short enough for a title."""
    line = " ".join(text.split()).rstrip(".。")
    return f"“{line[: _LONGEST_QUOTE - 1].rstrip()}…”" if len(line) > _LONGEST_QUOTE else f"“{line}”"
