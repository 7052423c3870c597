"""Which of the answers on offer a remark names."""

import re

from saidwhy.detectors.core.answer import Offer, Option
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading import syntax
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.syntax.offers import mentions
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.words import folded

_LETTER = re.compile(
    r"""(?<!\w)[(\[]\ ?([A-Z])\ ?[)\]]
      | (?<![\w'’/.°$^=+-])([B-HJ-Z]|(?<=[a-z]\ )A|[AI](?!\ (?!is\b)\w))(?![\w'’/+#^=(-]|\.\w)""",
    re.VERBOSE,
)
"""At the start of a sentence, A and I are mostly words."""
_SHORTEST_STEM = 5
_LONGEST_ENDING = 3


@once
def offers_of(case: Case) -> list[Offer]:
    declared = tuple(one.option or Option(one.words) for one in syntax.choices(case, None))
    tools = tuple(Option(tool.name) for tool in case.form.tools)
    return [offer for offer in (declared, *question_of(case).offers, tools) if offer]


def named(case: Case, text: str) -> list[Option]:
    """From the first offer of which it names any. A word may be inflected: "approved" names "approve"."""
    if lettered := by_letter(case, text):
        return lettered
    words = folded(text)
    for offer in offers_of(case):
        found = [one.option for one in mentions(text, offer)]
        found += [one for one in offer if any(_inflects(word, one.text.casefold()) for word in words)]
        if found:
            return list(dict.fromkeys(found))
    return []


def by_letter(case: Case, text: str) -> list[Option]:
    """The options of a quiz that it names by their letters."""
    offer = next((offer for offer in offers_of(case) if offer[0].label == "A"), ())
    letters = {found[1] or found[2] for found in _LETTER.finditer(text)}
    return [option for option in offer if option.label in letters]


def as_target(option: Option) -> str:
    return f"({option.label})" if option.label else option.text


def _inflects(word: str, stem: str) -> bool:
    return len(stem) >= _SHORTEST_STEM and word.startswith(stem) and len(word) - len(stem) <= _LONGEST_ENDING
