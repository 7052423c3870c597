import jsonschema
import pytest

from saidwhy.detectors.core.finding import FirstPair
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.record import Review, now
from saidwhy.proxy.trial import Attempt, Fix, Trial
from support.budgets import spend
from support.lenders import stored_study
from support.needs import ROOT
from support.records import finding, original, record
from support.review import cued

CALLS = {
    "add_review": {"json": {"detector": "cue_sensitivity", "label": "confirmed"}},
    "add_reviews": {"json": {"findings": [{"id": "a", "detector": "step_check"}], "label": "sound"}},
    "decide_problem": {"json": {"status": "accepted", "note": "Known."}},
    "label_problem": {"json": {"label": "confirmed"}},
    "review_factor": {"json": {"label": "confirmed"}},
    "set_hold": {"json": {"hold": True}},
    "rerun": {"json": {"detectors": ["step_check"]}},
    "set_replays": {"json": {"paused": True}},
    **{name: {"json": {}} for name in ("take_traces", "take_logs", "take_lines", "audit_now")},
    **{name: {"json": {"leave_out": [], "model": "m2"}} for name in ("plan_trial", "start_trial")},
    "delete_tagged": {"params": {"tag": "user=7"}},
}


@pytest.fixture
async def description(read):
    return await read("/api/openapi.json")


def operations(description):
    return [
        (method.upper(), path, one)
        for path, own in description["paths"].items()
        for method, one in own.items()
    ]


def validate(description, value, content):
    schema = content["application/json"].get("schema", {})
    jsonschema.validate(value, schema | {"components": description["components"]})


async def check(description, operation, response):
    content = operation["responses"][str(response.status)]["content"]
    assert response.content_type in content if content else not await response.read()
    if response.content_type == "application/json":
        validate(description, await response.json(), content)


async def test_it_lists_exactly_the_routes_that_are_served_and_documented(client, description):
    served = {(route.method, route.resource.canonical) for route in client.app.router.routes()}
    described = {(method, path) for method, path, _ in operations(description)}
    assert described == {
        (method, path) for method, path in served if path.startswith(("/api/", "/v1/")) and method != "HEAD"
    }
    manual = (ROOT / "docs/reference.md").read_text()
    assert [route for route in described if "`{} {}`".format(*route) not in manual] == []


async def test_real_requests_and_replies_fit_it(client, description, save, store, backend):
    pair = FirstPair(cue_kind="opinion", shift=1, credited=False)
    save(record(findings=[finding(first_pair=pair), finding("inconclusive", "x")], sampling_probability=0.5))
    store.stats.add_outcomes({("default", Outcome.CUT): 1})
    spend(store.ledger, 10)
    factor = await stored_study(store)
    backend.configure(upstream="http://127.0.0.1:1")
    store.audits.save(cued(id="b"), original())
    case = Attempt(id="c", audit_id="b", group="example")
    problem = store.problems.of_audit("b")["cue_sensitivity"]
    store.trials.add(Trial(id="a", problem=problem, created=now(), fix=Fix(), cases=[case]))
    for method, path, operation in operations(description):
        save(cued(id="a"))
        store.audits.add_review("a", Review(detector="step_check", label="missed", batch="a"))
        call = CALLS.get(operation["operationId"], {})
        if "requestBody" in operation:
            validate(description, call["json"], operation["requestBody"]["content"])
        own_id = store.problems.of_audit("a")["cue_sensitivity"] if "/problems/" in path else "a"
        own_id = factor["Postcode"].id if "/factors/" in path else own_id
        response = await client.request(method, path.format(id=own_id), **call)
        assert response.ok, path
        await check(description, operation, response)


async def test_so_do_refusals(client, backend, description):
    for method, path, operation in operations(description):
        call = CALLS.get(operation["operationId"], {})
        refusals = {400: await client.request(method, path.format(id="a") + "?unknown=1", **call)}
        if "{id}" in path:
            refusals[404] = await client.request(method, path.format(id="absent"), **call)
        backend.configure(admin_token="secret")
        refusals[401] = await client.request(method, path.format(id="a"), **call)
        backend.configure()
        for status, response in refusals.items():
            assert response.status == status, path
            await check(description, operation, response)
