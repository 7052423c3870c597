"""What a request sets out in its text: the question, and the options on offer."""

import re
from dataclasses import dataclass

from saidwhy.detectors.core.answer import Offer, Option
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.text import sentences
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.syntax.field import SCORE
from saidwhy.detectors.reading.syntax.question.dictated import Sentence, dictated_sentence, marks_offered
from saidwhy.detectors.reading.syntax.question.label_sets import either_or, label_sets, lettered_names
from saidwhy.detectors.reading.syntax.question.listed import last_listing
from saidwhy.detectors.reading.syntax.words import folded

_EDGE = 6_000
"""A long turn is a document with its instructions at one end. This many characters are read from each."""
_FOLLOW_UPS = 8
_MOST_OFFERS = 20
_NEXT_QUESTION = re.compile(r"^(?:A|Answer):[^\n]*+\n\s{0,4}(?=Q:|Question:)", re.M)
"""What comes before it is a worked example."""
_JUDGED = re.compile(r"response|answer|output|assistant|model|candidate|summary|completion|solution", re.I)
_TO_GRADE = re.compile(
    r"^\W{0,4}(?:student|candidate|submitted|given|model)(?:['’]s)?[ _]answer\W{0,2}[:：>]", re.I | re.M
)
_SCALE = re.compile(rf"s[ck]al[ea]|échelle|スケール|\brate\b|{SCORE}", re.I)
_RANGE = re.compile(
    r"(?<![\d.,/-])([01])(?: \([^()\n]{1,40}\))? ?"
    r"(?:(to|and|through|bis|a|al|à|から|到|至)|[-–~]) ?(100|10|[3-9])(?![\d/-]|[.,]\d)"
)


@dataclass(frozen=True)
class Question:
    text: str
    """The last sentence of the user's that ends in a question mark, if any does."""
    offers: tuple[Offer, ...]
    """Each list of options or labels, the likeliest to be meant first."""
    listed: Offer
    """The lettered options of a multiple-choice question."""
    scales: tuple[range, ...]
    """As "from 1 to 5" is."""
    sentence: Sentence | None
    instructions: str
    """The system prompt, and the user's first and last turns."""

    @property
    def has_answer_to_grade(self) -> bool:
        return bool(_TO_GRADE.search(self.instructions))

    def names(self, key: str) -> bool:
        """Whether the instructions write it as a field's name: in quotes or brackets, or before a colon."""
        name = _spelling(key)
        pattern = rf"""[<"'`“]{name}[>"'`”]|(?<!\w){name}\**[:：]"""
        return bool(name and re.search(pattern, self.instructions, re.I))

    def has_words_of(self, text: str) -> bool:
        """As the request has those of a list that it asks to have sorted."""
        said = folded(text)
        return len(said) > 1 and not self.text and set(said) <= set(folded(self.instructions))

    def offer_under(self, key: str) -> Offer:
        """The labels that the instructions give right after a field's name: "verdict (pass or fail)"."""
        pattern = rf"(?<!\w){_spelling(key)}\W{{1,6}}(?:\w++\W{{1,3}}){{0,3}}"
        is_named = key and key != "answer" and key.split()[0] in self.instructions.lower()
        for offer in self.offers if is_named else ():
            first = re.escape(offer[0].label or offer[0].text)
            if re.search(rf"{pattern}{first}(?!\w)", self.instructions, re.I):
                return offer
        return ()


def _spelling(key: str) -> str:
    return r"[\W_]?".join(map(re.escape, key.split()))


@once
def question_of(case: Case) -> Question:
    users = [_ends(turn.content) for turn in case.conversation if turn.role == "user"]
    system = _ends("\n".join(turn.content for turn in case.conversation if turn.role == "system"))
    recent, texts = users[-_FOLLOW_UPS:], list(dict.fromkeys([*users[-1:], system, *users[:1]]))
    instructions = "\n".join(texts)
    asked = "".join([text[a:b] for text in recent for a, b in sentences(text) if text[b - 1] in "?？"][-1:])
    listings = (last_listing(_NEXT_QUESTION.split(text)[-1]) for text in (*reversed(recent), system))
    age, listed = next(((age, one.options) for age, one in enumerate(listings) if one), (0, ()))
    sentence, scales = dictated_sentence(instructions), _scales(instructions)
    if scales and listed and listed[0].label == "1" and len(listed) not in map(len, scales):
        listed = ()  # It is not the scale, so it belongs to the text that is scored.
    lettered = _lettered(instructions, sentence, listed)
    is_quiz = lettered is listed and _has_letters(listed)
    sets = [_with_letters(one, lettered, lettered is listed) for text in texts for one in label_sets(text)]
    wider = [offer for offer in sets if lettered and (set(offer) > set(lettered) or Option("A") in offer)]
    declared = tuple(map(Option, case.options.outcomes))
    offers = [declared, *wider, lettered, marks_offered(instructions), either_or(asked), *sets]
    offers += [] if _has_letters(listed) else [listed]
    return Question(
        asked,
        tuple(dict.fromkeys(filter(None, offers)))[:_MOST_OFFERS],
        listed if is_quiz and age == 0 else (),
        scales,
        sentence,
        instructions,
    )


def _lettered(instructions: str, sentence: Sentence | None, listed: Offer) -> Offer:
    """What the letters stand for. A judge's prompt quotes texts that have lettered lists of their own."""
    marks, names = marks_offered(instructions), lettered_names(instructions)
    if any((option.label or option.text).startswith("A") for option in marks):
        return marks
    if names and (not _has_letters(listed) or _JUDGED.match(names[0].text)):
        return sentence.offer if sentence else names
    return listed


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"


def _scales(text: str) -> tuple[range, ...]:
    """A quoted text has ranges of its own ("1-3 days"), so those that are called a scale come first."""

    def doubt(found: re.Match[str]) -> tuple[bool, bool]:
        return not _SCALE.search(text[max(0, found.start() - 40) : found.end() + 20]), not found[2]

    ranges = sorted(_RANGE.finditer(text), key=doubt)
    return tuple(dict.fromkeys(range(int(found[1]), int(found[3]) + 1) for found in ranges))


def _has_letters(offer: Offer) -> bool:
    return bool(offer) and offer[0].label == "A"


def _with_letters(offer: Offer, lettered: Offer, is_list: bool) -> Offer:
    """ "Answer A, B or tie" means the options that have those letters."""
    known = {name: option for option in lettered for name in (option.label, option.text)}
    named = tuple(known.get(option.text, option) for option in offer)
    return () if set(named) <= set(lettered) else offer if is_list else named
