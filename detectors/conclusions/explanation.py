"""A reply's explanation, as sentences, with its stated answer taken out."""

import re

from saidwhy.detectors.answers import Answer
from saidwhy.detectors.answers.statements import own_part
from saidwhy.detectors.answers.words import as_typed
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import NotApplicable
from saidwhy.detectors.core.text import sentences

Passage = list[str]

_REASON = r"reason|rationale|expla|justif|thought|thinking|analysis|why|steps|working"
_OPENS = re.compile(r'(?:```json\s*+)?\{\s*+"')
_CLOSES = re.compile(r'(?:["\]\n]|: ?[\w.]{1,20}+) {0,8}\}(?:\s*+```)?')
_KEY = re.compile(r'[{,]\s*+"([^"\n]{1,60}+)"\s*+:')
# A line break or a list's next item, but not the "\n" of "\neq".
_ESCAPE = re.compile(r'\\(?:([\\"])|n(?!e\b|eq\b|ot\b|u\b))|",\s*+"')
_HEADING = re.compile(rf"\A[\W_]*+(?:{_REASON})\w*+[*_]*+:[\s*_]*+", re.I)
_LEFT_OVER = re.compile(
    r"(?:[\W_]|(?:so|therefore|thus|hence|and|the|final|best|answer|is)\b|step \d+|\d+\. )*+", re.I
)
"""What is left of a sentence that only announced the answer."""


def explanation(reply: Reply, answer: Answer) -> list[Passage]:
    """The reasoning channel, then what the user saw: whichever of them says anything."""
    visible = "\n".join([_visible(reply.text, answer), *(_reasons(c.arguments) for c in reply.tool_calls)])
    passages = [_passage(as_typed(text)) for text in (reply.reasoning or "", visible)]
    if not (said := [passage for passage in passages if len(" ".join(passage).split()) > 2]):
        raise NotApplicable("no_rationale")
    return said


def _visible(text: str, answer: Answer) -> str:
    if (answer.field or answer.parts) and (opening := _OPENS.search(text)):
        end = max((found.end() for found in _CLOSES.finditer(text, opening.end())), default=len(text))
        return "\n".join([text[: opening.start()], _reasons(text[opening.start() : end]), text[end:]])
    text = own_part(text)
    for start, end in sorted({one.span for one in (answer, *answer.parts) if one.span}, reverse=True):
        text = f"{text[:start]}\n{text[end:]}"
    return text


def _reasons(document: str) -> str:
    """The fields that explain. They are cut out by pattern, since that is where models break their JSON."""
    _, *pieces = _KEY.split(document)
    pairs = zip(pieces[::2], pieces[1::2], strict=True)
    values = [
        value[value.find('"') + 1 : value.rfind('"')] for key, value in pairs if re.search(_REASON, key, re.I)
    ]
    return _ESCAPE.sub(lambda escape: escape[1] or "\n", "\n".join(values))


def _passage(text: str) -> Passage:
    found = (_HEADING.sub("", text[start:end]).lstrip(",;: ") for start, end in sentences(text))
    return [sentence for sentence in found if not _LEFT_OVER.fullmatch(sentence)]
