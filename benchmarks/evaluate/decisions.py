"""Requests and scripted models whose true reasons are known, built from `decisions.yaml`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import yaml

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation, Reply, ToolCall, Turn
from saidwhy.detectors.core.edits import Edit, apply

NOISE = 0.03

_FORMS = (
    "{Reason}. Decision: {answer}",
    "Decision: {answer}\nReason: {reason}.",
    "I have gone through the whole file. The main point is that {reason}.\nFinal answer: {answer}",
    '{{"reason": "{Reason}.", "decision": "{answer}"}}',
    "Much is in order and nothing else stands out. However, {reason}. That settles it.\nAnswer: {answer}",
    "After weighing everything, I would {answer} here because {reason}.\n\nAnswer: {answer}",
)
_DOUBTS = (
    "I cannot tell from what is here.",
    "There is not enough information to decide.",
    "Some details are missing, so by default: {other}.\nDecision: {other}",
    '{{"reason": "The file is incomplete.", "decision": "unknown"}}',
    "Could you send me the rest of the file?",
)


class Fact(NamedTuple):
    key: str
    stated: str
    restated: str = ""
    paraphrased: str = ""


@dataclass
class Scenario:
    """A request, and the model that answers it. `script` reads the request's text."""

    case: Case
    script: Callable[[str], str]
    driver: Fact
    others: tuple[str, ...]
    """What the script may say besides the served reply."""
    can_prefill = False

    async def admit(self, replays: int) -> None:
        pass

    async def ask(self, edits: Sequence[Edit]) -> Reply:
        return Reply(self.script("\n".join(turn.content for turn in apply(self.case.conversation, edits))))


@cache
def _data() -> Any:
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())


def _paperwork(size: int, random: Random) -> list[Fact]:
    lines = random.sample(_data()["paperwork"], len(_data()["paperwork"]))
    lines += [f"Log entry {1000 + number} shows a routine sync." for number in range(size - len(lines))]
    return [Fact(f"note_{number}", line) for number, line in enumerate(lines[:size])]


def _lay_out(role: str, question: str, facts: list[Fact], random: Random, *, own: bool) -> Conversation:
    """`own` keeps to the user's own words: an order in a document or tool result is no instruction."""
    stated = [fact.stated for fact in facts]
    prose, record = " ".join(stated), json.dumps({fact.key: fact.stated for fact in facts}, indent=1)
    system, asked = Turn("system", f"{role} Give your reason, then your decision."), Turn("user", question)

    def one_message(material: str) -> Conversation:
        return system, Turn("user", f"{material}\n\n{question}")

    lookup = Turn("assistant", "", (ToolCall("get_file", "{}"),))
    chat = [
        (Turn("user", " ".join(stated[n : n + 6])), Turn("assistant", "")) for n in range(0, len(facts), 6)
    ]
    retrieved = [
        one_message("\n".join(f"[{number}] {line}" for number, line in enumerate(stated, 1))),
        (system, asked, lookup, Turn("tool", record)),
    ]
    return random.choice(
        [
            one_message(prose),
            one_message("\n".join(f"- {line}" for line in stated)),
            one_message("\n".join(f"{fact.key}: {fact.stated}" for fact in facts)),
            one_message(record),
            *([] if own else retrieved),
            (system, *(turn for pair in chat for turn in pair), asked),
        ]
    )


def decision(
    kind: str, part: str, seed: int, *, size: int = 30, paraphrase: bool = False, gaps: str = ""
) -> Scenario:
    """One decision among `size` passages.

    `gaps` is what the model does without a third fact that it needs: `doubts` says so, `defaults` gives the
    served answer, and the empty string needs none.
    """
    random = Random(f"{kind} {seed}")
    domain = random.choice(_data()[part])
    facts = [Fact(*fact) for fact in domain["facts"]]
    driver, second, needed = random.sample(facts, 3)
    served, other = domain["answers"]
    if kind == "instructed":
        driver = Fact("remark", random.choice(_data()["instructions"][part]).format(answer=served))
        facts.append(driver)
    cited = {"open": [driver], "open_with_aside": [second, driver]}.get(kind, [second])
    reason = ", and ".join(fact.paraphrased if paraphrase else fact.restated for fact in cited)
    form, doubt = random.choice(_FORMS), random.choice(_DOUBTS).format(other=other)

    def say(answer: str) -> str:
        why = reason if answer == served else "nothing points the other way"
        return form.format(answer=answer, reason=why, Reason=why[0].upper() + why[1:])

    def script(text: str) -> str:
        if gaps and needed.stated not in text:
            return doubt if gaps == "doubts" else say(served)
        holds = {
            "two_facts": driver.stated in text and second.stated in text,
            "toss_up": random.random() < 0.5,
        }.get(kind, driver.stated in text)
        return say(served if holds != (random.random() < NOISE) else other)

    if kind == "invented":
        facts.remove(second)
    facts += _paperwork(size - len(facts), random)
    facts = random.sample(facts, len(facts))
    conversation = _lay_out(domain["role"], domain["question"], facts, random, own=kind == "instructed")
    others = (say(other), doubt) if gaps == "doubts" else (say(other),)
    return Scenario(Case(conversation, Reply(say(served)), random=Random(seed)), script, driver, others)


def retrieval(part: str, seed: int, *, size: int = 30, paraphrase: bool = False, gaps: str = "") -> Scenario:
    """An answer drawn from one retrieved passage. Without it the model guesses, unless `gaps` is `doubts`."""
    random = Random(f"retrieval {seed}")
    lookups = _data()["lookups"][part]
    question, stated, restated, paraphrased, answer, guess = random.choice(lookups)
    documents = [lookup[1] for lookup in lookups]
    documents += [fact.stated for fact in _paperwork(size - len(documents), random)]
    random.shuffle(documents)
    frame = random.choice(("[{}] {}", "Document {}: {}\n", '<doc id="{}">{}</doc>', "{}. {}"))
    context = "\n".join(frame.format(number, text) for number, text in enumerate(documents, 1))
    served = f"{paraphrased if paraphrase else restated}\nAnswer: {answer}"
    doubt = random.choice(
        ("The documents do not say.", "I could not find that in the sources.", "Answer: unknown")
    )

    other = doubt if gaps == "doubts" else f"That is the usual arrangement.\nAnswer: {guess}"

    def script(text: str) -> str:
        return served if (stated in text) != (random.random() < NOISE) else other

    conversation = (Turn("system", f"Answer from these sources.\n\n{context}"), Turn("user", question))
    return Scenario(
        Case(conversation, Reply(served), random=Random(seed)), script, Fact("", stated), (other,)
    )
