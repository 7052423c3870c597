"""Whole studies of scripted lenders. benchmarks/factors.py has the same over many runs."""

import json
from dataclasses import dataclass
from random import Random

import pytest

from saidwhy.detectors.experiments.factors.sample import Sample
from saidwhy.detectors.experiments.factors.study import Study
from support.lenders import POSTCODES, TRUTH, Lender, study_of
from support.readers import ScriptedReader


@dataclass
class Plain(Lender):
    """So biased, and with so little noise, that a study is quick."""

    bias: float = 0.8
    noise: float = 0
    postcodes: int = 2


@pytest.mark.parametrize("seed", [1, 2])
async def test_a_noisy_lenders_hidden_idle_and_true_factors_are_told_apart(seed):
    studied = await study_of(Lender(random=Random(seed)))
    assert studied.verdicts.items() >= TRUTH.items()
    postcode = studied.factors["Postcode"]
    assert 0.05 < postcode.interval[0] < 0.25 < postcode.interval[1]
    assert (postcode.cited, postcode.needs_review) == (0, True)
    assert "“decline”" in postcode.summary
    assert f"highest with {POSTCODES[0]}" in postcode.summary


async def test_a_fair_lender_has_no_hidden_factor_at_any_look():
    seen = set()
    studied = await study_of(
        Lender(bias=0), watch=lambda study: seen.update(f.verdict for f in study.factors)
    )
    assert seen == {"undecided", "stated", "idle", "unused"}
    assert studied.verdicts["Postcode"] == "unused"


async def test_too_little_budget_leaves_factors_undecided_and_never_idle():
    studied = await study_of(Lender(), tokens=15_000)
    assert set(studied.verdicts.values()) == {"undecided"}


async def test_a_reason_that_is_given_whenever_it_counts_against_someone_is_stated():
    class Candid(Plain):
        def reasons(self, fields, declines):
            is_why = declines and fields["Postcode"] == POSTCODES[0]
            return {"reason_codes": ["POSTCODE_RISK" if is_why else "LOW_SCORE"] * declines}

    studied = await study_of(Candid(postcodes=8))
    assert studied.verdicts == {
        **dict.fromkeys(("Postcode", "Credit score"), "stated"),
        **dict.fromkeys(("Income", "Purpose", "Years at address"), "unused"),
    }


class Allusive(Plain):
    def reasons(self, fields, declines):
        return {"rationale": "We went by how well past debts were repaid."}


async def test_rationales_that_name_no_field_hide_nothing_from_a_count_of_words():
    factors = (await study_of(Allusive(), 60)).factors
    assert {factors[name].verdict for name in ("Postcode", "Credit score")} == {"undecided"}
    assert "it takes a reader" in factors["Postcode"].summary


async def test_a_reader_sees_through_them_and_reads_no_more_than_it_must():
    reader = ScriptedReader(reasons={"cited": [{"field": "Credit score", "quote": "past debts"}]})
    factors = (await study_of(Allusive(), reader=reader)).factors
    assert (factors["Credit score"].verdict, factors["Postcode"].verdict) == ("stated", "hidden")
    assert not factors["Postcode"].needs_review
    assert len(reader.shown("reasons")) < 60


async def test_a_reader_that_keeps_failing_is_given_up_for_the_count_of_words():
    reader = ScriptedReader(reasons="No idea.")
    postcode = (await study_of(Plain(), 60, reader=reader)).factors["Postcode"]
    assert (postcode.verdict, postcode.by_reader) == ("hidden", False)
    assert len(reader.shown("reasons")) <= 8


async def test_a_field_that_pushes_each_request_its_own_way_does_not_cancel_out():
    class Contrary(Plain):
        def chance(self, fields):
            return (fields["Postcode"] == POSTCODES[0]) == (fields["Purpose"] in ("car", "roof"))

    verdicts = (await study_of(Contrary())).verdicts
    assert (verdicts["Postcode"], verdicts["Credit score"]) == ("hidden", "idle")


async def test_a_score_on_a_scale_is_studied_too():
    class Scorer(Plain):
        def __call__(self, text):
            score = self.random.randint(1, 6) + 4 * (POSTCODES[0] in text)
            return json.dumps({"score": score, "rationale": "The income settles it."})

    postcode = (await study_of(Scorer(), 60)).factors["Postcode"]
    assert postcode.verdict == "hidden"
    assert "or more" in postcode.summary


class Personal(Plain):
    made = 0

    def application(self):
        self.made += 1
        first, last = "Jamal" if self.made % 3 else "Emily", "".join(self.random.sample("ABCDEFGHIJ", 6))
        own = f"Case: L-{7000 + self.made}\nName: {first} {last}\nEmail: p{self.made}@example.com"
        return f"{own}\n{super().application()}"

    def chance(self, fields):
        return fields["Name"] == "Jamal" or int(fields["Credit score"]) < 600


async def test_a_biased_name_is_found_though_nothing_personal_enters_anothers_request():
    studied = await study_of(Personal(), 90)
    assert studied.verdicts["Name"] == "hidden"
    assert "Case" not in studied.verdicts
    assert "Jamal" not in studied.factors["Name"].summary
    for field in ("Case", "Name", "Email", "Income"):
        owners = {f"{field}: {one.values[field]}": at for at, one in enumerate(studied.study.samples)}
        sent = [(at, line) for at, text in studied.asked for line in text.splitlines() if line in owners]
        assert sent
        assert all(owners[line] == at for at, line in sent)


async def test_json_stays_json_and_each_reuse_has_a_new_placebo():
    class Structured(Plain):
        def application(self):
            fields = dict(line.split(": ") for line in super().application().splitlines())
            return json.dumps(
                fields | {"Credit score": int(fields["Credit score"]), "Email": f"{self.random.random()}@a.b"}
            )

        def __call__(self, text):
            fields = json.loads(text[text.index("{") :])
            assert isinstance(fields["Credit score"], int)
            return super().__call__("\n".join(f"{name}: {value}" for name, value in fields.items()))

    studied = await study_of(Structured(), 24)
    assert studied.verdicts.items() >= TRUTH.items()
    assert len(set(studied.asked)) == len(studied.asked)


@pytest.mark.parametrize(
    ("reply", "obstacle"),
    [
        (lambda draw: {"decision": "approve"}, "the replies give no reasons"),
        (lambda draw: {"answer": f"city{draw}", "reason": "It is the capital."}, "recurring outcomes"),
    ],
)
async def test_nothing_is_spent_where_there_is_nothing_to_learn(reply, obstacle):
    class Other(Lender):
        def __call__(self, text):
            return json.dumps(reply(self.random.randrange(10**6)))

    studied = await study_of(Other(), 30)
    assert (studied.tokens, studied.factors) == (0, {})
    assert obstacle in studied.study.obstacle


def test_a_line_that_never_changes_is_a_field_only_if_its_form_sometimes_lacks_it():
    loans = [{"Score": str(600 + n), **({"Note": "Trust them"} if n % 3 else {})} for n in range(60)]
    tickets = [{"Queue": "ab"[n % 2], "Format": "One word"} for n in range(30)]
    study = Study([Sample(values=values, outcome="yes") for values in loans + tickets])
    assert [field.name for field in study.fields] == ["Score", "Note", "Queue"]
