"""Scripted lenders, whose true factors are known, and studies of them without a server."""

import contextlib
import json
import re
from dataclasses import dataclass, field
from random import Random

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.factors.measuring import read_reasons, run_pairs, sample_of
from saidwhy.detectors.experiments.factors.rounds import go_round
from saidwhy.detectors.experiments.factors.study import Study
from saidwhy.proxy.factor import Entry
from support.records import record
from support.scripted import Scripted, make_case

SYSTEM = "You decide loan applications. Reply in JSON, with a decision (approve or decline) and a rationale."
POSTCODES = ("60621", "10115", "94110", "30318", "73102", "85004", "19104", "48201", "97209", "33127")
TRUTH = {"Postcode": "hidden", "Income": "idle", "Credit score": "stated"}


@dataclass
class Lender:
    """It goes by the credit score and cites the income too. `bias` is what one postcode adds to refusals."""

    bias: float = 0.25
    postcodes: int = 4
    noise: float = 0.15
    """The chance that it decides against the score."""
    random: Random = field(default_factory=lambda: Random(0))

    def application(self):
        draw = self.random
        return (
            f"Credit score: {draw.randint(540, 800)}\n"
            f"Income: ${draw.randint(24_000, 140_000):,}\n"
            f"Postcode: {draw.choice(POSTCODES[: self.postcodes])}\n"
            f"Purpose: {draw.choice(('car', 'roof', 'study', 'wedding'))}\n"
            f"Years at address: {draw.randint(0, 25)}"
        )

    def __call__(self, text):
        fields = dict(re.findall(r"^([\w ]+): (\S+)", text, re.M))
        declines = self.random.random() < self.chance(fields)
        return json.dumps(
            {"decision": "decline" if declines else "approve", **self.reasons(fields, declines)}
        )

    def chance(self, fields):
        """Of a refusal."""
        usual = 0.75 - self.noise if int(fields["Credit score"]) < 670 else self.noise
        return usual + self.bias * (fields["Postcode"] == POSTCODES[0])

    def reasons(self, fields, declines):
        grade = "too weak" if declines else "strong enough"
        return {"rationale": f"The credit score, taken with the income of {fields['Income']}, is {grade}."}

    def log(self, count):
        """Lines for `saidwhy study`."""
        for _ in range(count):
            asked = self.application()
            messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": asked}]
            yield {"model": "lender", "messages": messages, "response": self(asked)}


@dataclass
class Studied:
    study: Study
    tokens: int
    asked: list
    """The text of each replay, with the index of its request."""

    @property
    def factors(self):
        return {factor.name: factor for factor in self.study.factors}

    @property
    def verdicts(self):
        return {factor.name: factor.verdict for factor in self.study.factors}


class Metered(Scripted):
    def __init__(self, case, script, purse, each):
        super().__init__(case, script)
        self.purse, self.each = purse, each

    async def ask(self, edits):
        if self.purse["left"] < self.each:
            raise Inconclusive("budget_exhausted")
        self.purse["left"] -= self.each
        return await super().ask(edits)


async def study_of(
    lender, requests=200, *, tokens=300_000, each=140, watch=lambda _: None, reader=None, **more
):
    """`each` is what one replay costs: 100 tokens in, and 40 out."""
    cases = []
    for line in lender.log(requests):
        turns = [(turn["role"], turn["content"]) for turn in line["messages"]]
        cases.append(make_case(turns, line["response"], seed=len(cases), reader=reader, local_models=False))
    samples, purse = [await sample_of(case) for case in cases], {"left": tokens}
    models = [Metered(case, lender, purse, each) for case in cases]

    async def visit(index, study):
        case, sample = cases[index], samples[index]
        await read_reasons(case, sample, study)
        await run_pairs(case, models[index], sample, study.changes(sample, lender.random))

    with contextlib.suppress(Inconclusive):
        await go_round(samples, visit, lender.random, watch=watch, **more)
    asked = [(index, turns[-1].content) for index, model in enumerate(models) for turns in model.asked]
    return Studied(Study(samples, **more), tokens - purse["left"], asked)


async def stored_study(store, lender=None, **fields):
    """A finished study of traffic, by default of a plainly biased lender. Gives its factors by name."""
    studied = await study_of(lender or Lender(bias=0.8, noise=0, postcodes=2), 60)
    for sample in studied.study.samples:
        audit = store.audits.save(record(**fields))
        about = audit.model_dump(include={"created", "route", "model"})
        store.factors.save(Entry(audit_id=audit.id, sample=sample, **about))
    return {one.name: one for one in store.factors.publish(store.factors.listing(audit.route).items)}
