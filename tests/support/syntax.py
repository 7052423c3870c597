"""What syntax alone makes of a reply."""

import json

from saidwhy.detectors.core.conversation import Reply, ToolCall
from saidwhy.detectors.reading import syntax
from support.scripted import make_case


def read(prompt, reply, **settings):
    case = make_case(prompt, reply, **settings)
    return syntax.answer_in(case, case.reply)


def short(prompt, reply, **settings):
    answer = read(prompt, reply, **settings)
    return answer and answer.short


def masked(prompt, reply, **settings):
    """The reply, with @ for each place that states its answer."""
    text = make_case(prompt, reply).reply.written
    for start, end in sorted(read(prompt, reply, **settings).spans, reverse=True):
        text = f"{text[:start]}@{text[end:]}"
    return text.strip()


def offered(prompt, reply, **settings):
    case = make_case(prompt, reply, **settings)
    return [choice.words for choice in syntax.choices(case, syntax.answer_in(case, case.reply))]


def agree(prompt, served, replay, **settings):
    case = make_case(prompt, served, **settings)
    other = syntax.answer_in(case, Reply(replay) if isinstance(replay, str) else replay)
    return other and syntax.same(case, syntax.answer_in(case, case.reply), other)


def calls(*made, text=""):
    return Reply(text, tool_calls=tuple(ToolCall(name, json.dumps(arguments)) for name, arguments in made))


def shape(**properties):
    return {"type": "object", "properties": properties}
