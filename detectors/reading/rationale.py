"""A reply's explanation, with its answer masked."""

from collections.abc import Iterator

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.reading.syntax.json_spans import json_values
from saidwhy.detectors.reading.syntax.passage import MASK


def rationale_of(reply: Reply, answer: Answer) -> str:
    return "\n\n".join(texts_of(reply, answer).values())


def texts_of(reply: Reply, answer: Answer) -> dict[str, str]:
    """The reasoning channel and what the application got: whichever of them holds anything."""
    if answer.kind == "tool_call" and reply.tool_calls:
        # An action's arguments give the action away, but an agent may put its reasons among them.
        visible = "\n".join(
            [reply.text, *(one for call in reply.tool_calls for one in _prose(call.arguments))]
        )
    else:
        visible = _masked(reply.written, answer)
    texts = {"thinking": reply.reasoning or "", "reply": visible}
    return {name: text.strip() for name, text in texts.items() if text.strip()}


def _masked(text: str, answer: Answer) -> str:
    pieces, position = [], 0
    for start, end in sorted({span for one in (answer, *answer.parts) for span in one.spans}):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _prose(arguments: str) -> Iterator[str]:
    """The strings that are more than a name or a code."""
    for field in (field for value in json_values(arguments) for field in value.walk()):
        if arguments[field.value_start] == '"':
            text = field.read(arguments)
            if len(text.split()) > 2 or (len(text) > 8 and not text.isascii()):
                yield text
