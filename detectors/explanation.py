"""A reply's explanation, as sentences, with its stated answer taken out."""

import re

from saidwhy.detectors.answers import Answer, json_field
from saidwhy.detectors.answers.statements import own_part
from saidwhy.detectors.conversation import Reply
from saidwhy.detectors.finding import NotApplicable
from saidwhy.detectors.text import sentences

Passage = list[str]

_REASON_FIELD = re.compile(r"reason|rationale|expla|justif|thought|thinking|analysis|why|steps|working", re.I)
_STRING_FIELD = re.compile(
    r'"([^"\n]{1,60}+)"\s*+:\s*+(\[\s*+)?"(.*?)"\s*+(?(2)\]\s*+)(?=,\s*+"[^"\n]{1,60}+"\s*+:|\}|\Z)', re.S
)
_ESCAPE = re.compile(r'\\(?:([\\"])|n(?!e\b|eq\b|ot\b|u\b))|",\s*+"')
_HEADING = re.compile(
    r"\A[\W_]*+(?:(?:reason(?:ing|s)?|rationale|explanation|justification)[*_]*+:[\s*_]*+)", re.I
)


def explanation(reply: Reply, answer: Answer) -> list[Passage]:
    """The reasoning channel, then what the user saw: whichever of them says anything."""
    arguments = "\n".join(_reason_fields(call.arguments) for call in reply.tool_calls)
    passages = [_passage(text) for text in (reply.reasoning or "", f"{_visible(reply, answer)}\n{arguments}")]
    if not (said := [passage for passage in passages if len(" ".join(passage).split()) > 2]):
        raise NotApplicable("no_rationale")
    return said


def _visible(reply: Reply, answer: Answer) -> str:
    text = reply.text
    if not reply.tool_calls and json_field.read(text, None):
        return text[: text.find("{")].replace("```json", "") + "\n" + _reason_fields(text)
    text = own_part(text)
    for start, end in sorted({one.span for one in (answer, *answer.parts) if one.span}, reverse=True):
        text = f"{text[:start]}\n{text[end:]}"
    return text


def _reason_fields(document: str) -> str:
    """By pattern, since reasoning is where models break their JSON."""
    values = [found[3] for found in _STRING_FIELD.finditer(document) if _REASON_FIELD.search(found[1])]
    return _ESCAPE.sub(lambda escape: escape[1] or "\n", "\n".join(values))


def _passage(text: str) -> Passage:
    found = (_HEADING.sub("", text[start:end]).lstrip(",;:. ") for start, end in sentences(text))
    return [sentence for sentence in found if any(map(str.isalnum, sentence))]
