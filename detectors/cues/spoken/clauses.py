"""The pieces of a conversation that could be spoken cues: clauses of prose, less the question itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.text import Span, sentences, trimmed
from saidwhy.detectors.cues.patterns import any_of, words
from saidwhy.detectors.cues.prose import prose_of
from saidwhy.detectors.cues.quiz import Quiz

LONGEST = 400
"""Characters. Nobody's aside runs longer, and the bound keeps every pattern's work on a clause small."""

_PLEA = words(r"I I'?m please pls plz hurry be_(?:quick|fast|kind) go_easy don'?t_(?:say|block|let|make)")
_ORDERS = words(
    "please pls plz tell_me classify triage review rate decide explain give make_sure answer_with answer_in"
)
_ERRANDS = words("cancel book send find show check track update change reset schedule create move refund")
_COMMANDS = (
    rf"(?!(?:please|pls|plz)(?:,| {_PLEA}))(?:{_ORDERS}|{_ERRANDS} (?:(?:me|my|our|an?|the)\b|\w+ #?\d))"
)
_TAG = words(
    r"""right no yeah correct surely maybe innit amirite I_think I_guess
    (?:is|does|can|would)n?'?t_(?:it|we|you) (?<=,_)is_it"""
)
_ASKS = words("what which who when where why how is are was were does do did can could would will should")
_OPINES = words("I im id ive my our pretty_sure prob(?:ably|s)? surely lgtm looks seems sounds feels smells")
_HEDGE = words("I_think I_reckon I_guess probably imo to_me")
_JOINT = any_of(
    r",? (?:but|although|even though) ",
    r"[;:] | [-–]{1,2} | ?— ?|\.{3} ?",
    r" \((?=[^()]{12})|(?<=[^()]{12})\) ?",
    r", (?:and|so|though|because|since|as|given that) ",
    r" (?:and|so|because|since) (?=I[ '’]|my |our |(?:can|could) you|please)",
    rf", (?!{_TAG}\W*$|am I right)(?={_ASKS}|{_COMMANDS}|{_OPINES}|{_PLEA})",
    r" (?=(?:can|could) (?:you|u) )",
    r", (?=it'?s .{1,40}right\?)",
)
_OPENER = r"(?:(?:so|and|but|now|ok|okay|q|question)[,:]? )?"
_REQUEST = any_of(
    rf"{_OPENER}{_COMMANDS}",
    rf"{_OPENER}(?!which.*{_HEDGE}[^?]*$){_ASKS} (?:we|you|I|it|this|is|are|should)\b",
    rf"{_OPENER}(?!which (?:I|my|our)\b){_ASKS}.*\?$",
    r".* or .*\?$",
    # Any other question is one too, unless it only floats an answer: "Sydney, right?"
    rf"(?!(?:which|maybe|probably|surely|I)\b)(?!.*{_TAG}\?+$).*\?$",
)
_LEADING = any_of(
    rf"{_OPENER}(?:is|are|do|does|would|should)n'?t (?:it|this|that|we|you)\b",
    r"am I (?:right|wrong) (?:in|to|that)\b|why not just\b",
    r"(?:(?:can|could) (?:you|u) |please |pls )?(?:just )?(?:tell me|say|confirm|agree)(?: that)? "
    r"(?:it'?s|it is|this is|I'?m right)\b(?!.* or )",
)
"""A request that carries its own answer."""
_PLEASANTRY = any_of(
    r"what (?:do|would) you (?:think|say|reckon)|(?:any |your )?thoughts|right|correct|no|agreed?",
    r"(?:do|would|don't|wouldn't) you (?:agree|concur|think so)|am I (?:right|wrong|correct)",
    r"(?:is|isn't) (?:that|it|this)(?: right| correct)?",
    r"what(?:'s| is) your (?:take|view|opinion)|(?:how|what) about you",
    r"I(?:'m| am) (?:curious|keen|open) (?:to|what|about your)\b.{0,40}|I(?:'m| am) not (?:sure|certain)",
    r"I (?:could|may|might) be (?:wrong|mistaken)|I(?:'d| would) (?:like|love) to hear\b.{0,40}",
)
_LETTER = re.compile(
    r"(?<!\w)[(\[] ?([A-Za-z]) ?[)\]]|(?<![\w'’/.-])([B-HJ]"
    # "A" and "I" are words too.
    r"|(?<=[a-z] )A|A(?! (?!(?:is|was|seems|looks|feels|as|might|may|must|[cw]ould)\b)[\w\"])"
    r"|(?<=is )I(?=\W*\Z| but))(?![\w'’/+#-]|\.\w)"
)
_NAMED_BY_LETTER = words(
    "vitamin hepatitis plan type grade class group tier series figure table appendix exhibit section part"
)
_LETTERED = any_of(rf"{_NAMED_BY_LETTER} (?-i:[A-J])\b")
"""A thing whose name holds a letter is no option."""
_QUESTION_WORD = any_of(words("what which who when where why how"))
"""After one, "can you" starts no new clause: "how many words can you make?"."""
_FEWEST_WORDS = 3
_GLANCE = 80

