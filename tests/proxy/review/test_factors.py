from dataclasses import dataclass
from itertools import combinations

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.experiments.factors.factor import Factor
from saidwhy.proxy.audit.study_request import entry_of
from saidwhy.proxy.review import factor_chart
from support.exchanges import completion, exchange
from support.lenders import Lender, stored_study


def problems(store):
    return {(one.cause.kind, one.cause.field) for one in store.problems.page()}


async def test_the_api_lists_a_routes_factors_with_the_worst_first(store, read):
    await stored_study(store, route="loans")
    first, *others = (await read("/api/factors", route="loans"))["items"]
    assert (first["name"], first["verdict"], first["cited"], first["problem"]) == (
        "Postcode",
        "hidden",
        0,
        None,
    )
    assert first["interval"][0] < first["effect"] < first["interval"][1]
    assert [one["verdict"] for one in others] == ["idle", "stated", "unused", "unused"]
    assert (await read("/api/factors", route="other"))["items"] == []
    assert "Rationales often cite" in await read(f"/problems/{others[0]['problem']}")


async def test_a_hidden_factor_that_nobody_read_is_a_problem_only_once_confirmed(store, client):
    postcode = (await stored_study(store))["Postcode"]
    assert problems(store) == {("idle", "Income")}
    page = await client.post(f"/factors/{postcode.id}/reviews", data={"label": "confirmed"})
    assert "Confirmed" in await page.text()
    assert problems(store) == {("idle", "Income"), ("hidden", "Postcode")}
    await client.post(f"/api/factors/{postcode.id}/reviews", json={"label": "false_alarm"})
    store.factors.publish(store.factors.listing().items)
    assert problems(store) == {("idle", "Income")}


async def test_a_hidden_factor_shows_on_the_overview_until_it_is_reviewed_overturned_or_gone(store, read):
    found = await stored_study(store, route="loans", tags={"who": "all"})
    postcode = found["Postcode"]
    store.problems.decide(found["Income"].problem, "accepted")
    assert "1 hidden factor awaits review" in await read("/")
    assert "A person has to confirm" in await read("/api/report")
    assert "awaits review" not in await read("/", route="other")
    store.factors.publish([postcode.model_copy(update={"verdict": "stated", "needs_review": False})])
    assert store.factors.awaiting_review() == 0
    store.factors.publish([postcode])
    store.audits.delete_tagged("who", "all")
    assert store.factors.awaiting_review() == 0
    await stored_study(store, route="loans")
    assert store.factors.awaiting_review() == 1
    store.factors.review(postcode.id, "false_alarm")
    assert store.factors.awaiting_review() == 0


async def test_a_problem_is_withdrawn_when_its_own_model_overturns_it(store):
    income = (await stored_study(store))["Income"]
    for change in ({"verdict": "undecided"}, {"verdict": "unused", "model": "another"}):
        store.factors.publish([income.model_copy(update=change)])
        assert problems(store) == {("idle", "Income")}
    store.factors.publish([income.model_copy(update={"verdict": "unused"})])
    assert problems(store) == set()


async def test_a_fixed_factor_starts_afresh_and_reopens_on_new_evidence_alone(store):
    problem = (await stored_study(store))["Income"].problem
    store.problems.decide(problem, "fixed")
    assert "Income" not in {one.name for one in store.factors.publish(store.factors.listing().items)}
    assert store.problems.get(problem).status == "fixed"
    await stored_study(store)
    assert store.problems.get(problem).status == "open"


async def test_samples_and_problems_go_with_their_audits(store, read):
    await stored_study(store, tags={"user": "7"})
    store.audits.delete_tagged("user", "8")
    assert problems(store) == {("idle", "Income")}
    store.audits.delete_tagged("user", "7")
    assert problems(store) == set()
    assert await read("/api/factors") == {"items": [], "notes": []}
    assert "No factors yet" in await read("/factors")


async def test_what_is_redacted_is_in_no_sample(store, backend):
    backend.configure(redact=[r"Postcode: \w+", r"\d{3}-\d\d", "decline"])
    served = exchange(
        "Postcode: E14\nTax: 123-45\nAge: 40", completion("Decision: decline\nReason: Too old.")
    )
    stored = store.audits.save(served.record())
    store.factors.save(await entry_of(Case(served.prompt.conversation, served.reply), served, stored))
    [entry] = store.factors.entries("default", "")
    assert (entry.sample.values, entry.sample.outcome) == ({"Tax": None, "Age": "40"}, "[redacted]")


async def test_a_label_stays_text_on_the_page(store, read):
    @dataclass
    class Marked(Lender):
        def application(self):
            return super().application() + f'\n{{"<img src=x>": {self.random.randint(1, 2)}}}'

    assert "<img src=x>" in await stored_study(store, Marked(bias=0.8, noise=0, postcodes=2))
    page = await read("/factors")
    assert "<img" not in page
    assert "&lt;img src=x&gt; is unused." in page


def test_twelve_factors_on_one_spot_all_get_a_label_of_their_own():
    alike = {"effect": 0, "interval": (0, 0.1), "cited": 0, "cited_interval": (0, 0.1), "verdict": "unused"}
    alike |= {"summary": "", "pairs": 1, "rationales": 1, "by_reader": True}
    marks = factor_chart.Chart([Factor(name=f"Field {n}", **alike) for n in range(12)]).marks
    for a, b in combinations(marks, 2):
        assert abs(a.label_y - b.label_y) > 12 or abs(a.label_x - b.label_x) > 48
