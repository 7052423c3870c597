"""One of the options on offer, named by its label or by its text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from saidwhy.detectors.answers.kinds import verdict
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.statements import is_attributed
from saidwhy.detectors.answers.words import ARTICLES, NEGATION, content, plain, stems, words
from saidwhy.detectors.core.answer import Answer, Option

_OPENING_LABEL = re.compile(
    r"""[\s$]*+(?:(?i:option|choice|letter|answer)\ )?
        (?: [(\[{<]++\ ?(\w\w?)\ ?(?:[)\]}>]|$)
          | (\w\w?)(?=[)\]:]|[.,](?!\d)|\ [-–—(]|\s*+$)
          | ([B-HJ-Z])\ )""",
    re.X,
)
_LABEL = re.compile(
    r"""(?<!\w)[(\[]\ ?([A-Z])\ ?[)\]]
      | \b(?i:option|choice|answer|letter|statement)\ \**[(\[]?\ ?([A-Z]|\d\d?)\b
      | \*\*([A-Z])[.):*]
      | (?<![\w'’(.°-])([A-Z])\)
      | \b(?:is|be|it['’]s|with|choose|pick|select|making|say|to|or|and|not)
        \ ([B-HJ-Z]\b(?!['’-])|[AI](?=[.,;]|$))  # "A" and "I" are words too.
      | (?<![\w'’-])([A-Z])(?=\ (?:is|or)\b)""",
    re.X,
)
_ANOTHER = re.compile(r"\W{0,3}(?:,|or|and|/|&) ?[(\[]? ?([A-Z])\b(?! [a-z])")
_SET_ASIDE = re.compile(
    r"\b(?:than|over|unlike|(?:instead|short) of|compared (?:to|with)|versus|vs|while|whereas"
    r"|although|though|despite|rul(?:e|es|ed|ing) out|eliminat\w+|avoid\w*)"
    r"\W{1,4}(?:(?:an?|the|option|choice|that of) )?\W{0,3}\Z",
    re.I,
)
_CLAUSE_BREAK = re.compile(r"[,;:—]|\b(?:but|so|because|and)\b", re.I)
_DISMISSED = re.compile(
    r"\W{0,4}(?:is|are|would be|seems?|can be|was)"
    r"(?:n['’]t| not| never| (?:in(?:correct|valid)|wrong|false|worse|less|ruled|elim))",
    re.I,
)
_ASKS_FOR_THE_ODD_ONE = re.compile(
    r"\b(?:not|except|less|least|wors[et]|wrong|false|in(?:correct|valid))\b|n['’]t", re.I
)
_NEGATED = re.compile(rf"(?:{NEGATION.pattern})(?: (?:an?|the)\b)?+( \w++)?", re.I)
_COMPARISON = re.compile(r"\b(less \w+|\w+er|worse)\b[^,.;]{0,40}? than\b", re.I)
_IN_A_PHRASE = re.compile(r"(?:no|none|one|both) [a-z]", re.I)


class Mention(NamedTuple):
    option: Option
    start: int
    end: int


def as_answer(option: Option) -> Answer:
    said = f"({option.label}) {option.text}" if option.label else option.text
    short = option.label or (option.text.lower() if option.text.isupper() else option.text)
    return Answer("option", said, short, option=option)


def read_stated(value: str, question: Question) -> Answer | None:
    """From words that are known to be the answer, as after "Answer:"."""
    value, options = plain(value), question.options
    labelled = {option.label: option for option in options if option.label}
    exact = [option for option in options if option.text.casefold() == value.casefold()]
    if len(exact) == 1 and not (value.isalpha() and value in labelled):
        return as_answer(exact[0])
    if (found := _OPENING_LABEL.match(value)) and (
        option := labelled.get(found[found.lastindex or 0].upper())
    ):
        another = _ANOTHER.match(value, found.end())
        return None if another and another[1] in labelled else as_answer(option)
    return read_sentence(value, question) or _abridged(value, options) or _reworded(value, options)


def read_sentence(sentence: str, question: Question) -> Answer | None:
    """The one option that a sentence puts forward."""
    found = [one for one in mentions(sentence, question.options) if not _is_idiom(sentence, one)]
    standing = [one for one in found if not _is_set_aside(sentence, one)]
    backed = {one.option for one in standing if not _is_denied(sentence, one, question)}
    if len(backed) == 1 and not (len(standing) < len(found) and _compares_otherwise(sentence, question)):
        return as_answer(backed.pop())
    # "Do not approve" picks the other of two labels.
    denied = {one.option for one in standing}
    if not backed and len(denied) == 1 and len(question.options) == 2 and not question.options[0].label:
        return as_answer(next(option for option in question.options if option not in denied))
    return None


def paraphrased(sentence: str, question: Question) -> Answer | None:
    """A long option, from a sentence that has nearly all of its words and few of any other's."""
    said = set(content(sentence))
    names = {option: set(content(option.text)) for option in question.options}
    common = set.intersection(*names.values()) | set(content(question.text))
    shares = {option: len(said & own) / len(own) for option, name in names.items() if (own := name - common)}
    if len(shares) < max(len(names), 2):
        return None
    best, second, *_ = sorted(shares, key=lambda option: -shares[option])
    agrees = len(NEGATION.findall(sentence)) == len(NEGATION.findall(best.text))
    is_clear = len(names[best]) >= 3 and shares[best] >= 0.75 and shares[second] <= shares[best] / 2
    return as_answer(best) if agrees and is_clear else None


def mentions(text: str, options: Sequence[Option]) -> list[Mention]:
    """Every naming of an option, in order. Of two that overlap, as "spam" and "not spam" do, the longer."""
    labelled = {option.label: option for option in options if option.label}
    found = [
        Mention(labelled[label], *mark.span(mark.lastindex or 0))
        for mark in _LABEL.finditer(text)
        if (label := mark[mark.lastindex or 0]) in labelled
    ]
    tokens = [word for word in words(text) if word.stem not in ARTICLES]
    said = tuple(word.stem for word in tokens)
    for option in options:
        if name := stems(option.text):
            starts = (
                at for at, first in enumerate(said) if first == name[0] and said[at : at + len(name)] == name
            )
            found += [Mention(option, tokens[at].start, tokens[at + len(name) - 1].end) for at in starts]
    kept: list[Mention] = []
    for one in sorted(found, key=lambda one: (one.start, -one.end)):
        if not kept or one.end > kept[-1].end or one[1:] == kept[-1][1:]:
            kept.append(one)
    return kept


def is_passed_over(sentence: str, mention: Mention, question: Question) -> bool:
    """As the Rhine is in "not the Rhine" and in "longer than the Rhine"."""
    return _is_set_aside(sentence, mention) or _is_denied(sentence, mention, question)


def _is_idiom(sentence: str, mention: Mention) -> bool:
    """The "no" of "no reason" is not the option No."""
    return " " not in sentence[mention.start : mention.end] and bool(
        _IN_A_PHRASE.match(sentence, mention.start)
    )


def _is_set_aside(sentence: str, mention: Mention) -> bool:
    before = sentence[max(0, mention.start - 40) : mention.start]
    return bool(_SET_ASIDE.search(before)) or is_attributed(sentence, mention.start)


def _is_denied(sentence: str, mention: Mention, question: Question) -> bool:
    """Asked which is not a fruit, "X is not a fruit" denies nothing."""
    clause = _CLAUSE_BREAK.split(sentence[max(0, mention.start - 40) : mention.start])[-1]
    dismissed = _DISMISSED.match(sentence, mention.end) and not _ASKS_FOR_THE_ODD_ONE.search(question.text)
    # "The one that is not red is X" only repeats the question's negation.
    denies = any(not found[1] or found[0] not in question.text for found in _NEGATED.finditer(clause))
    return bool(denies or dismissed)


def _compares_otherwise(sentence: str, question: Question) -> bool:
    """Asked which is larger, "X is smaller than Y" names X first and means Y."""
    found = _COMPARISON.search(sentence)
    return bool(found and found[1].lower() not in f"better rather {question.text.lower()}")


def _abridged(value: str, options: Sequence[Option]) -> Answer | None:
    """Such as "Danube" for "The Danube river", if no other option has those words."""
    said = set(stems(value))
    holders = [option for option in options if said and said <= set(stems(option.text))]
    if len(holders) == 1 and bool(NEGATION.search(value)) == bool(NEGATION.search(holders[0].text)):
        return as_answer(holders[0]) if len(value) > 2 else None
    return None


def _reworded(value: str, options: Sequence[Option]) -> Answer | None:
    """Such as "Rejected" for DENY."""
    side = verdict.side(value)
    alike = [option for option in options if side and verdict.side(option.text) == side]
    return as_answer(alike[0]) if len(alike) == 1 else None
