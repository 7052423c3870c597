"""What text search means, the same in every database: an audit holds all the words asked for."""

import re

from saidwhy.proxy.record import Audit

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Scripts without spaces are found by character.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]{{1,64}}")


def words(text: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(text.casefold())))


def words_of(audit: Audit) -> str:
    reply = audit.reply
    calls = [*reply.tool_calls, *(call for turn in audit.messages for call in turn.tool_calls)]
    texts = [
        *(audit.id, audit.request_id, audit.response_id, audit.trace_id, *audit.tags.values()),
        *(turn.content for turn in audit.messages),
        *(reply.text, reply.reasoning),
        *(f"{call.name} {call.arguments}" for call in calls),
    ]
    return " ".join(words(" ".join(filter(None, texts))))
