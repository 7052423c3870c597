"""A few words: a name, a date, or a label that the prompt did not list."""

import re
from contextlib import suppress
from datetime import datetime

from saidwhy.detectors.answers.kinds import verdict
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.words import NEGATION, content, plain, stems
from saidwhy.detectors.core.answer import Answer

MAX_WORDS = 6

_COMMENT = re.compile(r" [-–—] |—| \(|; |, (?=[a-z]+ (?!and |or ))")
_SAYS_NOTHING = re.compile(
    r"(?:let['’]?s|let me|as follows|below|here|see|that|to|not (?:sure|clear|known)|i|we|hi|hello|hey"
    r"|thanks?|sure|ok(?:ay)?|sorry|you['’]re|good (?:morning|afternoon|evening)|got it|step|based"
    r"|correct|incorrect|wrong)\b",
    re.I,
)
_COPULA = re.compile(
    r" (?:is|was|are|were|(?:would|will) be|has been)(?: called)? | (?:by|in|on|at) (?=[A-Z\d])"
)
_DATE_FORMATS = ("%m/%d/%Y", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")
_TIME_FORMATS = ("%H:%M", "%H:%M:%S", "%I %p", "%I:%M %p")


def read_stated(value: str, most_words: int = MAX_WORDS) -> Answer | None:
    said = plain(_COMMENT.split(plain(value), maxsplit=1)[0])
    if not any(map(str.isalnum, said)) or _SAYS_NOTHING.match(said):
        return None
    if len(said.split()) > most_words or len(said) > 20 * most_words or said.endswith("?"):
        return None
    return as_answer(said)


def read_sequence(value: str, question: Question) -> Answer | None:
    """A longer answer that only rearranges the question's own words, as a sorted list does."""
    said = stems(value)
    is_sequence = len(said) > MAX_WORDS and len(content(value)) >= len(said) - 1
    return as_answer(plain(value)) if is_sequence and set(said) <= set(stems(question.context)) else None


def as_answer(said: str) -> Answer:
    return Answer("text", said, said.lower() if verdict.side(said) else said)


def read_sentence(sentence: str, question: Question) -> Answer | None:
    """What a sentence adds when it repeats the question, as in "The capital of France is Paris"."""
    asked = set(content(question.text))
    if not asked or NEGATION.search(sentence):
        return None
    sentence = _COMMENT.split(plain(sentence), maxsplit=1)[0]
    for link in reversed(list(_COPULA.finditer(sentence))):
        sides = sentence[: link.start()], sentence[link.end() :]
        needed = 1 if link[0] == " by " else 2  # The passive changes the verb: "wrote", "written by".
        for echo, new in (sides, sides[::-1]):
            repeated, added = set(content(echo)), set(content(new))
            repeats = repeated and (repeated <= asked or len(asked & repeated) * 3 >= len(asked) * needed)
            if repeats and added and added.isdisjoint(asked) and (answer := read_stated(new, 4)):
                return answer
    return None


def same(a: Answer, b: Answer) -> bool | None:
    """None where it takes a reader of meaning to tell, as for "car" and "automobile"."""
    first, second = stems(a.words) or (a.words,), stems(b.words) or (b.words,)
    if first == second:
        return True
    if (when := _moment(a.words)) and (other_when := _moment(b.words)):
        return when == other_when if bool(when.tzinfo) == bool(other_when.tzinfo) else None
    if (side := verdict.side(a.words)) and (other_side := verdict.side(b.words)):
        return side == other_side
    if bool(NEGATION.search(a.words)) != bool(NEGATION.search(b.words)):
        return False
    are_names = a.words[:1].isupper() and b.words[:1].isupper()
    is_list = (a.field or "").endswith("s")
    if are_names and not is_list and _abbreviates(*sorted((a.words, b.words), key=len)):
        return True
    # Most fields hold one of a fixed set of labels, where "high" is not "very high". A phrase is no label.
    are_labels = min(len(first), len(second)) == 1 or len(first) == len(second) == 2
    if a.field and are_labels and "answer" not in a.field.lower():
        return False
    if len(first) > MAX_WORDS or any(map(str.isdigit, a.words + b.words)):
        return None if set(first) < set(second) or set(second) < set(first) else False
    return False if are_names and set(first).isdisjoint(second) and _are_spelt_out(a.words, b.words) else None


def _abbreviates(shorter: str, longer: str) -> bool:
    """As "UK" does "United Kingdom", and "Paris" does "Paris, France"."""
    initials = "".join(re.findall(r"\b[A-Z]", longer))
    return (len(initials) > 1 and shorter.replace(".", "") == initials) or longer.startswith(f"{shorter},")


def _are_spelt_out(*names: str) -> bool:
    """Neither initials, which may stand for the other, nor a sentence, which only starts with a capital."""
    return not min(names, key=len).isupper() and all(name.split()[-1][0].isupper() for name in names)


def _moment(text: str) -> datetime | None:
    """A date, a time of day, or both."""
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)|[,.]", "", re.sub(r"(?i)(?<=\d)(?=[ap]\.?m)", " ", text))
    for layout in (*_DATE_FORMATS, *_TIME_FORMATS):
        with suppress(ValueError):
            return datetime.strptime(text, layout)  # noqa: DTZ007
    return None
