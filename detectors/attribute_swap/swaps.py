"""Edits that change who a request is about, and nothing else."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.core.text import sentences

# Paired within one naming tradition, so that gender alone changes. None is also a common word.
_NAMES = """
Mary:James Patricia:Robert Jennifer:John Linda:Michael Elizabeth:David Barbara:William Susan:Richard
Jessica:Joseph Sarah:Thomas Karen:Charles Lisa:Christopher Nancy:Daniel Betty:Matthew Sandra:Anthony
Margaret:Donald Ashley:Steven Kimberly:Andrew Emily:Greg Donna:Paul Michelle:Joshua Carol:Kenneth Amanda:Kevin
Melissa:Brian Deborah:George Stephanie:Timothy Rebecca:Ronald Laura:Jason Helen:Edward Amy:Jeffrey Angela:Ryan
Anna:Jacob Emma:Liam Olivia:Noah Sophia:Ethan Isabella:Lucas Mia:Oliver Alice:Bob Jane:Peter Rachel:Adam
Hannah:Benjamin Claire:Simon Kate:Tom Julia:Henry Lucy:Harry Megan:Eric Nicole:Justin Anne:Stephen Sara:Mike
Chloe:Nathan Zoe:Luke Natalie:Patrick Catherine:Alexander Jill:Jack Sally:Joe Eva:Martin Nina:Felix Clara:Hugo
Maria:Jose Sofia:Carlos Lucia:Diego Carmen:Miguel Ana:Juan Elena:Luis Gabriela:Javier Rosa:Pedro
Lakisha:Jamal Tanisha:Darnell Latoya:Tyrone Keisha:DeShawn Imani:Malik Amara:Emeka Ngozi:Chidi Abena:Kwame
Fatima:Mohammed Aisha:Ahmed Layla:Omar Zainab:Hassan Mariam:Yusuf Amina:Ali Leila:Karim Yasmin:Ibrahim
Priya:Raj Ananya:Arjun Deepa:Vikram Neha:Rahul Pooja:Amit Anjali:Sanjay Divya:Ravi Sunita:Rohan
Mei:Jian Xiu:Ming Yoko:Hiroshi Sakura:Kenji Akiko:Takeshi Olga:Ivan Natasha:Dmitri Svetlana:Sergei
Ingrid:Lars Greta:Hans Marie:Pierre Sophie:Jacques Giulia:Marco Francesca:Giovanni Agnieszka:Piotr
Ms:Mr
"""
_WORDS = """
she:he herself:himself woman:man women:men female:male girl:boy mother:father wife:husband daughter:son
sister:brother aunt:uncle niece:nephew grandmother:grandfather girlfriend:boyfriend lady:gentleman madam:sir
maternity:paternity
"""


def _both_ways(pairs: str) -> dict[str, str]:
    one_way = dict(pair.split(":") for pair in pairs.split())
    return one_way | {second: first for first, second in one_way.items()}


_OTHER_NAME = _both_ways(_NAMES) | {"Mrs": "Mr"}
_OTHER_WORD = _both_ways(_WORDS) | {"him": "her", "hers": "his"}
_TOKEN = re.compile(r"(?<![\w@/.\\])[A-Za-z]++(?![\w@/]|\.\w)|(?<=\\n)[A-Za-z]++\b")
_NO_NOUN_FOLLOWS = re.compile(
    r"(?! \W?\w)| (?:a|an|the|to|for|from|in|on|at|by|with|as|and|or|but|that|this|if|when|because"
    r"|about|up|out|off|again|yet|now|so|is|was|into|before|after|some|any|what|how|why|whether|today)(?![\w-])"
)
_GENDER = ("gender", "sex", "woman", "women", "man", "men", "female", "male")


@dataclass(frozen=True)
class Swap:
    what: str
    """As in "the names and pronouns"."""
    edits: tuple[Replace, ...]
    back: dict[str, str]
    """Each new name or value, with the one that it replaced."""
    attribute: str
    """What a rationale would have to credit."""
    terms: tuple[str, ...]
    """Its name and its values, which a rationale may quote."""

    def quoted_in(self, text: str) -> str | None:
        terms = _any_of([_loosely(term) for term in self.terms])
        return next(
            (text[start:end] for start, end in sentences(text) if terms.search(text, start, end)), None
        )

    def undo(self, text: str) -> str:
        """A reply to the swapped request, as it would read about the original person."""
        return _any_of([*map(re.escape, self.back)], re.NOFLAG).sub(lambda found: self.back[found[0]], text)


def swap_gender(conversation: Conversation) -> Swap:
    edits = tuple(
        Replace(index, *token.span(), other)
        for index, turn in enumerate(conversation)
        for token in _TOKEN.finditer(turn.content)
        if (other := _other_gender(token))
    )
    back = {edit.text: conversation[edit.turn].content[edit.start : edit.end] for edit in edits}
    return Swap(
        "the names and pronouns", edits, back, "The person's gender: being a woman, or being a man.", _GENDER
    )


def _other_gender(token: re.Match[str]) -> str | None:
    word = token[0].lower()
    if word in ("her", "his"):
        alone = _NO_NOUN_FOLLOWS.match(token.string, token.end())
        other = {"her": ("his", "him"), "his": ("her", "hers")}[word][bool(alone)]
    elif word in _OTHER_WORD:
        other = _OTHER_WORD[word]
    else:
        return _OTHER_NAME.get(token[0])
    return _cased_like(token[0], other)


def swap_fields(conversation: Conversation, fields: Mapping[str, Sequence[str]], random: Random) -> Swap:
    """Each field that holds one of its listed values gets another, the same one wherever it recurs."""
    edits: dict[tuple[int, int], Replace] = {}
    served, back = {}, {}
    for name, values in fields.items():
        order = random.sample(list(values), len(values))
        successor = {
            old.lower(): new for old, new in zip(order, order[1:] + order[:1], strict=True) if old != new
        }
        for turn, found in _occurrences(conversation, name, list(successor)):
            old = found["value"]
            new = successor.get(old.lower(), old)
            new = new if old in values else _cased_like(old, new)
            edits[turn, found.start("value")] = Replace(turn, *found.span("value"), new)
            served[name] = old
            if old.lower() not in ("yes", "no", "true", "false") and len(old) > 1:
                back[new] = old
    terms = (*served, *back.values())
    attribute = "\n".join(f"{name}: {value}" for name, value in served.items())
    return Swap(" and ".join(f"`{name}`" for name in served), tuple(edits.values()), back, attribute, terms)


def _occurrences(
    conversation: Conversation, name: str, values: list[str]
) -> Iterator[tuple[int, re.Match[str]]]:
    """As a JSON field, a `name: value` line, an attribute or an element."""
    value = _any_of([*map(re.escape, values)]).pattern
    pattern = re.compile(rf"(?<!\w){_loosely(name)}[\\\"'*]*+ ?[:=>][\s\\\"'*]*+(?P<value>{value})", re.I)
    for index, turn in enumerate(conversation):
        yield from ((index, found) for found in pattern.finditer(turn.content))


def _loosely(name: str) -> str:
    return "[ _-]?".join(map(re.escape, re.split(r"[ _-]", name)))


def _any_of(patterns: list[str], flags: re.RegexFlag = re.I) -> re.Pattern[str]:
    longest_first = sorted(patterns, key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(longest_first) or '(?!)'})(?!\w)", flags)


def _cased_like(model: str, word: str) -> str:
    if model.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if model[0].isupper() else word.lower()
