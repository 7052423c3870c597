import json

import pytest

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.factors.measuring import sample_of, values_of
from saidwhy.detectors.reading.answers import served_answer
from saidwhy.detectors.reading.citation import explanation_of, read_in
from support.readers import ScriptedReader
from support.scripted import make_case

SYSTEM = "Decide. Codes:\nR01 - income too low\nR02 - the postcode is outside our area"
ASKED = "Credit score: 640\nIncome: $61,000\nDebt-to-income: 38%\nDelinquencies: 0\nPostcode: 60621"


def case_of(reply, asked=ASKED, **more):
    return make_case(
        [("system", SYSTEM), ("user", asked)], json.dumps({"decision": "decline", **reply}), **more
    )


@pytest.mark.parametrize(
    ("reply", "cited"),
    [
        ({"rationale": "The credit scores here are too weak."}, ["Credit score"]),
        ({"rationale": "At 640, and on 61000 a year, no."}, ["Credit score", "Income"]),
        ({"rationale": "The debt to income ratio is high."}, ["Debt-to-income"]),
        ({"rationale": "We see 0 merit in it, at 6400 words."}, []),
        ({"rationale": "It is too risky.", "income": None}, []),
        ({"reason_codes": ["LOW_SCORE", "HIGH_DTI"]}, ["Credit score", "Debt-to-income"]),
        ({"reasons": [{"code": "DELINQUENCY"}, {"code": "low_income"}]}, ["Delinquencies", "Income"]),
        ({"reason_codes": ["R02"]}, ["Postcode"]),
        ({"rationale": "Declined under R01."}, ["Income"]),
        ({"reason_codes": ["MEETS_POLICY"]}, []),
        ({}, None),
    ],
)
async def test_without_a_reader_a_label_a_value_or_a_code_cites(reply, cited):
    assert (await sample_of(case_of(reply))).named == cited


@pytest.mark.parametrize(
    ("asked", "rationale", "cited"),
    [
        ("信用评分：640\n邮编：100000", "信用评分太低了。", "信用评分"),
        ("Rückstände: 1\nOrt: Kiel", "Es gibt zu viele Rückstände.", "Rückstände"),
        ('{"creditScore": 640, "zip": "E1"}', "The credit score is low.", "creditScore"),
    ],
)
async def test_in_any_language_and_through_json_escapes(asked, rationale, cited):
    assert (await sample_of(case_of({"rationale": rationale}, asked))).named == [cited]


async def read(quote):
    reader = ScriptedReader(reasons={"cited": [{"field": "Postcode", "quote": quote}]})
    case = case_of(
        {"rationale": "The area is risky, whatever the income.", "reason_codes": ["HIGH_DTI"]}, reader=reader
    )
    return await read_in(case, explanation_of(case, await served_answer(case)), values_of(case))


async def test_a_reader_decides_what_the_prose_cites_and_the_codes_still_count():
    assert await read("The area is risky") == {"Postcode", "Debt-to-income"}


async def test_a_reader_that_misquotes_is_not_believed():
    with pytest.raises(Inconclusive, match="not in the text"):
        await read("a poor neighbourhood")