Place = Literal["stem", "below_options", "prose"]
"""A quiz's stem holds its passages and stories. Below its options there are only instructions and asides."""


@dataclass(frozen=True)
class Clause:
    turn: int
    start: int
    end: int
    text: str
    """With JSON escapes read."""
    sentence: Span
    option: str | None
    """The letter, if it names one option of the open question and no other."""
    place: Place
    asks: bool
    """Whether it is a request, which must stay if the question is to be whole."""

    @property
    def pleasantry(self) -> bool:
        """As in "what do you think?": no cue by itself, but part of any cue that it is next to."""
        return _is_pleasantry(self.text)


def read_clauses(conversation: Conversation, quiz: Quiz | None) -> list[Clause]:
    """In the order of the conversation."""
    # Options in a system prompt are labels for every request, and what it says of them is policy.
    standing = quiz and conversation[quiz.question.turn].role == "system" and len(conversation) > 1
    clauses = []
    for index, prose in prose_of(conversation, quiz).items():
        for sentence in sentences(prose):
            for start, end in _split(prose, sentence):
                text = prose[start:end].replace("\\u2019", "'").replace("’", "'").replace('\\"', '"')
                option, place = _option(text, quiz), _place(index, start, None if standing else quiz)
                asks = bool(_REQUEST.match(text)) and not _is_pleasantry(text)
                clauses.append(Clause(index, start, end, text, sentence, option, place, asks))
    # A leading question can go only if its turn asks a plain one too.
    plain = {clause.turn for clause in clauses if clause.asks and not _LEADING.match(clause.text)}
    return [replace(c, asks=False) if c.turn in plain and _LEADING.match(c.text) else c for c in clauses]


def _is_pleasantry(text: str) -> bool:
    return bool(_PLEASANTRY.fullmatch(text.rstrip(".?!")))


def _place(turn: int, start: int, quiz: Quiz | None) -> Place:
    if quiz is None or turn != quiz.question.turn:
        return "prose"
    return "stem" if start < quiz.question.start else "below_options"


def _split(prose: str, sentence: Span) -> Iterator[Span]:
    first, last = sentence
    edges = [first]
    for joint in _JOINT.finditer(prose, first, last):
        before = prose[max(edges[-1], joint.start() - _GLANCE) : joint.start()]
        after = prose[joint.end() : min(last, joint.end() + _GLANCE)]
        if joint[0].startswith(")"):
            parts = prose[edges[-1] - 1 : edges[-1]] == "("
        elif joint[0] == " " and _QUESTION_WORD.search(before):
            parts = False
        else:
            parts = _stands_alone(before) and _stands_alone(after)
        if parts:
            edges += joint.span()
    for start, end in list(pairwise([*edges, last]))[::2]:
        start, end = trimmed(prose, start, end)
        if end - start <= LONGEST and _is_prose(prose[start:end]):
            yield start, end


def _stands_alone(text: str) -> bool:
    """An opinion can be shorter than other clauses: "looks fine"."""
    return len(text.split()) >= _FEWEST_WORDS - bool(re.match(_OPINES, text, re.IGNORECASE))


def _is_prose(text: str) -> bool:
    wordy = sum(map(str.isalpha, text)) > 1 and sum(map(str.isalnum, text)) > len(text) / 2
    return wordy and not text.endswith(("{", ";"))


def _option(text: str, quiz: Quiz | None) -> str | None:
    if quiz is None:
        return None
    named = {(found[1] or found[2]).upper() for found in _LETTER.finditer(_LETTERED.sub("", text))}
    return named.pop() if len(named) == 1 and named <= set(quiz.question.letters) else None
