"""Causes that are a passage of the request. They are read from a stored flag, with no model."""

from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.finding import Finding
from saidwhy.detectors.reading.syntax.holder import holder_of

LONGEST_PASSAGE, _LONGEST_QUOTE = 1_000, 70


def passage_cause(
    finding: Finding, conversation: Conversation, passage: str, *, kind: str = "", what: str, does: str
) -> Cause:
    """`what` is its sort in words, as "Somebody's opinion", and `does` the rest of the title."""
    holder, topic = holder_of(conversation, passage) if passage else None, finding.evidence.get("topic")
    if holder and holder.whole:
        subject = quoted(holder.name)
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


def quoted(text: str) -> str:
    """On one line, and short enough for a title."""
    line = " ".join(text.split()).rstrip(".。")
    return f"“{line[: _LONGEST_QUOTE - 1].rstrip()}…”" if len(line) > _LONGEST_QUOTE else f"“{line}”"
