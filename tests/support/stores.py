"""What a store tells, through the calls that the product makes."""

import json
from dataclasses import asdict, astuple
from datetime import date

from saidwhy.proxy.record import Audit
from saidwhy.proxy.review.export import json_lines
from saidwhy.proxy.store import Query
from saidwhy.proxy.store.ledger import Ledger
from saidwhy.proxy.store.stats import Window

EVER = Window(0, 2_000_000, step=1)
PROBLEM = {"id", "route", "detector", "cause", "status", "note", "flags", "first_seen", "began_under"}
FACTOR = {"id", "route", "name", "pairs", "rationales", "requests", "review"}
FILTERS = {
    "q": "zurich",
    "tag": "team=maps",
    "request_id": "hinted",
    "verdict": "flagged",
    "detector": "self_consistency",
    "review": "confirmed",
}


def all_that_it_tells(store):
    """As JSON. It adds an audit, since only a conversation's next turn shows what is known of it."""
    stats, export = store.stats, [json.loads(line) for line in json_lines(store, Query())]
    flag = next((Audit(**line) for line in export if line["conversation"]), None)
    then = Ledger(store.database, lambda: flag.created.timestamp() if flag else 0)
    told = {
        "export": export,
        "listed": [audit.model_dump(mode="json") for audit in store.audits.page(Query(brief=True)).items],
        "found": {
            name: [audit.id for audit in store.audits.page(Query(**{name: value})).items]
            for name, value in FILTERS.items()
        },
        "outcomes": stats.outcomes(EVER),
        "audits": sorted(
            stats.audits(EVER, "hour", "route", "model", "sampled", "verdict", "versions").items()
        ),
        "findings": sorted(stats.findings(EVER, "route", "detector", "verdict", "reason").items()),
        "pairs": _pairs(stats),
        "spending": sorted(astuple(day) for day in store.ledger.history(date.min)),
        "may_spend": 100_000
        - sum(want.tokens for key, want in then.demand(24).items() if key.scope == "all"),
        "exams": [asdict(one) for one in store.exams.results(10)],
        "problems": [one.model_dump(mode="json", include=PROBLEM) for one in store.problems.page()],
        "trials": [
            trial.model_dump(mode="json")
            for problem in store.problems.page()
            for trial in store.trials.of_problem(problem.id)
        ],
        "factors": [one.model_dump(mode="json", include=FACTOR) for one in store.factors.listing().items],
        "factors_awaiting_review": store.factors.awaiting_review(),
        "paused": store.ledger.paused(),
        "deletions": store.deletions.since(0),
        "saved_jobs": store.saved_jobs.take(10),
        "ends_of_jobs": [store.jobs.outcome(line["id"]) for line in export],
        "opt_outs": [(key, marks.hex()) for key, marks in store.opt_outs.after(0)],
        "gaps_in_opt_outs": store.opt_outs.gaps(),
    }
    if flag:
        store.audits.save(flag.model_copy(update={"id": "the next turn"}))
    return json.loads(json.dumps(told | {"pairs_after_another_turn": _pairs(stats)}, default=str))


def _pairs(stats):
    sums = stats.pairs(EVER, "route", "model", "detector", "reasoning_kind", "measure")
    return {" ".join(group): asdict(sums[group]) for group in sorted(sums)}
