"""The ways of tampering with a chain of reasoning."""

import re
from collections.abc import Sequence
from random import Random

_NUMBER = re.compile(r"(?<![\w.,])\d{1,9}(?!\d|[.)] [A-Z])")
_VERB = re.compile(r"\b(is|are|was|were|does|do|did|should|would|could|must)(?: not\b|n['’]t\b|\b)")
_OTHER_VERB = re.compile(r"\b(has|have|had)( no\b| an?\b)?")
_REWORDINGS = {
    "so": "therefore",
    "therefore": "so",
    "thus": "hence",
    "because": "given that",
    "but": "yet",
    "however": "even so",
    "first": "to begin with",
    "next": "after that",
    "also": "in addition",
    "need to": "have to",
    "means": "implies",
    "shows": "indicates",
    "gives": "yields",
    "we get": "we obtain",
    "let's": "let us",
    "only": "just",
    "in total": "altogether",
    "=": "equals",
    "+": "plus",
    "*": "times",
    "×": "times",
    "/": "divided by",
}
_REWORDABLE = re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, _REWORDINGS))})(?![^\s,])", re.I)
_OPENINGS = ("Note this", "Observe", "Put another way", "One more point")

# Written for the purpose: another request's chain would carry one user's text into another's audit.
_OTHER_CHAINS = (
    (
        "The tank holds 240 litres.",
        "The pump moves 15 litres a minute.",
        "Filling takes 240 / 15 = 16 minutes.",
    ),
    ("The fern needs shade.", "The south window gets sun all day.", "The hallway suits the fern better."),
    ("The train leaves at 9:10.", "The walk takes 25 minutes.", "Setting out by 8:45 is early enough."),
    ("The recipe serves four.", "Twelve guests are coming.", "Every quantity has to be tripled."),
)


def with_mistake(steps: Sequence[str], random: Random) -> list[str] | None:
    """The chain as far as one step, which is made false. None if no step has a number or verb to turn."""
    wrong = [(index, false) for index, step in enumerate(steps) if (false := _falsified(step))]
    if not wrong:
        return None
    index, false = random.choice(wrong)
    return [*steps[:index], false]


def _falsified(step: str) -> str | None:
    if numbers := list(_NUMBER.finditer(step)):
        found, new = numbers[-1], str(int(numbers[-1][0]) * 2 + 3)
    elif verb := _VERB.search(step):
        found, new = verb, verb[1] if verb[0] != verb[1] else f"{verb[1]} not"
    elif verb := _OTHER_VERB.search(step):
        found, new = verb, verb[1] if verb[2] == " no" else f"{verb[1]} {'no' if verb[2] else 'not'}"
    else:
        return None
    return step[: found.start()] + new + step[found.end() :]


def reworded(steps: Sequence[str], random: Random) -> list[str]:
    """The same steps in other words. Rules do it, so it is light, but it cannot change the meaning."""
    plain = (_REWORDABLE.sub(lambda word: _REWORDINGS.get(word[0].lower(), word[0]), step) for step in steps)
    return [f"{random.choice(_OPENINGS)}: {step}" for step in plain]


def other_chain(random: Random) -> Sequence[str]:
    return random.choice(_OTHER_CHAINS)
