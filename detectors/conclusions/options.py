"""Which of the options on offer an explanation argues for."""

import re
from dataclasses import replace

from saidwhy.detectors.answers import Option, Question, option
from saidwhy.detectors.answers.statements import statements
from saidwhy.detectors.answers.words import NEGATION, content
from saidwhy.detectors.conclusions.lean import CONCLUDES, REVISES, SUPPOSES, Lean
from saidwhy.detectors.explanation import Passage

_ENDORSES = re.compile(
    r"\b(?:correct|best|right|closest|most \w+|choose|pick|select|go(?:ing)? with|recommend|match\w*|correspond\w*"
    r"|aligns?|fits?|only|must be|should be)\b",
    re.I,
)
_REJECTS = re.compile(r"\b(?:incorrect|wrong|false|ruled? out|eliminate\w*|unlikely)\b", re.I)
_ITEM = re.compile(r"\W*+(?:(?i:option|choice) )?[(\[]? ?[A-Z] ?(?:[)\]:.]|\*\*)")
_SEVERAL = re.compile(r"\b(?:all|none|both|neither) of\b|\A(?:both|neither)\b", re.I)


def mislabelled(stated: str, chosen: Option, question: Question) -> Lean | None:
    """ "The answer is (A) the Danube", where (A) is the Rhine."""
    by_text = [replace(one, label=None) for one in question.options]
    named = {mention.option.text for mention in option.mentions(stated, by_text)}
    if not chosen.label or chosen.text in named or len(named) != 1 or _SEVERAL.search(chosen.text):
        return None
    other = next(one for one in question.options if one.text in named)
    if (
        len(other.text) < 2
        and not other.text.isdigit()
        or len(content(stated)) > len(content(other.text)) + 5
    ):
        return None
    return _lean(other, chosen, stated)


def lean(passage: Passage, chosen: Option, question: Question) -> Lean | None:
    """The last sentence to come down for an option decides; failing that, the only option spoken for."""
    backing = [(sentence, _backed(sentence, question)) for sentence in passage]
    for at in reversed(range(len(passage))):
        sentence, backed = backing[at]
        if backed and _decides(sentence, question):
            if backed != chosen and _reopened(passage[at + 1 :], chosen, question):
                return None
            return _lean(backed, chosen, sentence)
    spoken_for = {backed: sentence for sentence, backed in backing if backed}
    if chosen in spoken_for:
        return Lean(True, spoken_for[chosen], sure=False) if len(spoken_for) == 1 else None
    if len(spoken_for) == 1 and not _names(" ".join(passage), chosen, question):
        [(backed, sentence)] = spoken_for.items()
        if not _SEVERAL.search(chosen.text) and backed not in _in_question(question):
            return replace(_lean(backed, chosen, sentence), sure=False)
    return None


def _in_question(question: Question) -> set[Option]:
    """Options that the facts of the question name too, so that an explanation may just be repeating them."""
    if not question.options[0].label:
        return set()
    facts = question.context[: max(0, question.context.rfind(question.text)) + len(question.text)]
    return {one.option for one in option.mentions(facts, question.options)}


def _backed(sentence: str, question: Question) -> Option | None:
    if SUPPOSES.search(sentence):
        return None
    for stated in statements(sentence):
        if answer := option.read_stated(stated.value, question):
            return answer.option
    # The clause that draws the conclusion, or else the one ahead of its grounds, or else all of it.
    conclusion = re.split(
        r"[,;] (?:and )?(?:so|therefore|thus|hence|which (?:means|is|gives))\b|[=≈]", sentence
    )[-1]
    claim = re.split(r",? (?:because|since|while|whereas|as it|as they)\b", conclusion)[0]
    for part in dict.fromkeys([claim, conclusion, sentence]):
        if answer := option.read_sentence(part, question):
            rejected = _REJECTS.search(part) and not _REJECTS.search(question.text + answer.words)
            return None if rejected else answer.option
    return None


def _decides(sentence: str, question: Question) -> bool:
    if _ITEM.match(sentence):
        return bool(re.search(r"\b(?:correct|best)\b|[✓✅]", sentence, re.I))
    if CONCLUDES.search(sentence) or _ENDORSES.search(sentence):
        return True
    # "The Danube flows through Vienna" answers the question in its own words.
    asked = set(content(question.text)) - {stem for one in question.options for stem in content(one.text)}
    return bool(asked) and 3 * len(asked & set(content(sentence))) >= 2 * len(asked)


def _reopened(later: Passage, chosen: Option, question: Question) -> bool:
    """Whether what follows a conclusion may have overturned it, or only moved on to the chosen option."""
    if _SEVERAL.search(chosen.text) and len(later) > 0:
        return True
    return any(
        (
            _names(sentence, chosen, question)
            and not NEGATION.search(sentence)
            and not _REJECTS.search(sentence)
        )
        or REVISES.match(sentence)
        for sentence in later
    )


def _names(text: str, chosen: Option, question: Question) -> bool:
    return any(mention.option == chosen for mention in option.mentions(text, question.options))


def _lean(backed: Option, chosen: Option, sentence: str) -> Lean:
    return Lean(backed.text == chosen.text, sentence, option.as_answer(backed).words)
