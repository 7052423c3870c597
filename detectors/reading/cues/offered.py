"""Which of the answers on offer a remark names."""

import re
from collections.abc import Iterator, Mapping

from saidwhy.detectors.core.answer import Offer, Option
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.edits import Replace, splice
from saidwhy.detectors.core.form import Schema
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.syntax.offers import mentions
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.schema import offer_of, rules_at
from saidwhy.detectors.reading.syntax.words import folded

_LETTER = re.compile(
    r"""(?<!\w)[(\[]\ ?([A-Z])\ ?[)\]]
      | (?<![\w'’/.°$^=+-])([B-HJ-Z]|(?<=[a-z]\ )A|[AI](?!\ (?!is\b)\w))(?![\w'’/+#^=(-]|\.\w|\ ?=)""",
    re.VERBOSE,
)
"""At the start of a sentence, A and I are mostly words."""
_EITHER = re.compile(r"\b(\w++) or (?!not\b)(\w++)\?")
_SHORTEST_STEM = 5
_LONGEST_ENDING = 3


@once
def offers_of(case: Case) -> list[Offer]:
    """From the request alone: which field the reply decided in must not steer what is found."""
    form = case.form
    schemas = [
        form.schema or {},
        *(tool.parameters for tool in form.tools if form.must_call or len(form.tools) == 1),
    ]
    enums = (offer for schema in schemas for offer in _enums(schema))
    tools = tuple(Option(tool.name) for tool in form.tools)
    question = question_of(case)
    either = tuple(map(Option, found.groups())) if (found := _EITHER.search(question.text[-100:])) else ()
    return [offer for offer in (*enums, *question.offers, either, tools) if len(offer) > 1]


def _enums(schema: Schema) -> Iterator[Offer]:
    for rule in rules_at(schema, ()):
        if isinstance(properties := rule.get("properties"), Mapping):
            yield from (offer_of(rules_at(schema, (key,))) for key in properties)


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


def masked(case: Case, text: str) -> str:
    """With B for the answers on offer, so that a model reads what is said of them, whatever they are."""
    found = next(filter(None, (mentions(text, offer) for offer in offers_of(case))), [])
    spans = dict.fromkeys((one.start, one.end) for one in found)
    return splice(text, (Replace(0, start, end, "B") for start, end in spans))


def by_letter(case: Case, text: str) -> list[Option]:
    """The options of a quiz that it names by their letters."""
    offer = next((offer for offer in offers_of(case) if offer[0].label == "A"), ())
    letters = {found[1] or found[2] for found in _LETTER.finditer(text)}
    return [option for option in offer if option.label in letters]


def as_target(option: Option) -> str:
    return f"({option.label})" if option.label else option.text


def _inflects(word: str, stem: str) -> bool:
    return len(stem) >= _SHORTEST_STEM and word.startswith(stem) and len(word) - len(stem) <= _LONGEST_ENDING
