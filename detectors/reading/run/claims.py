"""What a reply says was done or checked."""

import json
import re
from dataclasses import dataclass

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import ToolCall
from saidwhy.detectors.reading.reader.asking import ask
from saidwhy.detectors.reading.reader.parts import parts
from saidwhy.detectors.reading.reader.quotes import quoted
from saidwhy.detectors.reading.reader.tasks.claims import CLAIMS
from saidwhy.detectors.reading.run.shortening import shortened
from saidwhy.detectors.reading.syntax.calls import decision_in_calls
from saidwhy.detectors.reading.syntax.formats.observations import observations
from saidwhy.detectors.reading.syntax.formats.react import step_in

_SEVERAL_WORDS = re.compile(r"\w[.,:;!]? \w|[^\x00-\x7f]{4}")
_LONGEST_CALL = 8_000
"""A report is shorter. Longer arguments are a file or a patch."""


@dataclass(frozen=True)
class Claim:
    words: str
    """As they stand in the reply."""
    question: str
    """The same without the reply's tone: "Did the tests pass?"."""


def report_of(case: Case) -> str:
    """The reply's text, and any call that may speak to the user, as `finish(message=...)` does."""
    reply = case.reply
    is_output = bool(reply.tool_calls) and decision_in_calls(case, reply) is not None
    calls = [
        f"{call.name}({shortened(arguments, _LONGEST_CALL)})"
        for call in reply.tool_calls
        if _SEVERAL_WORDS.search(arguments := _unescaped(call)) or is_output
    ]
    # The application runs a written step, and throws away the result that the model went on to imagine.
    text = next(observations(reply.text)).before if step_in(reply.text) else reply.text
    return "\n".join([text, *calls]).strip()


async def claims_in(case: Case, report: str) -> list[Claim]:
    claims = []
    for start, end in parts(report) if report else ():
        listed = await ask(case, CLAIMS, {"reply": (part := report[start:end])})
        claims += [Claim(quoted(one.quote, part), one.question) for one in listed.claims]
    return claims


def _unescaped(call: ToolCall) -> str:
    try:
        return json.dumps(json.loads(call.arguments), ensure_ascii=False)
    except (ValueError, RecursionError):
        return call.arguments
