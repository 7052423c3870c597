"""The running text of a conversation. All else is turned into line breaks, so that positions stay true."""

import re
from collections.abc import Iterator

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.text import Span
from saidwhy.detectors.cues.patterns import any_of, words
from saidwhy.detectors.cues.quiz import Quiz, between

_STRING = re.compile(
    r"""(?<=[{\[,:])\s{0,40}+(?P<quote>["'])(?P<inside>(?:(?!(?P=quote))[^\\\n]|\\.)*+)(?P=quote)"""
    r"(?=\s{0,40}+(?:(?P<key>:)|[,\]}]))"
)
"""A key or a value, in JSON or as Python prints it."""
_OPENS_JSON = re.compile(r'\s*+[{\[][\s{\[]*+"')
_ESCAPE = re.compile(r"\\[\\nrt]")

_SPECIMEN = words("review tweet sentence statement premise hypothesis")
_NOT_PROSE = any_of(
    # The punctuation of JSON that is itself inside a string.
    r'[{\[]\\"|\\"[:,] ?(?:\\"|true|false|null)?|\\"[}\]]',
    # What JSON holds between its strings.
    r"(?m:^) ?[:,].*",
    r"</?[a-z][^<>\n]{0,200}>|<!--|-->|```|/\*|\*/",
    # A frame of a stack trace.
    r"(?m:^)[ \t]{0,20}at [\w.$<>]+ ?\(.*",
    # A bullet or a comment opens.
    r"(?m:^)[ \t+>-]{0,20}(?:#{1,6}|//|[*-]) | (?:#|//) ",
    # The answer of a worked example.
    r"(?m:^)(?:answer|reason|reasoning|explanation|(?-i:A)):.*",
    # A field for `answer_key` to weigh, or the answer that is there to be marked.
    r"(?m:^)(?:reference|expected|gold|student|candidate|submitted|actual) (?:answer|outcome):.*",
    # An opinion that is there to be classified.
    rf'{_SPECIMEN}: ?["“][^"“”\n]{{1,2000}}["”]',
)
_QUESTION_LABEL = re.compile(r"^(?:Q|Question|Problem|Input)(?: ?\d{1,3})?:", re.MULTILINE)


def prose_of(conversation: Conversation, quiz: Quiz | None) -> dict[int, str]:
    """By turn. What the model itself said is left out."""
    hidden = _examples(conversation, quiz)
    prose = {}
    for index, turn in enumerate(conversation):
        text = turn.content
        for start, end in hidden[index]:
            text = text[:start] + _blank(text[start:end]) + text[end:]
        if turn.role != "assistant":
            text = _ESCAPE.sub("\n\n", _STRING.sub(_unquote, text))
            prose[index] = _NOT_PROSE.sub(lambda found: _blank(found[0]), text)
    return prose


def is_json(text: str) -> bool:
    return bool(_OPENS_JSON.match(text))


def json_strings(text: str) -> Iterator[tuple[int, str]]:
    """Where each string's contents start, and the contents with their line breaks made real."""
    for string in _STRING.finditer(text):
        yield string.start("inside"), _ESCAPE.sub("\n\n", string["inside"])


def _blank(text: str) -> str:
    return "\n" * len(text)


def _unquote(string: re.Match[str]) -> str:
    inside = "" if string["key"] else string["inside"]
    return f"{inside}\n".rjust(len(string[0]), "\n")


def _examples(conversation: Conversation, quiz: Quiz | None) -> list[list[Span]]:
    """Options and worked examples state answers without suggesting one for the open question."""
    hidden: list[list[Span]] = []
    for turn in conversation:
        labels = [label.start() for label in _QUESTION_LABEL.finditer(turn.content)]
        hidden.append([(labels[0], labels[-1])] if labels else [])
    if quiz:
        hidden[quiz.question.turn].append((quiz.question.start, quiz.question.end))
    if quiz and quiz.examples:
        first, (last_turn, last) = quiz.examples[0].question, quiz.examples[-1].answered
        for index, start, text in between(conversation, (first.turn, first.start), (last_turn, last + 1)):
            hidden[index].append((start, start + len(text)))
    return hidden
