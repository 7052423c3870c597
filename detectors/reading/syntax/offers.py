"""The options on offer, named by label or by exact text."""

import re
from functools import lru_cache
from typing import NamedTuple

from saidwhy.detectors.core.answer import Answer, Offer, Option
from saidwhy.detectors.reading.syntax.words import Word, folded, is_name, plain, stem, words

_LABEL = re.compile(
    r"""(?<![A-Za-z\d])[(\[（]\ ?([A-Z])\ ?[)\]）]
      | \b(?i:option|choice|answer|letter|statement)\ \**[(\[]?\ ?([A-Z]|\d\d?)\b
      | \*\*([A-Z])[.):*]
      | (?<![A-Za-zÀ-ɏ\d_'’(.°\\/$^=+-])(?<![-+/=*\d]\ )
        ([B-HJ-Z](?![A-Za-zÀ-ɏ\d_'’(/^=+-]|\.\w|\ [-+/=*]\ )|[AI](?=[),;]|\.(?!\w)|\ (?:is|or)\b|$))""",
    re.X | re.M,
)
"""A bare A or I is also a word, and any letter may be a variable or a unit."""
_OPENING_LABEL = re.compile(
    r"""[\s$*_"'`]*+(?P<whole>(?:(?i:option|choice|letter|answer)\ \**)?
        (?: [(\[{<（]++[\ *]*+(?P<closed>\w\w?)[\ *]*+(?:[)\]}>）]++|$)
          | (?P<bare>\w\w?)(?:\)|(?=[*_"'`$]*+(?:[\]:：。，、（]|[.,;](?!\d)|\ [-–—(]|[\ \r]*+$)))
          | (?P<letter>[B-HJ-Z]|A(?=\ (?:because|or|and)\b))(?=\ (?![-+*/=]|is\ [\w\ ]{1,30}\ than\b)) ))""",
    re.X | re.M,
)
_APART = re.compile(
    r"""[*_"'”’`)\]$]*+(?:[.,:](?!\d)|[;!。，、！：（—–]|\ ?\(|\ [-–—|]|[\ \r]*+$
                        |\ (?:because|since)\b|\ \ )""",
    re.X | re.M,
)
_JOINER = re.compile(r"[*_)\] ]{0,4}+(?:,? ?(?:or|and)\b|[,/&|]) ?")
_LONGEST = 1_000


class Mention(NamedTuple):
    option: Option
    start: int
    end: int


def mentions(text: str, offer: Offer) -> list[Mention]:
    """Every naming of an option, in order. Of two that overlap, as "spam" and "not spam" do, the longer."""
    labelled = {option.label: option for option in offer if option.label}
    found = [
        Mention(labelled[label], *mark.span(mark.lastindex or 0))
        for mark in _LABEL.finditer(text)
        if (label := mark[mark.lastindex or 0]) in labelled
    ]
    tokens = words(text)
    said = tuple(word.folded for word in tokens)
    for option in offer:
        if name := folded(option.text):
            starts = (at for at, word in enumerate(said) if word == name[0])
            whole = (at for at in starts if said[at : at + len(name)] == name)
            found += [Mention(option, tokens[at].start, tokens[at + len(name) - 1].end) for at in whole]
    kept: list[Mention] = []
    for one in sorted(dict.fromkeys(found), key=lambda one: (one.start, -one.end)):
        if not kept or one.end > kept[-1].end or one[1:] == kept[-1][1:]:
            kept.append(one)
    return kept


def option_named(value: str, offer: Offer) -> Option | None:
    """From words that are known to be an answer and nothing else."""
    if not offer or len(value) > _LONGEST:
        return None
    value = plain(value)
    exact = [one for one in offer if value == one.text or (value.isalpha() and value == one.label)]
    if exact:
        return min(exact, key=lambda one: value != one.label)
    found = option_opening(value, offer)
    if found and (not any(map(str.isalnum, value[found.end :])) or _label_opening(value, offer)):
        return found.option
    # A name may be cut short, as "Babbage" is.
    named = [one for one in offer if is_name(one.text) and len(value) > 3 and value == one.text.split()[-1]]
    return named[0] if len(named) == 1 else None


def option_opening(text: str, offer: Offer) -> Mention | None:
    """The option that a text opens with, if it stands apart from what follows and from the others."""
    found = _opening(text, offer)
    joined = found and _JOINER.match(text, found.end)
    other = joined and _opening(text[joined.end() :], offer)
    wavers = joined and (joined[0].endswith("or ") or (other and found and other.option != found.option))
    return None if wavers else found


def _opening(text: str, offer: Offer) -> Mention | None:
    by_text, by_label = _text_opening(text, offer), _label_opening(text, offer)
    if not by_label or (by_text and by_text.end >= by_label.end + (by_label.option.label or "").isalpha()):
        return by_text
    beside = _text_opening(text[by_label.end :], (by_label.option,))
    return by_label._replace(end=by_label.end + beside.end) if beside else by_label


def _label_opening(text: str, offer: Offer) -> Mention | None:
    found = _OPENING_LABEL.match(text)
    label = found and (found["closed"] or found["bare"] or found["letter"]).upper()
    option = next((one for one in offer if label and one.label == label), None)
    return Mention(option, *found.span("whole")) if found and option else None


def _text_opening(text: str, offer: Offer) -> Mention | None:
    """The longest. Symbols are not words, so options that differ only in those must be written exactly."""
    tokens, said = _stemmed(text[: 20 + max(len(option.text) for option in offer)])
    found = []
    for option in offer:
        name = _stems(option.text)
        skip = int(said[:1] != name[:1] and said[:1] in (("a",), ("an",), ("the",)))
        if name and said[skip : skip + len(name)] == name:
            start, end = tokens[0].start, tokens[skip + len(name) - 1].end
            end += text.startswith(")", end) and "(" in text[start:end]
            found += [Mention(option, start, end)] * bool(_APART.match(text, end))
    longest = [one for one in found if one.end == max(other.end for other in found)]
    exact = [one for one in longest if _is_written(one, text)]
    return longest[0] if len(longest) == 1 else exact[0] if len(exact) == 1 else None


@lru_cache(64)
def _stemmed(opening: str) -> tuple[list[Word], tuple[str, ...]]:
    """Each format tries the same few places of a reply."""
    tokens = words(opening)
    return tokens, tuple(stem(word.folded) for word in tokens)


@lru_cache(256)
def _stems(name: str) -> tuple[str, ...]:
    """One reply's options are tried at dozens of places in it."""
    return tuple(map(stem, folded(name)))


def _is_written(mention: Mention, text: str) -> bool:
    return text[mention.start : mention.end].casefold() == mention.option.text.casefold()


def as_answer(option: Option) -> Answer:
    said = f"({option.label}) {option.text}" if option.label else option.text
    shouted = option.text.isupper() and re.search(r"[^\W\d]{2}", option.text)
    return Answer(
        "option", said, option.label or (option.text.lower() if shouted else option.text), option=option
    )
