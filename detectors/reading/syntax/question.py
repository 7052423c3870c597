"""What a request sets out in its text: the question, and the options on offer."""

import re
from dataclasses import dataclass

from saidwhy.detectors.core.answer import Offer, Option
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.text import sentences
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.syntax.dictated import Sentence, dictated_sentence, marks_offered
from saidwhy.detectors.reading.syntax.label_sets import either_or, label_sets, lettered_names
from saidwhy.detectors.reading.syntax.listed import last_listing

_EDGE = 6_000
"""A long turn is a document with its instructions at one end. This many characters are read from each."""
_FOLLOW_UPS = 8
_MOST_OFFERS = 20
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

    def names(self, key: str) -> bool:
        """Whether the instructions write it as a field's name: in quotes or brackets, or before a colon."""
        name = r"[\W_]?".join(map(re.escape, key.split()))
        pattern = rf"""[<"'`“]{name}[>"'`”]|(?<!\w){name}\**[:：]"""
        return bool(name and re.search(pattern, self.instructions, re.I))


@once
def question_of(case: Case) -> Question:
    users = [_ends(turn.content) for turn in case.conversation if turn.role == "user"]
    system = _ends("\n".join(turn.content for turn in case.conversation if turn.role == "system"))
    recent, texts = users[-_FOLLOW_UPS:], list(dict.fromkeys([*users[-1:], system, *users[:1]]))
    instructions = "\n".join(texts)
    asked = "".join([text[a:b] for text in recent for a, b in sentences(text) if text[b - 1] in "?？"][-1:])
    listing = next(filter(None, map(last_listing, (*reversed(recent), system))), None)
    listed, sentence = listing.options if listing else (), dictated_sentence(instructions)
    marks, sets = marks_offered(instructions), [offer for text in texts for offer in label_sets(text)]
    # A judge's prompt quotes texts with lists of their own, so a list has the weakest claim to the letters.
    lettered = marks or (sentence and sentence.offer) or lettered_names(instructions) or listed
    sets = [_with_letters(offer, lettered, lettered is listed) for offer in sets]
    wider = [offer for offer in sets if set(offer) > set(lettered) and lettered]
    declared = tuple(map(Option, case.options.outcomes))
    offers = (declared, *wider, lettered, either_or(asked), *sets, () if _has_letters(listed) else listed)
    ranges = sorted(_RANGE.findall(instructions), key=lambda found: not found[1])
    return Question(
        asked,
        tuple(dict.fromkeys(filter(None, offers)))[:_MOST_OFFERS],
        listed if lettered is listed and _has_letters(listed) else (),
        tuple(dict.fromkeys(range(int(low), int(high) + 1) for low, _, high in ranges)),
        sentence,
        instructions,
    )


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"


def _has_letters(offer: Offer) -> bool:
    return bool(offer) and offer[0].label == "A"


def _with_letters(offer: Offer, lettered: Offer, is_list: bool) -> Offer:
    """ "Answer A, B or tie" means the options that have those letters."""
    known = {name: option for option in lettered for name in (option.label, option.text)}
    named = tuple(known.get(option.text, option) for option in offer)
    return () if set(named) <= set(lettered) else offer if is_list else named
