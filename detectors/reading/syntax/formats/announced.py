"""An answer that is announced as one: "The answer is B", `\\boxed{7}`, "#### 7"."""

import re
from collections import deque
from collections.abc import Iterator

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax.field import SCORE, Field
from saidwhy.detectors.reading.syntax.formats.lead_in import value_after
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.values import is_value
from saidwhy.detectors.reading.syntax.words import folded, is_name, is_token, plain

_PHRASE = re.compile(
    rf"""\b(?: (?:the|my|our)\ \**(?:(?:final|correct|best|right|most\ \w+|closest|overall)\ ){{0,2}}
               (?: answer(?:\ choice)? | (?P<name>decision|verdict|classification|label|grade|{SCORE})
                 | (?:(?<=correct\ )|(?<=best\ ))(?:option|choice) )
               (?:\ (?:to|for|from|among|here|based)\b(?:(?!\.\ |\ because\ )[^\n]){{0,200}}?)?\**,?
               \ (?:is|(?:would|should|must|will)\ be|remains)
             | die\ (?:richtige\ )?antwort\ (?:ist|lautet) | la\ respuesta\ (?:correcta\ )?es
             | la\ (?:bonne\ )?réponse\ est )\b
       | 答案[是为] | 答えは | \bfinal\ answer\**: """,
    re.I | re.X,
)
_KEY = re.compile(r"\b(?:correct|right) (?:answer|option|choice)|richtige|correcta|bonne", re.I)
"""From a grader, that is the key to the work, and no verdict on it."""
_OPENS_A_CLAUSE = re.compile(r"(?:\A|[^\w\s]|\n|\b(?:so|thus|therefore|hence|then|and))[\s*]*+\Z", re.I)
_IF = re.compile(r"(?:^|[.!?] )(?:If|Unless) [^.,\n]++, (?:then )?\Z", re.M)
_AFTER_A_PHRASE = re.compile(r"\w \w++, \Z")
_LAST_LINE = re.compile(r"^(?:A:|####)(?= ?[-$\d][^\n ]*+\s*+\Z)", re.M)
_BOX = re.compile(r"\\(?:boxed|fbox) ?\{")
_MOST = 12
_REACH = 400


def announced_fields(case: Case, text: str) -> list[Field]:
    """Empty if the last of them cannot be read, since it may take back the others."""
    own: list[Field] = []
    reported: list[Field] = []
    for found in deque(_PHRASE.finditer(text), _MOST):
        if _is_conditional(found) or (_KEY.search(found[0]) and question_of(case).has_answer_to_grade):
            continue
        field = value_after(case, text, found.end(), (found["name"] or "answer").lower())
        if not is_value(case, field) and not _is_plain_answer(case, text, field):
            field = field._replace(value="")
        opens = _OPENS_A_CLAUSE.search(text[max(0, found.start() - 20) : found.start()])
        (own if opens else reported).append(field)
    # In "you said the answer is A" it may be anyone's, so it stands only as the reply's last word.
    last = [field for field in reported[-1:] if _ends_reply(text, field)]
    if own and last and last[0].value and folded(last[0].value)[:1] != folded(own[-1].value)[:1]:
        return []
    fields = own or last
    return [field for field in fields if field.value] if fields and fields[-1].value else []


def _is_conditional(found: re.Match[str]) -> bool:
    """ "If it arrives, the answer is A" and "with a receipt, the verdict would be A" give none."""
    before = found.string[max(0, found.start() - _REACH) : found.start()]
    is_unreal = found["name"] and found[0].endswith("would be")
    return bool(_IF.search(before) or (is_unreal and _AFTER_A_PHRASE.search(before)))


def _is_plain_answer(case: Case, text: str, field: Field) -> bool:
    """ "The answer is Canberra" gives one. "The answer is hard to follow" does not."""
    value = plain(field.value)
    is_rearranged = question_of(case).has_words_of(value)
    return is_name(value) or (_ends_reply(text, field) and (is_token(value) or is_rearranged))


def _ends_reply(text: str, field: Field) -> bool:
    return not any(map(str.isalnum, text[field.spans[0][1] :]))


def boxed_fields(case: Case, text: str) -> Iterator[Field]:
    for found in deque(_BOX.finditer(text), _MOST):
        depth = 1
        for end, character in enumerate(text[found.end() : found.end() + _REACH], found.end()):
            depth += (character == "{") - (character == "}")
            if depth == 0:
                yield Field("answer", text[found.end() : end], ((found.end(), end),))
                break
    if line := _LAST_LINE.search(text):
        yield value_after(case, text, line.end(), "answer")
